//! Starting, forking and switching sessions.

use crate::base::error::Result;
use crate::git::{self, Repo, StoreError};
use crate::model::session::{Event, Mode, Role, SessionName, State, Status};
use crate::ops::Workspace;
use crate::ops::workspace::unless_deleted;

pub fn start(workspace: &Workspace, name: &SessionName) -> Result<Status> {
    may_leave(workspace)?;

    let state = git::begin_session(&workspace.repo, name)?;
    create_and_switch(&workspace.repo, name, &state)
}

/// A new session with this one's history up to `at`, and then `note` if there is one.
pub fn fork(
    workspace: &Workspace,
    name: &SessionName,
    at: Option<&str>,
    note: Option<String>,
) -> Result<Status> {
    may_leave(workspace)?;

    let mut state = match at {
        Some(revision) => workspace.state_at(revision)?,
        None => workspace.state()?,
    };
    if let Some(text) = note {
        let note = Event::Note {
            role: Role::Assistant,
            text,
        };
        git::extend_session(&workspace.repo, &mut state, &note.into())?;
    }
    create_and_switch(&workspace.repo, name, &state)
}

/// Makes `name` the worktree's current session, or leaves it with none.
pub fn switch(workspace: &Workspace, name: Option<&SessionName>) -> Result<Status> {
    let repo = &workspace.repo;
    let Some(name) = name else {
        may_leave(workspace)?;
        git::set_current_session(repo, None)?;
        return Ok(Status::default());
    };

    let is_current =
        matches!(git::current_session_name(repo), Ok(Some(current)) if current == *name);
    if !is_current {
        may_leave(workspace)?;
    }
    let session = git::find_session(repo, name)?;
    if session.archived {
        return Err(StoreError::Archived(session.name).into());
    }

    let status = git::session_status(repo, &session)?;
    git::keep_last_tip(repo, &session.name, session.tip);
    git::set_current_session(repo, Some(name))?;
    Ok(status)
}

fn create_and_switch(repo: &Repo, name: &SessionName, state: &State) -> Result<Status> {
    let status = git::create_session(repo, name, state)?;
    git::set_current_session(repo, Some(name))?;
    Ok(status)
}

/// Only a person takes a worktree out of plan mode. A session that cannot be read counts as in it.
fn may_leave(workspace: &Workspace) -> Result<()> {
    let Err(refusal) = workspace
        .caller
        .person("leave a session that is in plan mode")
    else {
        return Ok(());
    };

    match current_mode(&workspace.repo) {
        Ok(Mode::Default) => Ok(()),
        _ => Err(refusal.into()),
    }
}

fn current_mode(repo: &Repo) -> Result<Mode> {
    let current = unless_deleted(git::current_session(repo), |mode| mode != Mode::Plan)?;
    match current {
        Some(session) => Ok(git::session_brief(repo, &session)?.phase.mode()),
        None => Ok(Mode::Default),
    }
}
