//! Starting, forking and switching sessions.

use crate::base::error::Result;
use crate::base::text::{self, Problem};
use crate::git::{self, Repo, SessionRef, StoreError};
use crate::model::session::{Brief, Event, Mode, Phase, Role, SessionName, State, Status};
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

/// Binds the session `name`, or the only one whose name starts so, to this worktree's branch. With no
/// name, the branch is left with none.
pub fn switch(workspace: &Workspace, name: Option<&SessionName>) -> Result<Status> {
    let repo = &workspace.repo;
    let Some(name) = name else {
        may_leave(workspace)?;
        git::set_current_session(repo, None)?;

        // Plan mode may have hidden the branch's own session.
        return match git::current_session(repo)? {
            Some(session) => git::session_status(repo, &session),
            None => Ok(Status::default()),
        };
    };

    let session = find_by_prefix(repo, name)?;
    if session.archived {
        return Err(StoreError::Archived(session.name).into());
    }

    let is_current =
        matches!(git::current_session_name(repo), Ok(Some(current)) if current == session.name);
    match may_leave(workspace) {
        // Binding it here could replace the plan that this branch has of its own.
        Err(_) if is_current => git::session_status(repo, &session),
        Err(refusal) => Err(refusal),
        Ok(()) => {
            let status = git::session_status(repo, &session)?;
            git::keep_last_tip(repo, &session.name, session.tip);
            make_current(repo, &session.name, status)
        }
    }
}

/// Switches to the session that this worktree last left.
pub fn switch_back(workspace: &Workspace) -> Result<Status> {
    // A session that was left by changing branch is noticed only when the current one is looked for.
    // Switching mends a current one that cannot be read.
    let _ = git::current_session_name(&workspace.repo);

    let Some(previous) = git::previous_session(&workspace.repo) else {
        let hint = "name one; `git plan list` shows them";
        return Err(Problem::new("this worktree has left no session yet", hint).into());
    };
    let session = git::find_session(&workspace.repo, &previous)?;
    switch(workspace, Some(&session.name))
}

/// The session called `name`, or else the only one whose name starts with that.
fn find_by_prefix(repo: &Repo, name: &SessionName) -> Result<SessionRef> {
    let unknown = match git::find_session(repo, name) {
        Err(error) if matches!(error.as_a(), Some(StoreError::UnknownSession(_))) => error,
        found => return found,
    };

    let mut fitting: Vec<_> = git::list_sessions(repo, false)?
        .into_iter()
        .map(|listed| listed.session)
        .filter(|session| session.name.as_str().starts_with(name.as_str()))
        .collect();
    if fitting.len() > 1 {
        let names: Vec<_> = fitting.iter().map(|session| &session.name).collect();
        let cause = format!("{name} is the start of {}", text::listed(&names));
        return Err(Problem::new(cause, "type more of the name").into());
    }
    fitting.pop().ok_or(unknown)
}

fn create_and_switch(repo: &Repo, name: &SessionName, state: &State) -> Result<Status> {
    let status = git::create_session(repo, name, state)?;
    make_current(repo, name, status)
}

/// Switches to the session `name`, and returns its `status` with the branch that it now has.
fn make_current(repo: &Repo, name: &SessionName, mut status: Status) -> Result<Status> {
    git::set_current_session(repo, Some(name))?;
    if let Some(branch) = git::code_branch(repo)? {
        status.branch = Some(branch);
    }
    Ok(status)
}

/// Only a person takes a worktree out of plan mode, or a branch from under its approved plan. A session
/// that cannot be read counts as in plan mode.
fn may_leave(workspace: &Workspace) -> Result<()> {
    let action = match current_brief(&workspace.repo) {
        Ok(None) => return Ok(()),
        Ok(Some(brief)) if brief.phase == Phase::Idle || brief.only_shipped => return Ok(()),
        Ok(Some(brief)) if brief.phase == Phase::Executing => {
            "leave a plan that is being carried out"
        }
        _ => "leave a session that is in plan mode",
    };
    workspace.caller.person(action)?;
    Ok(())
}

fn current_brief(repo: &Repo) -> Result<Option<Brief>> {
    match unless_deleted(git::current_session(repo), |mode| mode != Mode::Plan)? {
        Some(session) => Ok(Some(git::session_brief(repo, &session)?)),
        None => Ok(None),
    }
}
