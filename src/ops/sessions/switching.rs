//! Starting, forking and switching sessions.

use crate::base::error::Result;
use crate::git;
use crate::git::StoreError;
use crate::model::session::{Event, Mode, Role, SessionName, State, Status};
use crate::ops::Workspace;
use crate::ops::workspace::unless_deleted;

pub fn start(workspace: &Workspace, name: &SessionName) -> Result<Status> {
    may_leave(workspace)?;
    create_and_switch(workspace, name, &git::begin_session(&workspace.repo, name)?)
}

/// A new session with this one's history up to `at`, and then `note` if there is one.
pub fn fork(
    workspace: &Workspace,
    name: &SessionName,
    at: Option<&str>,
    note: Option<String>,
) -> Result<Status> {
    may_leave(workspace)?;
    let mut state = at.map_or_else(
        || workspace.state(),
        |revision| workspace.state_at(revision),
    )?;
    if let Some(text) = note {
        git::extend_session(
            &workspace.repo,
            &mut state,
            &Event::Note {
                role: Role::Assistant,
                text,
            }
            .into(),
        )?;
    }
    create_and_switch(workspace, name, &state)
}

pub fn switch(workspace: &Workspace, name: Option<&SessionName>) -> Result<Status> {
    if name.is_none()
        || git::current_session_name(&workspace.repo)
            .ok()
            .flatten()
            .as_ref()
            != name
    {
        may_leave(workspace)?;
    }
    let status = match name
        .map(|name| git::find_session(&workspace.repo, name))
        .transpose()?
    {
        Some(session) if session.archived => {
            return Err(StoreError::Archived(session.name).into());
        }
        Some(session) => {
            let status = git::session_status(&workspace.repo, &session)?;
            git::keep_last_tip(&workspace.repo, &session.name, session.tip);
            status
        }
        None => Status::default(),
    };
    git::set_current_session(&workspace.repo, name)?;
    Ok(status)
}

fn create_and_switch(workspace: &Workspace, name: &SessionName, state: &State) -> Result<Status> {
    let status = git::create_session(&workspace.repo, name, state)?;
    git::set_current_session(&workspace.repo, Some(name))?;
    Ok(status)
}

/// Only a person takes a worktree out of plan mode. A session that cannot be read counts as in it.
pub(super) fn may_leave(workspace: &Workspace) -> Result<()> {
    let mode = || {
        let current = unless_deleted(git::current_session(&workspace.repo), |mode| {
            mode != Mode::Plan
        })?;
        current.map_or(Ok(Mode::Default), |session| {
            git::session_brief(&workspace.repo, &session).map(|brief| brief.phase.mode())
        })
    };
    match workspace
        .caller
        .person("leave a session that is in plan mode")
    {
        Err(refusal) if mode().ok() != Some(Mode::Default) => Err(refusal.into()),
        _ => Ok(()),
    }
}
