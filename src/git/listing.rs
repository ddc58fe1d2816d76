//! Every session at once. One cache holds them all, so a long list costs little more than its refs.

use std::collections::{HashMap, HashSet};

use super::{Repo, SessionRef, StoreError, cache, sessions, trust};
use crate::base::error::{Error, Result};
use crate::model::session;
use crate::model::session::{Brief, ObjectId, SessionName};

pub struct ListedSession {
    pub session: SessionRef,
    /// One that does not replay is listed all the same.
    pub brief: Result<Brief, Error>,
}

/// Each ref's tip, and its brief. `None` is an ordinary branch, which can take a long walk to recognise.
type Briefs = HashMap<SessionName, (ObjectId, Option<Brief>)>;

/// This clone's sessions that are branches, or those that are archived, by name.
pub fn list_sessions(repo: &Repo, archived: bool) -> Result<Vec<ListedSession>> {
    let prefix = if archived {
        SessionName::ARCHIVE
    } else {
        SessionName::BRANCHES
    };
    with_briefs(repo, prefix, sessions_under(repo, prefix, archived)?)
}

/// Each remote, with the sessions that it had when it was last fetched and that this clone lacks.
/// They are only to be shown: `sync` is what makes them this clone's.
pub fn list_remote_sessions(repo: &Repo) -> Result<Vec<(&str, Vec<ListedSession>)>> {
    let remotes = remotes_default_first(repo)?;
    if remotes.is_empty() {
        return Ok(Vec::new());
    }

    let mut seen = HashSet::new();
    for prefix in [SessionName::BRANCHES, SessionName::ARCHIVE] {
        seen.extend(repo.refs_under(prefix)?.into_iter().map(|(name, _)| name));
    }

    let mut found = Vec::new();
    for remote in remotes {
        let prefix = tracking_prefix(remote);
        let mut sessions = sessions_under(repo, &prefix, false)?;
        sessions.retain(|session| seen.insert(session.name.to_string()));
        found.push((remote, with_briefs(repo, &prefix, sessions)?));
    }
    Ok(found)
}

/// The first remote that had the branch of the session `name` when it was last fetched.
pub fn remote_with<'a>(repo: &'a Repo, name: &SessionName) -> Result<Option<&'a str>> {
    for remote in remotes_default_first(repo)? {
        if repo
            .tip(&format!("{}{name}", tracking_prefix(remote)))?
            .is_some()
        {
            return Ok(Some(remote));
        }
    }
    Ok(None)
}

fn remotes_default_first(repo: &Repo) -> Result<Vec<&str>> {
    let mut remotes = Vec::from_iter(repo.default_remote()?);
    // A remote comes once for each of its URLs.
    for remote in repo.config()?.remotes() {
        if !remotes.contains(&remote) {
            remotes.push(remote);
        }
    }
    Ok(remotes)
}

fn sessions_under(repo: &Repo, prefix: &str, archived: bool) -> Result<Vec<SessionRef>> {
    let located = |(name, tip): (String, ObjectId)| {
        let name = SessionName::try_from(name).ok()?;
        Some(SessionRef {
            name,
            tip,
            archived,
        })
    };
    Ok(repo
        .refs_under(prefix)?
        .into_iter()
        .filter_map(located)
        .collect())
}

/// Leaves out ordinary branches. `prefix` is where the refs are, and names their cache.
fn with_briefs(repo: &Repo, prefix: &str, sessions: Vec<SessionRef>) -> Result<Vec<ListedSession>> {
    let cache = cache::open_cache(repo, prefix, trust::trusted(repo)?.fingerprint);
    let mut known: Briefs = cache.read(0).unwrap_or_default();

    let mut listed = Vec::new();
    let mut ordinary = Vec::new();
    let mut stale = false;
    for session in sessions {
        let brief = match known.remove(&session.name) {
            Some((tip, brief)) if tip == session.tip => brief.map(Ok),
            _ => {
                let brief = brief_unless_ordinary(repo, &session);
                // An error is not cached.
                stale |= !matches!(brief, Some(Err(_)));
                brief
            }
        };
        match brief {
            Some(brief) => listed.push(ListedSession { session, brief }),
            None => ordinary.push(session),
        }
    }

    if stale || !known.is_empty() {
        let sessions = listed
            .iter()
            .filter_map(|one| Some((&one.session, Some(one.brief.as_ref().ok()?))));
        let all = sessions.chain(ordinary.iter().map(|branch| (branch, None)));
        let all: HashMap<_, _> = all
            .map(|(session, brief)| (&session.name, (session.tip, brief)))
            .collect();
        cache.write(&[cache.section(&all)]);
    }
    Ok(listed)
}

fn brief_unless_ordinary(repo: &Repo, session: &SessionRef) -> Option<Result<Brief>> {
    match sessions::peek(repo, session) {
        Ok(state) => Some(Ok(session::brief_of(
            &state,
            &session::status_of(&state, &session.name),
        ))),
        Err(error) if matches!(error.as_a(), Some(StoreError::OrdinaryBranch(_))) => None,
        Err(error) => Some(Err(error)),
    }
}

fn tracking_prefix(remote: &str) -> String {
    format!("refs/remotes/{remote}/plan/")
}
