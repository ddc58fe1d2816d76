//! Sessions whose branch was deleted with plain git.
//!
//! Git deletes a branch's reflog with the branch. So each session's tip is also kept in a local ref,
//! which `git gc` respects. When we remove a branch ourselves, that ref goes with it.

use super::{RefUpdate, Repo, SessionRef, StoreError, Swap, local, refs, sessions};
use crate::base::error::Result;
use crate::model::session::{Brief, Mode, ObjectId, Phase, SessionName};

const LAST_TIPS: &str = "refs/plans/last/";

/// The ref that keeps the tip of `branch`, if that is a session's. It has no folders, so that a deleted
/// `a` never stands in the way of a new `a/b`. No name holds a `%`.
pub(super) fn last_tip_ref(branch: &str) -> Option<String> {
    let name = branch.strip_prefix(SessionName::BRANCHES)?;
    Some(format!("{LAST_TIPS}{}", name.replace('/', "%")))
}

/// A session with neither a branch nor an archive.
struct DeletedSession {
    name: SessionName,
    last_tip_ref: String,
    brief: Brief,
}

impl DeletedSession {
    fn had_finished(&self) -> bool {
        self.brief.phase == Phase::Idle && self.brief.outcome.is_some()
    }

    fn into_error(self, is_current: bool) -> StoreError {
        StoreError::Deleted {
            name: self.name,
            last_tip_ref: self.last_tip_ref,
            phase: self.brief.phase,
            is_current,
        }
    }
}

impl StoreError {
    /// The mode that a deleted session was in, if this error is about one.
    pub fn deleted_in(&self) -> Option<Mode> {
        match self {
            Self::Deleted { phase, .. } => Some(phase.mode()),
            _ => None,
        }
    }
}

/// A [`StoreError::Deleted`] for each unfinished session whose branch is gone.
pub fn deleted_sessions(repo: &Repo) -> Result<Vec<StoreError>> {
    let current = local::current_session_name(repo)?;
    let mut errors = Vec::new();
    for deleted in all_deleted(repo)? {
        if !deleted.had_finished() {
            let is_current = current.as_ref() == Some(&deleted.name);
            errors.push(deleted.into_error(is_current));
        }
    }
    Ok(errors)
}

/// Fails if `name` is an unfinished session whose branch is gone.
pub fn check_not_deleted(repo: &Repo, name: &SessionName) -> Result<()> {
    match find_deleted(repo, name)? {
        Some(deleted) if !deleted.had_finished() => {
            let is_current = local::current_session_name(repo)?.as_ref() == Some(name);
            Err(deleted.into_error(is_current).into())
        }
        _ => Ok(()),
    }
}

/// Drops the last tips of deleted sessions that had finished, so that git can collect them.
pub fn forget_deleted_and_finished(repo: &Repo) -> Result<()> {
    let updates: Vec<_> = all_deleted(repo)?
        .into_iter()
        .filter(DeletedSession::had_finished)
        .map(|deleted| RefUpdate {
            name: deleted.last_tip_ref,
            old: Some(deleted.brief.tip),
            new: None,
        })
        .collect();
    if !updates.is_empty() && refs::swap_refs(repo, &updates)? == Swap::Lost {
        return Err(StoreError::Moved.into());
    }
    Ok(())
}

/// Keeps `tip` for a branch that plain git may have made or moved. A read must work in a repository
/// that it cannot write to, so failing is no failure.
pub fn keep_last_tip(repo: &Repo, name: &SessionName, tip: ObjectId) {
    let branch = name.branch();
    let is_at_tip = |name: &str| repo.tip(name).is_ok_and(|found| found == Some(tip));
    if let Some(last) = last_tip_ref(&branch)
        && !is_at_tip(&last)
        && is_at_tip(&branch)
    {
        let _ = refs::overwrite_ref(repo, &last, tip);
    }
}

fn all_deleted(repo: &Repo) -> Result<Vec<DeletedSession>> {
    let mut found = Vec::new();
    for (name, _) in repo.refs_under(LAST_TIPS)? {
        if let Ok(name) = name.replace('%', "/").parse() {
            found.extend(find_deleted(repo, &name)?);
        }
    }
    Ok(found)
}

fn find_deleted(repo: &Repo, name: &SessionName) -> Result<Option<DeletedSession>> {
    let Some(last_tip_ref) = last_tip_ref(&name.branch()) else {
        return Ok(None);
    };
    let (Some(tip), None) = (
        repo.tip(&last_tip_ref)?,
        sessions::locate_session(repo, name)?,
    ) else {
        return Ok(None);
    };

    // Like an archive, the ref is known to hold a session, and is only read.
    let brief = sessions::session_brief(
        repo,
        &SessionRef {
            name: name.clone(),
            tip,
            archived: true,
        },
    )?;
    Ok(Some(DeletedSession {
        name: name.clone(),
        last_tip_ref,
        brief,
    }))
}
