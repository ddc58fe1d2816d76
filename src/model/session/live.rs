//! Replay of the events about one plan, from its first revision until it closes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Commit, Event, Fault, ObjectId, PlanFile, Revision, Target, Touched};
use crate::base::text::{Digest, Digester, Problem};
use crate::model::plan::{StepId, dependency_order};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Live {
    /// The revision that the branch's tip holds.
    pub head: Revision,
    pub touched: Touched,
    revisions: u32,
    /// The revisions that anyone at all has approved, which alone can have been worked on.
    signed: BTreeMap<Digest, SignedRevision>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct SignedRevision {
    number: u32,
    commit: ObjectId,
    /// For each step, a digest of its work and of all that it depends on. Files are left out.
    step_digests: BTreeMap<StepId, Digest>,
}

impl Live {
    pub(super) fn new(first: Revision, touched: Touched) -> Self {
        Self {
            head: first,
            touched,
            revisions: 1,
            signed: BTreeMap::new(),
        }
    }

    /// What identifies `step` of an approved revision, together with everything that it depends on.
    pub(super) fn step_digest(&self, revision: Digest, step: StepId) -> Option<Digest> {
        self.signed.get(&revision)?.step_digests.get(&step).copied()
    }

    /// Makes a revision of `file`, which a plain commit wrote, if it differs from the latest one.
    pub(super) fn take_edit(&mut self, commit: &Commit, file: &PlanFile) -> bool {
        let id = self.head.target.id.clone();
        let Some((digest, plan)) = file.read(&id) else {
            return false;
        };
        if digest == self.head.target.digest {
            return false;
        }

        let title = plan.as_ref().map_or(&self.head.title, |plan| plan.title());
        self.revisions += 1;
        self.head = Revision {
            target: Target { id, digest },
            number: self.revisions,
            commit: commit.id,
            title: title.clone(),
            plan,
        };
        true
    }

    /// Applies `event`, which is about `target`. Returns whether it closes the plan.
    pub(super) fn apply(
        &mut self,
        commit: &Commit,
        event: &Event,
        target: &Target,
        file: &PlanFile,
    ) -> Result<bool, Fault> {
        if target.id != self.head.target.id {
            return Err(Fault::OtherPlan {
                named: target.id.clone(),
                live: self.head.target.id.clone(),
            });
        }
        let names_head = target.digest == self.head.target.digest;

        match event {
            Event::Submit { touched, .. } => {
                self.revise(commit, target, file)?;
                self.touched = touched.clone();
            }
            Event::Amend { .. } => self.revise(commit, target, file)?,
            Event::Approve { .. } | Event::Reject { .. } | Event::RequestChanges { .. }
                if !names_head =>
            {
                return Err(Fault::OtherDigest(target.digest));
            }
            Event::Approve { .. } => self.sign_head()?,
            Event::Reject { restores, .. } => {
                let Some(digest) = *restores else {
                    return Ok(true);
                };
                let signed = self.signed(event, digest)?;
                let restored = Target {
                    digest,
                    ..target.clone()
                };
                self.head = file.revision(restored, signed.number, signed.commit)?;
            }
            Event::Cancel { .. } if names_head => return Ok(true),
            Event::Cancel { .. } | Event::Complete { .. } => {
                self.signed(event, target.digest)?;
                return Ok(true);
            }
            Event::Step { step, .. }
            | Event::Reopen { step, .. }
            | Event::Claim { step, .. }
            | Event::Release { step, .. } => {
                let signed = self.signed(event, target.digest)?;
                if !signed.step_digests.contains_key(step) {
                    return Err(Fault::UnknownStep(*step));
                }
            }
            Event::RequestChanges { .. }
            | Event::Start { .. }
            | Event::Enter { .. }
            | Event::Comment(_)
            | Event::Note { .. }
            | Event::Compact { .. } => {}
        }
        Ok(false)
    }

    fn revise(&mut self, commit: &Commit, target: &Target, file: &PlanFile) -> Result<(), Fault> {
        self.revisions += 1;
        self.head = file.revision(target.clone(), self.revisions, commit.id)?;
        Ok(())
    }

    /// The approved revision that `event` needs.
    fn signed(&self, event: &Event, digest: Digest) -> Result<&SignedRevision, Fault> {
        if self.signed.is_empty() {
            return Err(event.out_of_order("before any approval"));
        }
        self.signed.get(&digest).ok_or(Fault::OtherDigest(digest))
    }

    fn sign_head(&mut self) -> Result<(), Fault> {
        let invalid = |problem: Problem| Fault::InvalidPlan(Box::new(problem));
        let plan = self.head.plan.clone().map_err(invalid)?;

        let mut step_digests: BTreeMap<StepId, Digest> = BTreeMap::new();
        for step in dependency_order(plan.steps()).map_err(invalid)? {
            let mut digester = Digester::default();
            digester.update(step.work_digest().as_bytes());
            for needed in step.depends_on.iter().filter_map(|id| step_digests.get(id)) {
                digester.update(needed.as_bytes());
            }
            step_digests.insert(step.id, digester.finish());
        }

        let signed = SignedRevision {
            number: self.head.number,
            commit: self.head.commit,
            step_digests,
        };
        self.signed.insert(self.head.target.digest, signed);
        Ok(())
    }
}
