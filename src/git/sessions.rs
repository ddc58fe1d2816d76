//! Reading a session by its name. The cost does not grow with its history: the last state is cached,
//! and only the commits since then are replayed.

use super::cache::Cache;
use super::{Repo, StoreError, cache, deleted, listing, local, replay, trust, walk};
use crate::base::error::Result;
use crate::model::session;
use crate::model::session::{Brief, ObjectId, SessionName, State, Status};

const BRIEF: usize = 0;
const STATUS: usize = 1;
const STATE: usize = 2;

/// A ref that may be a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionRef {
    pub name: SessionName,
    pub tip: ObjectId,
    pub archived: bool,
}

/// The branch `plan/<name>`, or else the archived session of that name.
pub fn locate_session(repo: &Repo, name: &SessionName) -> Result<Option<SessionRef>> {
    let at = |archived| {
        move |tip| SessionRef {
            name: name.clone(),
            tip,
            archived,
        }
    };
    match repo.tip(&name.branch())? {
        None => Ok(repo.tip(&name.archive())?.map(at(true))),
        tip => Ok(tip.map(at(false))),
    }
}

/// Like [`locate_session`], for a name that has to exist.
pub fn find_session(repo: &Repo, name: &SessionName) -> Result<SessionRef> {
    if let Some(session) = locate_session(repo, name)? {
        return Ok(session);
    }
    deleted::check_not_deleted(repo, name)?;
    let error = match listing::remote_with(repo, name)? {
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
pub fn current_session(repo: &Repo) -> Result<Option<SessionRef>> {
    let Some(name) = local::current_session_name(repo)? else {
        return Ok(None);
    };
    let Some(tip) = repo.tip(&name.branch())? else {
        deleted::check_not_deleted(repo, &name)?;
        return Ok(None);
    };
    Ok(Some(SessionRef {
        name,
        tip,
        archived: false,
    }))
}

pub fn session_brief(repo: &Repo, session: &SessionRef) -> Result<Brief> {
    match session_cache(repo, &session.name)?.read::<Brief>(BRIEF) {
        Some(brief) if brief.tip == session.tip => Ok(brief),
        _ => session_state(repo, session)
            .map(|state| session::brief_of(&state, &session::status_of(&state, &session.name))),
    }
}

pub fn session_status(repo: &Repo, session: &SessionRef) -> Result<Status> {
    match session_cache(repo, &session.name)?.read::<Status>(STATUS) {
        Some(status) if status.tip == Some(session.tip) => Ok(status),
        _ => session_state(repo, session).map(|state| session::status_of(&state, &session.name)),
    }
}

pub fn session_state(repo: &Repo, session: &SessionRef) -> Result<State> {
    let known = session_cache(repo, &session.name)?.read::<State>(STATE);
    match known {
        Some(state) if state.history.tip == session.tip => Ok(state),
        known => catch_up(repo, session, known)
            .and_then(|state| remember(repo, &session.name, &state).map(|_| state)),
    }
}

pub(super) fn catch_up(repo: &Repo, session: &SessionRef, known: Option<State>) -> Result<State> {
    let chain = walk::session_chain(
        repo,
        session.tip,
        known.as_ref().map(|state| state.history.tip),
    )?;
    if !session.archived && !walk::is_session(repo, &session.name, &chain)? {
        return Err(StoreError::OrdinaryBranch(session.name.clone()).into());
    }
    replay::fold(
        repo,
        &chain,
        known,
        trust::trusted(repo)?,
        &mut |_, _, _| (),
    )
}

/// Caches `state` as the session's, and returns its status.
pub(super) fn remember(repo: &Repo, name: &SessionName, state: &State) -> Result<Status> {
    let (cache, status) = (session_cache(repo, name)?, session::status_of(state, name));
    cache.write(&[
        cache.section(&session::brief_of(state, &status)),
        cache.section(&status),
        cache.section(state),
    ]);
    if local::current_session_name(repo).is_ok_and(|current| current.as_ref() == Some(name)) {
        deleted::keep_last_tip(repo, name, state.history.tip);
    }
    Ok(status)
}

/// The session's state from its cache if it has one, without giving it one.
pub(super) fn peek(repo: &Repo, session: &SessionRef) -> Result<State> {
    catch_up(
        repo,
        session,
        session_cache(repo, &session.name)?.read(STATE),
    )
}

fn session_cache(repo: &Repo, name: &SessionName) -> Result<Cache> {
    Ok(cache::open_cache(
        repo,
        &name.branch(),
        trust::trusted(repo)?.fingerprint,
    ))
}
