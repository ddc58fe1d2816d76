//! The pieces from which a host describes the files that set-up edits.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::edit::SettingsSection;

/// One file to edit.
pub struct HostFile {
    /// Absolute, or relative to the worktree's root.
    pub path: PathBuf,
    pub section: SettingsSection,
    /// Permissions that an earlier set-up gave, and that are no longer safe to give.
    withdrawn: Option<SettingsSection>,
}

impl HostFile {
    pub fn new(path: impl Into<PathBuf>, section: SettingsSection) -> Self {
        Self {
            path: path.into(),
            section,
            withdrawn: None,
        }
    }

    pub fn withdrawing(self, withdrawn: SettingsSection) -> Self {
        Self {
            withdrawn: Some(withdrawn),
            ..self
        }
    }

    pub fn without_withdrawn(&self, text: &str) -> Result<String, String> {
        match &self.withdrawn {
            Some(section) => section.remove(text),
            None => Ok(text.to_owned()),
        }
    }

    pub fn json(path: impl Into<PathBuf>, settings: Value) -> Self {
        Self::new(path, SettingsSection::Json(settings))
    }

    /// A JSON file that lists MCP servers under `mcpServers`.
    pub fn mcp_server(path: &str) -> Self {
        let server = json!({"command": "git", "args": ["plan", "mcp"]});
        Self::json(path, json!({"mcpServers": {"git-plan": server}}))
    }

    /// A Markdown file that the host gives to its model.
    pub fn instructions(path: &str) -> Self {
        let block = SettingsSection::Block {
            start: "<!-- git plan: start -->",
            body: include_str!("../../templates/hosts/instructions.md"),
            end: "<!-- git plan: end -->",
        };
        Self::new(path, block)
    }
}

/// Where a host is being set up, and the commands for its hooks.
pub struct SetupContext<'a> {
    /// The root of the worktree.
    pub root: &'a Path,
    /// The git directory that all worktrees share.
    pub git_dir: &'a Path,
    /// The shell command before each tool call.
    pub guard: String,
    /// The shell command for every other event.
    pub notify: String,
}

impl SetupContext<'_> {
    /// The first of `names` that exists in the worktree.
    pub fn first_existing(&self, names: &[&'static str]) -> Option<&'static str> {
        names
            .iter()
            .copied()
            .find(|name| self.root.join(name).exists())
    }
}

/// A hook of the common protocol. The unit of `timeout` is the host's.
pub fn command_hook(command: &str, timeout: u32) -> Value {
    json!({"type": "command", "command": command, "timeout": timeout})
}
