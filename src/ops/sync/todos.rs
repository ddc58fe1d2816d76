//! Todo lists, when they are asked for. As with sessions, the remote's changes come first.

use std::collections::BTreeMap;

use super::remote::Remote;
use super::todo_merge::merge;
use crate::base::error::Result;
use crate::git;
use crate::git::{RefUpdate, Repo, Swap};
use crate::model::session::{AgentName, Commit, ObjectId};

/// The agents that have a list on either side, each with the remote's tip.
pub(super) fn lists(repo: &Repo, remote: &Remote) -> Result<BTreeMap<AgentName, Option<ObjectId>>> {
    let ours = repo
        .refs_under(AgentName::TODO_REFS)?
        .into_iter()
        .map(|(name, _)| (name, None));
    let theirs = repo
        .refs_under(&remote.tracking(AgentName::TODO_REFS))?
        .into_iter()
        .map(|(name, tip)| (name, Some(tip)));
    Ok(ours
        .chain(theirs)
        .filter_map(|(name, tip)| Some((name.parse().ok()?, tip)))
        .collect())
}

/// Makes the local list follow from `theirs`. Returns its tip, and whether it moved.
pub(super) fn settle(
    repo: &Repo,
    agent: &AgentName,
    theirs: Option<ObjectId>,
) -> Result<(Option<ObjectId>, bool)> {
    loop {
        let old = repo.tip(&agent.todo_ref())?;
        let new = theirs
            .map(|theirs| rebased(repo, old, theirs))
            .transpose()?
            .or(old);
        if new == old
            || git::swap_refs(
                repo,
                &[RefUpdate {
                    name: agent.todo_ref(),
                    old,
                    new,
                }],
            )? == Swap::Done
        {
            return Ok((new, new != old));
        }
    }
}

/// Each of our changes stays a commit, so that `todo log` and `todo restore` still have it.
fn rebased(repo: &Repo, ours: Option<ObjectId>, theirs: ObjectId) -> Result<ObjectId> {
    let base = match ours {
        Some(ours) => git::newest_shared(repo, ours, &[theirs])?,
        None => None,
    };
    if let Some(ours) = ours.filter(|_| base == Some(theirs)) {
        return Ok(ours);
    }
    let is_new =
        |commit: &Result<Commit>| !commit.as_ref().is_ok_and(|commit| Some(commit.id) == base);
    let changes = repo
        .first_parents(ours)
        .take_while(is_new)
        .collect::<Result<Vec<_>>>()?;
    let (base_list, their_list, mut tip) = (
        git::todos_at(repo, base)?,
        git::todos_at(repo, Some(theirs))?,
        theirs,
    );
    for change in changes.iter().rev() {
        let list = merge(
            &base_list,
            &git::todos_at(repo, Some(change.id))?,
            &their_list,
        )?;
        tip = git::write_todos(repo, &list, Some(tip), &change.subject())?.unwrap_or(tip);
    }
    Ok(tip)
}
