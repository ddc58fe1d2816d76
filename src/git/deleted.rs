//! Sessions whose branch was deleted with plain git.
//!
//! Git deletes a branch's reflog with the branch. So each session's tip is also kept in a local ref,
//! which `git gc` respects. When we remove a branch ourselves, that ref goes with it.

use std::time::Duration;

use super::ref_list::refs_under;
use super::refs::{LAST_TIPS, last_tip_ref};
use super::{RefUpdate, Repo, SessionRef, StoreError, Swap, binding, reflog, refs, sessions};
use crate::base::error::Result;
use crate::model::session::{Brief, Phase, SessionName};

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

/// A [`StoreError::Deleted`] for each unfinished session whose branch is gone.
pub fn deleted_sessions(repo: &Repo) -> Result<Vec<StoreError>> {
    let mut errors = Vec::new();
    for deleted in all_deleted(repo)? {
        if !deleted.had_finished() {
            let is_current = binding::is_current_session(repo, &deleted.name);
            errors.push(deleted.into_error(is_current));
        }
    }
    Ok(errors)
}

/// Fails if `name` is an unfinished session whose branch is gone.
pub fn check_not_deleted(repo: &Repo, name: &SessionName) -> Result<()> {
    match find_deleted(repo, name)? {
        Some(deleted) if !deleted.had_finished() => {
            let is_current = binding::is_current_session(repo, name);
            Err(deleted.into_error(is_current).into())
        }
        _ => Ok(()),
    }
}

/// Drops the last tips of deleted sessions that had finished at least `age` ago, so that git can collect them.
pub fn forget_deleted_and_finished(repo: &Repo, age: Duration) -> Result<()> {
    let latest = reflog::now(repo).saturating_sub_unsigned(age.as_secs());
    let updates: Vec<_> = all_deleted(repo)?
        .into_iter()
        .filter(DeletedSession::had_finished)
        .filter(|deleted| age.is_zero() || deleted.brief.time <= latest)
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

fn all_deleted(repo: &Repo) -> Result<Vec<DeletedSession>> {
    let mut found = Vec::new();
    for (name, _) in refs_under(repo, LAST_TIPS)? {
        if let Ok(name) = name.replace('%', "/").parse()
            && let Some(deleted) = find_deleted(repo, &name)?
        {
            found.push(deleted);
        }
    }
    Ok(found)
}

fn find_deleted(repo: &Repo, name: &SessionName) -> Result<Option<DeletedSession>> {
    let Some(last_tip_ref) = last_tip_ref(&name.branch()) else {
        return Ok(None);
    };
    let Some(tip) = repo.tip(&last_tip_ref)? else {
        return Ok(None);
    };
    if sessions::locate_session(repo, name)?.is_some() {
        return Ok(None);
    }

    // Like an archive, the ref is known to hold a session, and is only read.
    let session = SessionRef {
        name: name.clone(),
        tip,
        archived: true,
    };
    let brief = sessions::session_brief(repo, &session)?;
    Ok(Some(DeletedSession {
        name: session.name,
        last_tip_ref,
        brief,
    }))
}
