//! The hook's answer, in each host's protocol.

use serde_json::{Value, json};

use super::Host;

#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    /// No objection to a call, which grants nothing.
    Pass,
    Deny(String),
    /// The host should ask the person.
    Ask(String),
    /// Text for the agent. `event` is the host's name for the event being answered.
    Tell {
        event: &'static str,
        text: String,
    },
    /// Text for the person.
    Warn(String),
    Nothing,
}

/// What the process prints and exits with.
#[derive(Debug, Default)]
pub struct Reply {
    pub status: u8,
    pub stdout: String,
    pub stderr: String,
}

impl Answer {
    pub fn for_host(self, host: Host) -> Reply {
        let stdout = self
            .json(host)
            .map(|json| format!("{json}\n"))
            .unwrap_or_default();
        match self {
            // The one form that every host obeys.
            Self::Deny(reason) => Reply {
                status: 2,
                stdout,
                stderr: reason + "\n",
            },
            Self::Warn(warning) => Reply {
                status: 0,
                stdout,
                stderr: warning + "\n",
            },
            _ => Reply {
                stdout,
                ..Reply::default()
            },
        }
    }

    fn json(&self, host: Host) -> Option<Value> {
        Some(match (self, host) {
            // Cursor takes silence for a failure. Its own permissions still apply.
            (Self::Pass, Host::Cursor) => json!({"permission": "allow"}),
            (Self::Deny(reason), Host::Cursor) => {
                json!({"permission": "deny", "agent_message": reason, "user_message": reason})
            }
            (Self::Deny(reason), Host::Copilot) => {
                json!({"permissionDecision": "deny", "permissionDecisionReason": reason})
            }
            (Self::Ask(reason), _) => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": reason,
            }}),
            (Self::Tell { text, .. }, Host::Cursor) => json!({"additional_context": text}),
            (Self::Tell { text, .. }, Host::Copilot | Host::Opencode) => {
                json!({"additionalContext": text})
            }
            (Self::Tell { event, text }, _) => {
                let event = match (host, *event) {
                    (Host::Gemini, "UserPromptSubmit") => "BeforeAgent",
                    (Host::Gemini, "PostToolUse") => "AfterTool",
                    _ => event,
                };
                json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})
            }
            (Self::Warn(warning), Host::Claude | Host::Codex | Host::Gemini) => {
                json!({"systemMessage": warning})
            }
            _ => return None,
        })
    }
}
