//! A session's conversation: its notes and their summaries.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::text;
use crate::git;
use crate::model::session::{Commit, Event, Role, Status, message};
use crate::ops::Workspace;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Note {
    pub role: Role,
    pub text: String,
    /// Whether an agent wrote it down, whichever role it gave.
    pub by_agent: bool,
}

impl Note {
    pub fn speaker(&self) -> &'static str {
        match self.role {
            Role::User if self.by_agent => "user, as the agent tells it",
            Role::User | Role::Assistant => self.role.name(),
        }
    }
}

/// A note from the user takes up a waiting continuation. That is all that an empty one does.
pub fn add_note(workspace: &Workspace, role: Role, said: &str) -> Result<Status> {
    let text = message::text("the note", said)?;
    if text.is_empty() {
        if role == Role::User {
            let _lock = git::lock_writers(&workspace.repo)?;
            git::take_up_continuation(&workspace.repo, &workspace.session()?)?;
        }
        return git::session_status(&workspace.repo, &workspace.session()?);
    }

    workspace.record(|_| {
        Ok(Event::Note {
            role,
            text: text.clone(),
        })
    })
}

/// Has `summary` stand for the notes so far. They stay in the history.
pub fn compact(workspace: &Workspace, summary: &str) -> Result<Status> {
    let summary = message::required("the summary", summary)?;
    workspace.record(|_| {
        Ok(Event::Compact {
            summary: summary.clone(),
        })
    })
}

/// The session's notes, oldest first: all of them, or those since it parted from `since`.
pub fn conversation(workspace: &Workspace, since: Option<&str>) -> Result<Vec<Note>> {
    let history = workspace.state()?.history;
    let parted = match since {
        Some(since) => {
            git::newest_shared(&workspace.repo, history.tip, &[workspace.commit(since)?])?
        }
        None => None,
    };

    let chain = git::session_chain(&workspace.repo, history.tip, parted)?;
    Ok(chain.commits.iter().filter_map(note).collect())
}

/// What was said since `at`, as one note for a fork there to carry. `None` if nothing was.
pub fn path_summary(workspace: &Workspace, at: Option<&str>) -> Result<Option<String>> {
    let notes = match at {
        Some(at) => conversation(workspace, Some(at))?,
        None => Vec::new(),
    };
    let session = workspace.session()?.name;
    if notes.is_empty() {
        return Ok(None);
    }

    let mut summary = format!("On the path left behind, in session {session}:");
    for note in notes {
        summary += &format!("\n\n{}: {}", note.speaker(), note.text);
    }
    Ok(Some(
        text::shorten(&summary, message::MAX_TEXT / 4).into_owned(),
    ))
}

pub(super) fn note(commit: &Commit) -> Option<Note> {
    if let Ok(Some(Event::Note { role, text })) = message::read(&commit.message)
        && !text.is_empty()
    {
        return Some(Note {
            role,
            text,
            by_agent: commit.is_by_agent(),
        });
    }
    None
}
