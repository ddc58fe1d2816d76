//! Copilot CLI.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::files::{HostFile, SetupContext};
use super::host::Host;
use super::protocol::{HookAnswer, HookPoint, ToolKind, ToolTable, move_field};

const HOOKS: &str = ".github/hooks/git-plan.json";

pub struct Copilot;

impl Host for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn markers(&self) -> &'static [&'static str] {
        &["COPILOT_CLI"]
    }

    fn files(&self, setup: &SetupContext) -> Vec<HostFile> {
        let hooks = json!({
            "version": 1,
            "hooks": {
                "preToolUse": [{"type": "command", "command": setup.guard, "timeoutSec": 60}],
                "postToolUse": [{"type": "command", "command": setup.notify, "timeoutSec": 60}],
                "sessionStart": [{"type": "command", "command": setup.notify, "timeoutSec": 60}],
            },
        });

        vec![
            HostFile::json(HOOKS, hooks),
            HostFile::mcp_server(".github/mcp.json"),
            HostFile::instructions(".github/copilot-instructions.md"),
        ]
    }

    fn hook_settings(&self, root: &Path) -> Vec<PathBuf> {
        let mut files = vec![
            root.join(HOOKS),
            root.join(".github/copilot/settings.json"),
            root.join(".github/copilot/settings.local.json"),
        ];
        if let Some(dir) = self.user_dir() {
            files.extend(["config.json", "settings.json"].map(|name| dir.join(name)));
        }
        files
    }

    fn first_use(&self) -> &'static str {
        "restart Copilot CLI and trust this folder"
    }

    /// It also runs the hooks that are set up for Claude Code.
    fn is_sender_of(&self, payload: &Value) -> bool {
        payload.get("toolName").is_some() || payload.get("sessionId").is_some()
    }

    fn translate(&self, payload: &mut Value) {
        move_field(payload, "/sessionId", "session_id");
        move_field(payload, "/toolName", "tool_name");
        move_field(payload, "/toolArgs", "tool_input");
        move_field(payload, "/toolResult", "tool_response");

        if !payload["hook_event_name"].is_string() {
            payload["hook_event_name"] = unnamed_event(payload).into();
        }
    }

    fn answer_json(&self, answer: &HookAnswer, _point: HookPoint) -> Option<Value> {
        match answer {
            HookAnswer::Deny(reason) => Some(json!({
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            })),
            HookAnswer::Tell(text) => Some(json!({"additionalContext": text})),
            _ => None,
        }
    }

    fn tools(&self) -> ToolTable {
        &[
            (ToolKind::Read, "view"),
            (ToolKind::Search, "rg"),
            (ToolKind::Write, "create"),
            (ToolKind::Unwatched, "writebash"),
            (
                ToolKind::Harmless,
                "reportintent updatetodo readbash stopbash listbash readagent",
            ),
        ]
    }

    fn writing_tools(&self) -> &'static [&'static str] {
        &["create", "edit", "apply_patch"]
    }

    fn mcp_prefix(&self) -> &'static str {
        "git-plan-"
    }

    fn plan_dirs(&self, _root: &Path) -> Vec<PathBuf> {
        let dir = self.user_dir().map(|dir| dir.join("session-state"));
        dir.into_iter().collect()
    }
}

/// Copilot does not name its events, so their fields tell them apart.
fn unnamed_event(payload: &Value) -> Option<&'static str> {
    let has = |field| payload.get(field).is_some();
    if has("toolResult") {
        Some(HookPoint::AfterTool.common_name())
    } else if has("tool_name") {
        Some(HookPoint::BeforeTool.common_name())
    } else if has("source") {
        Some(HookPoint::SessionStart.common_name())
    } else if ["prompt", "stopReason", "reason", "trigger"]
        .into_iter()
        .any(has)
    {
        Some("Other")
    } else {
        None
    }
}
