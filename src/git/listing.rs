//! Every session at once. Their briefs are cached, so a long list costs little more than its refs.

use std::collections::{HashMap, HashSet};

use super::ref_list::refs_under;
use super::{Repo, SessionRef, StoreError, graph, sessions, survey, trust};
use crate::base::error::{Error, Result};
use crate::model::session::{Brief, SessionName};

pub struct ListedSession {
    pub session: SessionRef,
    /// One that does not replay is listed all the same.
    pub brief: Result<Brief, Error>,
}

impl ListedSession {
    /// `false` for a remote's session whose files a partial clone lacks. Reading it would fetch them.
    pub fn is_fetched(&self) -> bool {
        let error = self.brief.as_ref().err().and_then(Error::as_a);
        !matches!(error, Some(StoreError::NotFetched { .. }))
    }
}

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
/// They are only to be shown: `sync` is what makes them this clone's. Nothing is fetched for them.
pub fn list_remote_sessions(repo: &Repo) -> Result<Vec<(&str, Vec<ListedSession>)>> {
    let remotes = remotes_default_first(repo)?;
    if remotes.is_empty() {
        return Ok(Vec::new());
    }

    let mut seen = HashSet::new();
    for prefix in [SessionName::BRANCHES, SessionName::ARCHIVE] {
        seen.extend(refs_under(repo, prefix)?.into_iter().map(|(name, _)| name));
    }

    let mut found = Vec::new();
    for remote in remotes {
        let prefix = tracking_prefix(remote);
        let mut sessions = sessions_under(repo, &prefix, false)?;
        sessions.retain(|session| seen.insert(session.name.to_string()));
        found.push((remote, with_remote_briefs(repo, remote, sessions)?));
    }
    Ok(found)
}

/// Every session that is a branch, here or on a remote as last fetched. Where a remote's copy has gone on
/// from this clone's, it is the one listed.
pub fn list_newest_copies(repo: &Repo) -> Result<Vec<ListedSession>> {
    let mut listed = list_sessions(repo, false)?;

    for remote in remotes_default_first(repo)? {
        let tips = HashMap::<_, _>::from_iter(refs_under(repo, &tracking_prefix(remote))?);
        for one in &mut listed {
            if let Some(&tip) = tips.get(one.session.name.as_str())
                && tip != one.session.tip
                && graph::reaches(repo, tip, one.session.tip)?
            {
                one.session.tip = tip;
                one.brief = repo.without_fetching(|| sessions::peek_at_brief(repo, &one.session));
            }
        }
    }

    for (_, only_there) in list_remote_sessions(repo)? {
        listed.extend(only_there);
    }
    Ok(listed)
}

fn with_remote_briefs(
    repo: &Repo,
    remote: &str,
    sessions: Vec<SessionRef>,
) -> Result<Vec<ListedSession>> {
    // Every command needs the policy, so that alone may still be fetched.
    trust::trusted(repo)?;
    let prefix = tracking_prefix(remote);
    let mut listed = repo.without_fetching(|| with_briefs(repo, &prefix, sessions))?;
    if !repo.config()?.is_partial_clone() {
        return Ok(listed);
    }

    for one in &mut listed {
        if let Err(error) = &mut one.brief
            && matches!(error.as_a(), Some(StoreError::Missing(_)))
        {
            let remote = remote.to_owned();
            *error = StoreError::NotFetched { remote }.into();
        }
    }
    Ok(listed)
}

/// The first remote that had the branch of the session `name` when it was last fetched.
pub(super) fn remote_with<'a>(repo: &'a Repo, name: &SessionName) -> Result<Option<&'a str>> {
    for remote in remotes_default_first(repo)? {
        let branch = format!("{}{name}", tracking_prefix(remote));
        if repo.tip(&branch)?.is_some() {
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
    let mut sessions = Vec::new();
    for (name, tip) in refs_under(repo, prefix)? {
        if let Ok(name) = SessionName::try_from(name) {
            sessions.push(SessionRef {
                name,
                tip,
                archived,
            });
        }
    }
    Ok(sessions)
}

/// Leaves out ordinary branches. `prefix` is where the refs are, and names their cache.
fn with_briefs(repo: &Repo, prefix: &str, sessions: Vec<SessionRef>) -> Result<Vec<ListedSession>> {
    let briefs = survey::survey_sessions(
        repo,
        prefix,
        &sessions,
        |position| brief_unless_ordinary(repo, &sessions[position]),
        |_, brief| brief.transpose(),
    )?;

    let mut listed = Vec::with_capacity(sessions.len());
    for (session, brief) in sessions.into_iter().zip(briefs) {
        if let Some(brief) = brief {
            listed.push(ListedSession { session, brief });
        }
    }
    Ok(listed)
}

/// `None` is an ordinary branch, which can take a long walk to recognise.
fn brief_unless_ordinary(repo: &Repo, session: &SessionRef) -> Result<Option<Brief>> {
    match sessions::peek_at_brief(repo, session) {
        Err(error) if matches!(error.as_a(), Some(StoreError::OrdinaryBranch(_))) => Ok(None),
        brief => brief.map(Some),
    }
}

pub(super) fn tracking_prefix(remote: &str) -> String {
    format!("refs/remotes/{remote}/plan/")
}
