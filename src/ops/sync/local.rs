//! Moving this clone's refs to where a round has settled them.

use std::collections::HashMap;

use super::place::SessionPlace;
use super::report::{Exchange, Kept};
use crate::base::error::Result;
use crate::git::program::Git;
use crate::git::{self, RefUpdate, Repo, StoreError, Swap};
use crate::model::session::{ObjectId, SessionName};

/// Flushing a thousand new refs takes several times as long as fetching them.
const MOST_FLUSHED: usize = 100;

/// What takes `session` from one place to another.
pub(super) fn updates(
    session: &SessionName,
    from: Option<SessionPlace>,
    to: SessionPlace,
) -> Vec<RefUpdate> {
    let arrive = |old| RefUpdate {
        name: to.ref_name(session),
        old,
        new: Some(to.tip),
    };

    match from {
        None => vec![arrive(None)],
        Some(from) if from == to => Vec::new(),
        Some(from) if from.archived == to.archived => vec![arrive(Some(from.tip))],
        Some(from) => {
            let leave = RefUpdate {
                name: from.ref_name(session),
                old: Some(from.tip),
                new: None,
            };
            vec![arrive(None), leave]
        }
    }
}

/// Applies each group whole or not at all, and nearly always all of them in one transaction.
pub(super) fn apply(repo: &Repo, groups: &[Vec<RefUpdate>]) -> Result<Vec<Result<Swap>>> {
    let checked_out = git::checked_out_branches(repo)?;
    let mut in_no_worktree: Vec<_> = groups
        .iter()
        .filter(|group| worktree_of(group, &checked_out).is_none())
        .collect();

    let arrivals: Vec<_> = in_no_worktree
        .iter()
        .filter_map(|group| arrival(group))
        .collect();
    let have_arrived = arrivals.len() > MOST_FLUSHED && repo.git().create_refs(&arrivals).is_ok();
    let has_arrived = |group: &[RefUpdate]| have_arrived && arrival(group).is_some();
    in_no_worktree.retain(|group| !has_arrived(group));

    let rest: Vec<_> = in_no_worktree.into_iter().flatten().cloned().collect();
    let have_moved = rest.is_empty() || matches!(git::swap_refs(repo, &rest), Ok(Swap::Done));

    // If that transaction failed, each group is tried alone, so that it fails alone.
    let mut outcomes = Vec::new();
    for group in groups {
        let outcome = match worktree_of(group, &checked_out) {
            Some(worktree) => move_with_worktree(repo, group, worktree),
            None if have_moved || group.is_empty() || has_arrived(group) => Ok(Swap::Done),
            None => git::swap_refs(repo, group),
        };
        outcomes.push(outcome);
    }
    Ok(outcomes)
}

/// The worktree that has one of `group`'s refs checked out.
fn worktree_of<'a>(group: &[RefUpdate], checked_out: &'a HashMap<String, Git>) -> Option<&'a Git> {
    group
        .iter()
        .find_map(|update| checked_out.get(&update.name))
}

/// The ref and tip of a session that is new here, and so is wholly on the remote.
fn arrival(group: &[RefUpdate]) -> Option<(&str, ObjectId)> {
    match group {
        [update] if update.old.is_none() => Some((&update.name, update.new?)),
        _ => None,
    }
}

fn move_with_worktree(repo: &Repo, group: &[RefUpdate], worktree: &Git) -> Result<Swap> {
    let refusal = |cause| StoreError::CheckedOut {
        worktree: worktree.work_tree.clone().unwrap_or_default(),
        cause,
    };
    let changes_name = || refusal("it goes into the archive, or comes out of it".to_owned());

    let [update] = group else {
        return Err(changes_name().into());
    };
    let (old, new) = update.old.zip(update.new).ok_or_else(changes_name)?;

    let has_same_files = repo.commit(old)?.tree == repo.commit(new)?.tree;
    if has_same_files || git::session_chain(repo, new, Some(old))?.resumed {
        return git::move_branch(repo, update.clone());
    }

    let _lock = git::lock_writers(repo)?;
    if repo.tip(&update.name)? != update.old {
        return Ok(Swap::Lost);
    }

    let reset = worktree.reset_keeping_changes(new);
    reset.map_err(|error| refusal(error.to_string()))?;
    Ok(Swap::Done)
}

/// Gives a name to all that the session is about to leave behind at `old`. Safe to repeat.
pub(super) fn keep(repo: &Repo, exchange: &Exchange, old: ObjectId) -> Result<()> {
    if let Some(branch) = &exchange.merge_kept_on {
        // Its name has the commit's id in it, so one that exists was made by an earlier sync.
        let _ = create_ref(repo, format!("refs/heads/{branch}"), old)?;
    }

    for kept in &exchange.kept {
        create_fork(repo, kept)?;
        if kept.followed {
            // Left behind, agents would be under somebody else's plan, and perhaps out of plan mode.
            git::replace_session(repo, &exchange.session, &kept.fork)?;
        }
    }
    Ok(())
}

fn create_fork(repo: &Repo, kept: &Kept) -> Result<()> {
    let is_kept = match git::locate_session(repo, &kept.fork)? {
        Some(fork) => git::session_chain(repo, fork.tip, Some(kept.tip))?.resumed,
        None => create_ref(repo, kept.fork.branch(), kept.tip)? == Swap::Done,
    };

    if !is_kept {
        return Err(StoreError::NameTaken(kept.fork.clone()).into());
    }
    Ok(())
}

fn create_ref(repo: &Repo, name: String, tip: ObjectId) -> Result<Swap> {
    let update = RefUpdate {
        name,
        old: None,
        new: Some(tip),
    };
    git::swap_refs(repo, &[update])
}
