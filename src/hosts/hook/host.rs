//! The agent hosts, and where each keeps plans of its own.

use std::path::{Path, PathBuf};

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
    /// Gemini CLI
    Gemini,
    /// OpenCode
    Opencode,
    /// Cursor
    Cursor,
    /// Copilot CLI
    Copilot,
}

impl Host {
    pub const ALL: [Self; 6] = [
        Self::Claude,
        Self::Codex,
        Self::Gemini,
        Self::Opencode,
        Self::Cursor,
        Self::Copilot,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|host| host.name() == name)
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
            Self::Cursor => "cursor",
            Self::Copilot => "copilot",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Opencode => "OpenCode",
            Self::Cursor => "Cursor",
            Self::Copilot => "Copilot CLI",
        }
    }

    /// What a person must do before it runs new hooks.
    pub fn first_use(self) -> &'static str {
        match self {
            Self::Claude => "restart Claude Code, without `--bare`, and trust this folder",
            Self::Codex => "restart Codex, trust this project, and trust each hook in `/hooks`",
            Self::Gemini => "restart Gemini CLI and trust this folder",
            Self::Opencode => "restart OpenCode, without `--pure`",
            Self::Cursor => "reload Cursor and trust this workspace",
            Self::Copilot => "restart Copilot CLI and trust this folder",
        }
    }

    /// The directory of the user's own settings.
    pub fn user_dir(self) -> Option<PathBuf> {
        let home = std::env::home_dir;
        match self {
            Self::Claude => variable("CLAUDE_CONFIG_DIR").or_else(|| Some(home()?.join(".claude"))),
            Self::Gemini => Some(variable("GEMINI_CLI_HOME").or_else(home)?.join(".gemini")),
            _ => Some(home()?.join(format!(".{}", self.name()))),
        }
    }

    /// The directories that hold its plans, as Markdown files, for the worktree at `root`.
    pub fn plan_dirs(self, root: &Path) -> Vec<PathBuf> {
        let in_user_dir = |name: &str| self.user_dir().map(|dir| dir.join(name));
        let dirs = match self {
            Self::Claude => [
                in_user_dir("plans"),
                claude_plans_setting(root).map(|dir| root.join(dir)),
            ],
            Self::Gemini => [variable("GEMINI_PLANS_DIR"), None],
            Self::Opencode => [Some(root.join(".opencode/plans")), None],
            Self::Cursor => [Some(root.join(".cursor/plans")), in_user_dir("plans")],
            Self::Copilot => [in_user_dir("session-state"), None],
            Self::Codex => [None, None],
        };
        dirs.into_iter().flatten().collect()
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

fn claude_plans_setting(root: &Path) -> Option<String> {
    let project =
        [".claude/settings.local.json", ".claude/settings.json"].map(|name| root.join(name));
    project
        .into_iter()
        .chain(Host::Claude.user_dir().map(|dir| dir.join("settings.json")))
        .find_map(|file| {
            let settings: serde_json::Value =
                serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
            settings["plansDirectory"].as_str().map(str::to_owned)
        })
}
