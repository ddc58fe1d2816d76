//! Todo lists, when they are asked for. As with sessions, the remote's changes come first.

use std::collections::BTreeMap;

use super::remote::Remote;
use super::todo_merge::merge;
use crate::base::error::Result;
use crate::git::{self, RefUpdate, Repo, Swap};
use crate::model::session::{AgentName, Commit, ObjectId};

/// A local list that follows from the remote's.
pub(super) struct SettledList {
    pub tip: Option<ObjectId>,
    pub has_moved: bool,
}

/// The agents that have a list on either side, each with the remote's tip.
pub(super) fn lists(repo: &Repo, remote: &Remote) -> Result<BTreeMap<AgentName, Option<ObjectId>>> {
    let mut lists = BTreeMap::new();

    for (name, _) in git::refs_under(repo, AgentName::TODO_REFS)? {
        if let Ok(agent) = name.parse() {
            lists.insert(agent, None);
        }
    }
    for (name, tip) in git::refs_under(repo, &remote.tracking(AgentName::TODO_REFS))? {
        if let Ok(agent) = name.parse() {
            lists.insert(agent, Some(tip));
        }
    }
    Ok(lists)
}

/// Makes the local list follow from `theirs`, starting again if its agent writes meanwhile.
pub(super) fn settle(
    repo: &Repo,
    agent: &AgentName,
    theirs: Option<ObjectId>,
) -> Result<SettledList> {
    loop {
        let name = agent.todo_ref();
        let old = repo.tip(&name)?;
        let new = match (old, theirs) {
            (Some(ours), Some(theirs)) => Some(rebase(repo, ours, theirs)?),
            _ => old.or(theirs),
        };

        let has_moved = new != old;
        if !has_moved || git::swap_refs(repo, &[RefUpdate { name, old, new }])? == Swap::Done {
            return Ok(SettledList {
                tip: new,
                has_moved,
            });
        }
    }
}

/// Each of our changes stays a commit, so that `todo log` and `todo restore` still have it.
fn rebase(repo: &Repo, ours: ObjectId, theirs: ObjectId) -> Result<ObjectId> {
    let base = git::newest_shared(repo, ours, &[theirs])?;
    if base == Some(theirs) {
        return Ok(ours);
    }

    let base_list = git::todos_at(repo, base)?;
    let their_list = git::todos_at(repo, Some(theirs))?;

    let mut tip = theirs;
    for change in changes_since(repo, base, ours)? {
        let our_list = git::todos_at(repo, Some(change.id))?;
        let merged = merge(&base_list, &our_list, &their_list)?;

        if let Some(written) = git::write_todos(repo, &merged, Some(tip), &change.subject())? {
            tip = written;
        }
    }
    Ok(tip)
}

/// The commits after `base` up to `tip`, oldest first.
fn changes_since(repo: &Repo, base: Option<ObjectId>, tip: ObjectId) -> Result<Vec<Commit>> {
    let mut changes = Vec::new();
    for commit in repo.first_parents(Some(tip)) {
        let commit = commit?;
        if Some(commit.id) == base {
            break;
        }
        changes.push(commit);
    }

    changes.reverse();
    Ok(changes)
}
