//! Starting, forking and switching sessions.

use super::Workspace;
use super::workspace::unless_deleted;
use crate::base::error::Result;
use crate::git::StoreError;
use crate::model::session::{Event, Mode, Role, SessionName, State, Status};

impl Workspace {
    pub fn start(&self, name: &SessionName) -> Result<Status> {
        self.may_leave()?;
        self.open(name, &self.repo.begin(name)?)
    }

    /// A new session with this one's history up to `at`, and then `note` if there is one.
    pub fn fork(
        &self,
        name: &SessionName,
        at: Option<&str>,
        note: Option<String>,
    ) -> Result<Status> {
        self.may_leave()?;
        let mut state = at.map_or_else(|| self.state(), |revision| self.state_at(revision))?;
        if let Some(text) = note {
            self.repo.extend(
                &mut state,
                &Event::Note {
                    role: Role::Assistant,
                    text,
                }
                .into(),
            )?;
        }
        self.open(name, &state)
    }

    pub fn switch(&self, name: Option<&SessionName>) -> Result<Status> {
        if name.is_none() || self.repo.current_name().ok().flatten().as_ref() != name {
            self.may_leave()?;
        }
        let status = match name.map(|name| self.repo.find(name)).transpose()? {
            Some(session) if session.archived => {
                return Err(StoreError::Archived(session.name).into());
            }
            Some(session) => {
                let status = self.repo.status(&session)?;
                self.repo.keep_last_tip(&session.name, session.tip);
                status
            }
            None => Status::default(),
        };
        self.repo.set_current(name)?;
        Ok(status)
    }

    fn open(&self, name: &SessionName, state: &State) -> Result<Status> {
        let status = self.repo.create(name, state)?;
        self.repo.set_current(Some(name))?;
        Ok(status)
    }

    /// Only a person takes a worktree out of plan mode. A session that cannot be read counts as in it.
    pub(super) fn may_leave(&self) -> Result<()> {
        let mode = || {
            let current = unless_deleted(self.repo.current(), |mode| mode != Mode::Plan)?;
            current.map_or(Ok(Mode::Default), |session| {
                self.repo.brief(&session).map(|brief| brief.phase.mode())
            })
        };
        match self.caller.person("leave a session that is in plan mode") {
            Err(refusal) if mode().ok() != Some(Mode::Default) => Err(refusal.into()),
            _ => Ok(()),
        }
    }
}
