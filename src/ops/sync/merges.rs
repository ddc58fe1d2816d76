//! Taking apart the merges that a plain `git pull` makes, which hide events behind a second parent.

use std::collections::HashSet;

use crate::base::error::Result;
use crate::git::{self, Repo};
use crate::model::session::{Commit, ObjectId, message};

#[derive(Default)]
pub(super) struct Strands {
    /// Tips that hide nothing, with what was pulled before what it was pulled into.
    pub tips: Vec<ObjectId>,
    /// Whether the strands leave something out: a conflict's resolution, or a commit after a merge.
    pub incomplete: bool,
}

impl Strands {
    pub fn of(repo: &Repo, tip: ObjectId) -> Result<Self> {
        let mut strands = Self::default();
        let mut waiting = vec![tip];
        let mut seen = HashSet::new();

        while let Some(tip) = waiting.pop() {
            if !seen.insert(tip) {
                continue;
            }
            let Some(merge) = newest_hiding_merge(repo, tip)? else {
                strands.tips.push(tip);
                continue;
            };

            strands.incomplete |= merge.id != tip || has_changes_of_its_own(repo, &merge)?;
            waiting.extend(merge.parents);
        }
        Ok(strands)
    }
}

/// The newest merge up to `tip` that hides events.
fn newest_hiding_merge(repo: &Repo, tip: ObjectId) -> Result<Option<Commit>> {
    let commits = git::session_chain(repo, tip, None)?.commits;
    let start = commits.first().map_or(tip, |start| start.id);

    for commit in commits.into_iter().rev() {
        if git::hidden_event(repo, &commit, start)?.is_some() {
            return Ok(Some(commit));
        }
    }
    Ok(None)
}

/// Whether `merge` is an event itself, or has files that none of its parents has.
fn has_changes_of_its_own(repo: &Repo, merge: &Commit) -> Result<bool> {
    if message::is_event(&merge.message) {
        return Ok(true);
    }

    for &parent in &merge.parents {
        if repo.commit(parent)?.tree == merge.tree {
            return Ok(false);
        }
    }
    Ok(true)
}
