//! Taking apart the merges that a plain `git pull` makes, which hide events behind a second parent.

use std::collections::HashSet;

use crate::base::error::Result;
use crate::git;
use crate::git::Repo;
use crate::model::session::{ObjectId, message};

#[derive(Default)]
pub(super) struct Strands {
    /// Tips that hide nothing, with what was pulled before what it was pulled into.
    pub tips: Vec<ObjectId>,
    /// Whether the strands leave something out: a conflict's resolution, or a commit after a merge.
    pub incomplete: bool,
}

impl Strands {
    pub fn of(repo: &Repo, tip: ObjectId) -> Result<Self> {
        let (mut strands, mut waiting, mut seen) = (Self::default(), vec![tip], HashSet::new());
        while let Some(tip) = waiting.pop() {
            if seen.insert(tip) {
                waiting.extend(strands.split(repo, tip)?);
            }
        }
        Ok(strands)
    }

    /// The parents of the newest merge up to `tip` that hides events. Without one, `tip` is a strand.
    fn split(&mut self, repo: &Repo, tip: ObjectId) -> Result<Vec<ObjectId>> {
        let commits = git::session_chain(repo, tip, None)?.commits;
        let start = commits.first().map_or(tip, |start| start.id);
        for merge in commits.iter().rev() {
            if git::hidden_event(repo, merge, start)?.is_some() {
                let trees = merge
                    .parents
                    .iter()
                    .map(|&parent| Ok(repo.commit(parent)?.tree));
                let has_own_files = !trees.collect::<Result<Vec<_>>>()?.contains(&merge.tree);
                self.incomplete |=
                    has_own_files || merge.id != tip || message::is_event(&merge.message);
                return Ok(merge.parents.clone());
            }
        }
        self.tips.push(tip);
        Ok(Vec::new())
    }
}
