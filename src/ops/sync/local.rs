//! Moving this clone's refs to where a round has settled them.

use std::collections::HashMap;

use super::{Exchange, SessionPlace};
use crate::base::error::Result;
use crate::git;
use crate::git::program::Git;
use crate::git::{RefUpdate, Repo, StoreError, Swap};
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
        Some(from) if from == to => Vec::new(),
        Some(from) if from.archived != to.archived => {
            vec![
                arrive(None),
                RefUpdate {
                    name: from.ref_name(session),
                    old: Some(from.tip),
                    new: None,
                },
            ]
        }
        from => vec![arrive(from.map(|from| from.tip))],
    }
}

/// Applies each group whole or not at all, and nearly always all of them in one transaction.
pub(super) fn apply(repo: &Repo, groups: &[Vec<RefUpdate>]) -> Result<Vec<Result<Swap>>> {
    let in_use = git::checked_out_branches(repo)?;
    let is_plain = |group: &[RefUpdate]| {
        group
            .iter()
            .all(|update| !in_use.contains_key(&update.name))
    };
    let arrivals: Vec<_> = groups
        .iter()
        .filter(|group| is_plain(group))
        .filter_map(|group| arrival(group))
        .collect();
    let have_arrived = arrivals.len() > MOST_FLUSHED && repo.git().create_refs(&arrivals).is_ok();
    let is_due =
        |group: &[RefUpdate]| !(group.is_empty() || (have_arrived && arrival(group).is_some()));
    let rest: Vec<_> = groups
        .iter()
        .filter(|group| is_plain(group) && is_due(group))
        .flatten()
        .cloned()
        .collect();
    let together =
        rest.is_empty() || git::swap_refs(repo, &rest).is_ok_and(|swap| swap == Swap::Done);
    let outcome = |group: &Vec<RefUpdate>| match is_plain(group) {
        false => move_with_worktree(repo, group, &in_use),
        true if together || !is_due(group) => Ok(Swap::Done),
        true => git::swap_refs(repo, group),
    };
    Ok(groups.iter().map(outcome).collect())
}

/// The ref and tip of a session that is new here, and so is wholly on the remote.
fn arrival(group: &[RefUpdate]) -> Option<(&str, ObjectId)> {
    let [
        RefUpdate {
            name,
            old: None,
            new: Some(tip),
        },
    ] = group
    else {
        return None;
    };
    Some((name, *tip))
}

fn move_with_worktree(
    repo: &Repo,
    group: &[RefUpdate],
    in_use: &HashMap<String, Git>,
) -> Result<Swap> {
    let Some(git) = group.iter().find_map(|update| in_use.get(&update.name)) else {
        return git::swap_refs(repo, group);
    };
    let refusal = |cause| StoreError::CheckedOut {
        worktree: git.work_tree.clone().unwrap_or_default(),
        cause,
    };
    let [
        update @ RefUpdate {
            old: Some(old),
            new: Some(new),
            ..
        },
    ] = group
    else {
        return Err(refusal("it goes into the archive, or comes out of it".to_owned()).into());
    };
    if repo.commit(*old)?.tree == repo.commit(*new)?.tree
        || git::session_chain(repo, *new, Some(*old))?.resumed
    {
        return git::move_branch(repo, update.clone());
    }
    let _lock = git::lock_writers(repo)?;
    if repo.tip(&update.name)? != update.old {
        return Ok(Swap::Lost);
    }
    git.reset_keeping_changes(*new)
        .map_err(|error| refusal(error.to_string()))?;
    Ok(Swap::Done)
}

/// Gives a name to all that the session is about to leave behind at `old`. Safe to repeat.
pub(super) fn keep(repo: &Repo, exchange: &Exchange, old: ObjectId) -> Result<()> {
    let create = |name, tip| {
        git::swap_refs(
            repo,
            &[RefUpdate {
                name,
                old: None,
                new: Some(tip),
            }],
        )
    };
    if let Some(branch) = &exchange.merge_kept_on {
        let _there_either_way = create(format!("refs/heads/{branch}"), old)?;
    }
    for kept in &exchange.kept {
        match git::locate_session(repo, &kept.fork)? {
            None if create(kept.fork.branch(), kept.tip)? == Swap::Done => {}
            Some(fork) if git::session_chain(repo, fork.tip, Some(kept.tip))?.resumed => {}
            _ => return Err(StoreError::NameTaken(kept.fork.clone()).into()),
        }
        if kept.followed {
            switch_worktrees(repo, &exchange.session, &kept.fork)?;
        }
    }
    Ok(())
}

/// Or else their agents would find themselves under somebody else's plan, and perhaps out of plan mode.
fn switch_worktrees(repo: &Repo, from: &SessionName, to: &SessionName) -> Result<()> {
    for worktree in git::worktrees(repo)? {
        if git::current_session_name(&worktree).is_ok_and(|current| current.as_ref() == Some(from))
        {
            git::set_current_session(&worktree, Some(to))?;
        }
    }
    Ok(())
}
