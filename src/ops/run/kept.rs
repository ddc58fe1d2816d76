//! A step's work that is not on the branch: one commit, under a ref that is never pushed.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::git::{self, RefUpdate, Repo};
use crate::model::plan::{PlanId, Step, StepId};
use crate::model::session::ObjectId;

const REFS: &str = "refs/plans/kept";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Kept {
    pub reference: String,
}

impl Kept {
    pub fn of(plan: &PlanId, step: StepId) -> Self {
        Self {
            reference: format!("{REFS}/{plan}/{step}"),
        }
    }

    /// The steps of `plan` that have kept work.
    pub fn steps_of(repo: &Repo, plan: &PlanId) -> Result<Vec<StepId>> {
        let refs = git::refs_under(repo, &format!("{REFS}/{plan}/"))?;
        let steps = refs.iter().filter_map(|(step, _)| step.parse().ok());
        Ok(steps.collect())
    }

    pub fn commit(&self, repo: &Repo) -> Result<Option<ObjectId>> {
        repo.tip(&self.reference)
    }

    /// The ref, if it exists.
    pub fn place(&self, repo: &Repo) -> Option<String> {
        let commit = self.commit(repo).ok()?;
        commit.map(|_| self.reference.clone())
    }

    pub fn save(&self, repo: &Repo, commit: ObjectId) -> Result<()> {
        self.replace(repo, Some(commit))
    }

    /// Saves work that needs no agent any more, for as long as the step asks for the same.
    pub fn save_finished(&self, repo: &Repo, commit: ObjectId, step: &Step) -> Result<()> {
        self.save(repo, commit)?;
        let mark = finished_mark(commit, step);
        git::write_private_file(repo, &self.mark_file(repo), mark.as_bytes())
    }

    pub fn is_finished(&self, repo: &Repo, commit: ObjectId, step: &Step) -> bool {
        let mark = fs::read_to_string(self.mark_file(repo));
        mark.is_ok_and(|mark| mark == finished_mark(commit, step))
    }

    pub fn remove(&self, repo: &Repo) -> Result<()> {
        let _ = fs::remove_file(self.mark_file(repo));
        self.replace(repo, None)
    }

    fn replace(&self, repo: &Repo, new: Option<ObjectId>) -> Result<()> {
        let _lock = git::lock_writers(repo)?;
        let update = RefUpdate {
            name: self.reference.clone(),
            old: self.commit(repo)?,
            new,
        };

        if update.old != update.new {
            // Only writers that hold the lock move this ref.
            let _ = git::swap_refs(repo, &[update])?;
        }
        Ok(())
    }

    fn mark_file(&self, repo: &Repo) -> PathBuf {
        let name = self.reference.replace('/', "%");
        repo.shared_dir().join("finished").join(name)
    }
}

fn finished_mark(commit: ObjectId, step: &Step) -> String {
    format!("{commit} {}", step.work_digest())
}
