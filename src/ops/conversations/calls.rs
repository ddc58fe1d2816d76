//! Who is calling one of our tools. A host tells its hook, and most do not tell the MCP server, so
//! the hook that runs before the call leaves a note.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::register::Conversation;
use crate::base::error::Result;
use crate::base::text::{Digest, json};
use crate::git::{self, Repo};

#[derive(Serialize, Deserialize)]
struct CallNote {
    /// The host's id for the call.
    call: Option<String>,
    caller: Conversation,
}

/// Notes that `caller` is about to call `tool`.
pub fn note_call(repo: &Repo, tool: &str, call: Option<&str>, caller: &Conversation) -> Result<()> {
    let note = CallNote {
        call: call.map(str::to_owned),
        caller: caller.clone(),
    };
    let bytes = serde_json::to_vec(&note).unwrap_or_default();

    if let Some(call) = call {
        git::write_private_file(repo, &by_call(repo, call), &bytes)?;
    }
    git::write_private_file(repo, &by_tool(repo, tool), &bytes)
}

/// Whoever a hook saw make `call`. Where the host gives no id, whoever it last saw call `tool`.
pub fn noted_caller(repo: &Repo, tool: &str, call: Option<&str>) -> Option<Conversation> {
    let latest = read(by_tool(repo, tool));
    if latest.is_some() {
        // It serves one call.
        let _ = fs::remove_file(by_tool(repo, tool));
    }

    let Some(call) = call else {
        return latest.map(|note| note.caller);
    };
    let mut notes = read(by_call(repo, call)).into_iter().chain(latest);
    let note = notes.find(|note| note.call.as_deref() == Some(call))?;
    Some(note.caller)
}

fn read(path: PathBuf) -> Option<CallNote> {
    json::read(&fs::read(path).ok()?).ok()
}

/// Calls share 256 files, so the notes never pile up.
fn by_call(repo: &Repo, call: &str) -> PathBuf {
    folder(repo).join(&Digest::of(call).hex()[..2])
}

fn by_tool(repo: &Repo, tool: &str) -> PathBuf {
    folder(repo).join(&Digest::of(tool).hex()[..8])
}

/// The server may have been started in another worktree than the agent is in.
fn folder(repo: &Repo) -> PathBuf {
    repo.shared_dir().join("calls")
}
