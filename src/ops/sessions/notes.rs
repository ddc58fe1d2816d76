//! A session's conversation: its notes and their summaries.

use crate::base::error::Result;
use crate::base::text;
use crate::git::{self, Repo};
use crate::model::session::{Commit, Event, Note, Role, State, Status, message};
use crate::ops::Workspace;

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

/// The notes since the latest compaction, newest first. Only those that `state` does not keep are read.
pub(super) fn newest_first(repo: &Repo, state: &State) -> impl Iterator<Item = Result<Note>> {
    let notes = &state.notes;
    let earlier = repo
        .first_parents(notes.last_earlier)
        .filter_map(|commit| match commit {
            Ok(commit) => note(&commit).map(Ok),
            Err(error) => Some(Err(error)),
        });

    let kept = notes.newest().cloned().map(Ok);
    kept.chain(earlier.take(notes.earlier))
}

fn note(commit: &Commit) -> Option<Note> {
    let event = message::read(&commit.message).ok()??;
    Note::of(commit, &event)
}
