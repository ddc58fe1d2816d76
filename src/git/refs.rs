//! Moving refs by compare-and-swap, so that a killed process leaves no stale lock.
//!
//! One ref that exists is moved under a [`RefLock`]. Where that does not apply (reftable, creating and
//! deleting refs, no hard links) `git update-ref` does the work, and outlives a kill.

use super::local::Durability;
use super::program::Reflog;
use super::ref_lock::{self, RefLock};
use super::{Repo, local, reflog};
use crate::base::error::{Result, Trying};
use crate::model::session::{ObjectId, SessionName};

/// Where each session's tip is also kept, in case its branch is deleted with plain git.
pub(super) const LAST_TIPS: &str = "refs/plans/last/";

/// `None` is a ref that does not exist.
#[derive(Clone, Debug)]
pub struct RefUpdate {
    pub name: String,
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
}

#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Swap {
    Done,
    /// A ref was not at its `old`, and none moved.
    Lost,
}

/// Moves all of the refs, or none. It does not look for worktrees that have one checked out.
/// A session's last tip moves with its branch.
pub fn swap_refs(repo: &Repo, updates: &[RefUpdate]) -> Result<Swap> {
    let _lock = local::lock_writers(repo)?;
    ref_lock::remove_stale_locks(repo);

    let [only] = updates else {
        return swap_by_git(repo, updates, &reflog::entry_for(repo, None)?);
    };
    let reflog = reflog::entry_for(repo, only.new)?;
    match swap_by_link(repo, only, &reflog)? {
        Some(swap) => Ok(swap),
        None => swap_by_git(repo, updates, &reflog),
    }
}

/// The ref that keeps the tip of `branch`, if that is a session's. It has no folders, so that a deleted
/// `a` never stands in the way of a new `a/b`. No name holds a `%`.
pub(super) fn last_tip_ref(branch: &str) -> Option<String> {
    let name = branch.strip_prefix(SessionName::BRANCHES)?;
    Some(format!("{LAST_TIPS}{}", name.replace('/', "%")))
}

/// Keeps `tip` for a branch that plain git may have made or moved. A failure is ignored, since a read
/// must work in a repository that it cannot write to.
pub fn keep_last_tip(repo: &Repo, name: &SessionName, tip: ObjectId) {
    let branch = name.branch();
    let is_at_tip = |name: &str| matches!(repo.tip(name), Ok(Some(found)) if found == tip);

    if let Some(last) = last_tip_ref(&branch)
        && !is_at_tip(&last)
        && is_at_tip(&branch)
        && let Ok(reflog) = reflog::entry_for(repo, Some(tip))
    {
        let _ = overwrite_by_git(repo, &last, tip, &reflog);
    }
}

/// `None` if the move has to be left to git.
fn swap_by_link(repo: &Repo, update: &RefUpdate, reflog: &Reflog) -> Result<Option<Swap>> {
    let name = &update.name;
    let (Some(old), Some(new)) = (update.old, update.new) else {
        return Ok(None);
    };
    if !repo.config()?.has_ref_files() || is_head(repo, name) {
        return Ok(None);
    }
    let Some(identity) = reflog::identity(repo)? else {
        return Ok(None);
    };

    let Some(lock) = RefLock::take(repo, name, new, Durability::Flushed)? else {
        return Ok(None);
    };
    if repo.tip(name)? != Some(old) {
        return Ok(Some(Swap::Lost));
    }

    let line = format!("{old} {new} {identity}\t{}\n", reflog.message);
    reflog::append(repo, name, &line, reflog.creates)?;
    lock.commit().trying(|| format!("move {name}"))?;

    // The branch has moved, so the caller must not hear of a failure.
    if let Some(last) = last_tip_ref(name) {
        let _ = move_last_tip(repo, &last, new, &line, reflog);
    }
    Ok(Some(Swap::Done))
}

/// The ref is only a safety net, so this does not wait for the disk. It does not read the old value
/// either, which mends a ref that a power cut left empty.
fn move_last_tip(
    repo: &Repo,
    name: &str,
    new: ObjectId,
    line: &str,
    reflog: &Reflog,
) -> Result<()> {
    let Some(lock) = RefLock::take(repo, name, new, Durability::Unflushed)? else {
        return overwrite_by_git(repo, name, new, reflog);
    };
    reflog::append(repo, name, line, reflog.creates)?;
    lock.commit().trying(|| format!("move {name}"))
}

/// Whether `name` is checked out here, so that a move belongs in the reflog of `HEAD` too.
fn is_head(repo: &Repo, name: &str) -> bool {
    repo.target_of("HEAD").is_ok_and(|branch| branch == name)
}

fn swap_by_git(repo: &Repo, updates: &[RefUpdate], reflog: &Reflog) -> Result<Swap> {
    let lines: String = updates.iter().map(transaction_lines).collect();
    let Err(error) = repo.git().update_refs(&lines, reflog) else {
        return Ok(Swap::Done);
    };

    for update in updates {
        if repo.tip(&update.name)? != update.old {
            return Ok(Swap::Lost);
        }
    }
    Err(error.into())
}

/// What tells `git update-ref --stdin` to make `update`.
fn transaction_lines(update: &RefUpdate) -> String {
    let name = &update.name;
    let mut lines = match (update.old, update.new) {
        (Some(old), Some(new)) => format!("update {name} {new} {old}\n"),
        (None, Some(new)) => format!("create {name} {new}\n"),
        (Some(old), None) => format!("delete {name} {old}\n"),
        (None, None) => return String::new(),
    };

    if let Some(last) = last_tip_ref(name) {
        lines += &match update.new {
            Some(new) => format!("update {last} {new}\n"),
            None => format!("delete {last}\n"),
        };
    }
    lines
}

fn overwrite_by_git(repo: &Repo, name: &str, new: ObjectId, reflog: &Reflog) -> Result<()> {
    let line = format!("update {name} {new}\n");
    Ok(repo.git().update_refs(&line, reflog)?)
}
