//! Reading a session by its name. The cost does not grow with its history: the last state is cached,
//! and only the commits since then are replayed.

use super::cache::Cache;
use super::{Repo, StoreError};
use crate::base::error::Result;
use crate::model::session::{Brief, ObjectId, SessionName, State, Status};

const BRIEF: usize = 0;
const STATUS: usize = 1;
const STATE: usize = 2;

/// A ref that may be a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located {
    pub name: SessionName,
    pub tip: ObjectId,
    pub archived: bool,
}

impl Repo {
    /// The branch `plan/<name>`, or else the archived session of that name.
    pub fn locate(&self, name: &SessionName) -> Result<Option<Located>> {
        let at = |archived| {
            move |tip| Located {
                name: name.clone(),
                tip,
                archived,
            }
        };
        match self.tip(&name.branch())? {
            None => Ok(self.tip(&name.archive())?.map(at(true))),
            tip => Ok(tip.map(at(false))),
        }
    }

    /// Like [`Repo::locate`], for a name that has to exist.
    pub fn find(&self, name: &SessionName) -> Result<Located> {
        if let Some(session) = self.locate(name)? {
            return Ok(session);
        }
        self.check_not_deleted(name)?;
        let error = match self.remote_with(name)? {
            Some(remote) => StoreError::OnlyOnRemote {
                name: name.clone(),
                remote: remote.to_owned(),
            },
            None => StoreError::UnknownSession(name.clone()),
        };
        Err(error.into())
    }

    /// This worktree's session. One that was archived, or deleted once it had finished, is none.
    /// One that was deleted before that is a [`StoreError::Deleted`].
    pub fn current(&self) -> Result<Option<Located>> {
        let Some(name) = self.current_name()? else {
            return Ok(None);
        };
        let Some(tip) = self.tip(&name.branch())? else {
            self.check_not_deleted(&name)?;
            return Ok(None);
        };
        Ok(Some(Located {
            name,
            tip,
            archived: false,
        }))
    }

    pub fn brief(&self, session: &Located) -> Result<Brief> {
        match self.session_cache(&session.name)?.read::<Brief>(BRIEF) {
            Some(brief) if brief.tip == session.tip => Ok(brief),
            _ => self
                .state(session)
                .map(|state| state.brief(&state.status(&session.name))),
        }
    }

    pub fn status(&self, session: &Located) -> Result<Status> {
        match self.session_cache(&session.name)?.read::<Status>(STATUS) {
            Some(status) if status.tip == Some(session.tip) => Ok(status),
            _ => self.state(session).map(|state| state.status(&session.name)),
        }
    }

    pub fn state(&self, session: &Located) -> Result<State> {
        let known = self.session_cache(&session.name)?.read::<State>(STATE);
        match known {
            Some(state) if state.history.tip == session.tip => Ok(state),
            known => self
                .catch_up(session, known)
                .and_then(|state| self.remember(&session.name, &state).map(|_| state)),
        }
    }

    pub(super) fn catch_up(&self, session: &Located, known: Option<State>) -> Result<State> {
        let chain = self.chain(session.tip, known.as_ref().map(|state| state.history.tip))?;
        if !session.archived && !self.is_session(&session.name, &chain)? {
            return Err(StoreError::OrdinaryBranch(session.name.clone()).into());
        }
        self.fold(&chain, known, self.trusted()?, &mut |_, _, _| ())
    }

    /// Caches `state` as the session's, and returns its status.
    pub(super) fn remember(&self, name: &SessionName, state: &State) -> Result<Status> {
        let (cache, status) = (self.session_cache(name)?, state.status(name));
        cache.write(&[
            cache.section(&state.brief(&status)),
            cache.section(&status),
            cache.section(state),
        ]);
        if self
            .current_name()
            .is_ok_and(|current| current.as_ref() == Some(name))
        {
            self.keep_last_tip(name, state.history.tip);
        }
        Ok(status)
    }

    /// The session's state from its cache if it has one, without giving it one.
    pub(super) fn peek(&self, session: &Located) -> Result<State> {
        self.catch_up(session, self.session_cache(&session.name)?.read(STATE))
    }

    fn session_cache(&self, name: &SessionName) -> Result<Cache> {
        Ok(self.cache(&name.branch(), self.trusted()?.fingerprint))
    }
}
