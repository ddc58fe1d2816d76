//! Authority: which revision, if any, enough trusted people have signed, and the progress under it.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::amendment::{self, AmendmentReason};
use super::approval::{Count, counted};
use super::{
    AgentName, Approval, Commit, Event, Live, ObjectId, PlanRef, Revision, Role, StepEvidence,
    Target, Verdict,
};
use crate::base::text::Digest;
use crate::model::plan::{Step, StepId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RejectedAmendment {
    pub amendment: PlanRef,
    pub by: String,
    pub commit: ObjectId,
    /// Why it was rejected.
    pub message: String,
    /// The number of the revision that stays in force.
    pub holds: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Authority {
    /// The revision that may be carried out, and its approvals.
    pub(super) in_force: Option<(Revision, Vec<Approval>)>,
    /// The approvals of the latest revision, while it is not in force.
    pub(super) approvals: Vec<Approval>,
    pub(super) changes_requested: bool,
    /// Why the open amendment was proposed: one for each change that it has gathered.
    pub(super) amendment_reasons: Vec<AmendmentReason>,
    /// The amendment that was turned down, until the next revision.
    pub(super) rejected_amendment: Option<RejectedAmendment>,
    /// The revision that came into force by the policy at its merge, and not by today's.
    pub(super) shipped: Option<Digest>,
    pub(super) continuation: bool,
    pub(super) claims: BTreeMap<StepId, AgentName>,
    /// Each with the digest of the step that it was recorded for.
    evidence: BTreeMap<StepId, (Digest, StepEvidence)>,
    /// The steps that were reopened. `done: before import` no longer holds for them.
    reopened: BTreeSet<StepId>,
}

impl Authority {
    /// The file has changed, so what was said of the last revision no longer applies.
    pub(super) fn revised(&mut self) {
        self.approvals.clear();
        self.changes_requested = false;
        self.rejected_amendment = None;
    }

    /// Follows an event that replay has accepted and that left `live` live.
    pub(super) fn observe(&mut self, commit: &Commit, event: &Event, live: &Live) {
        match event {
            Event::Submit { .. } => {
                self.withdraw();
                self.revised();
            }
            Event::Amend { reason, step, .. } => {
                self.revised();
                let reason = AmendmentReason {
                    step: *step,
                    by: commit.speaker(),
                    text: reason.clone(),
                };
                self.gather(reason, live);
            }
            Event::Reject { .. } => {
                self.revised();
                self.amendment_reasons.clear();
            }
            Event::RequestChanges { .. } => {
                if self.head_is_in_force(live) {
                    self.withdraw();
                }
                self.approvals.clear();
                self.changes_requested = true;
            }
            Event::Step {
                plan,
                step,
                evidence,
            } => {
                if let Some(digest) = live.step_digest(plan.digest, *step) {
                    let done = StepEvidence::recorded(commit, evidence);
                    self.evidence.insert(*step, (digest, done));
                }
                self.claims.remove(step);
                self.continuation = false;
            }
            Event::Reopen { step, .. } => {
                self.evidence.remove(step);
                self.reopened.insert(*step);
            }
            Event::Claim { step, agent, .. } => {
                self.claims.insert(*step, agent.clone());
            }
            Event::Release { step, .. } => {
                self.claims.remove(step);
            }
            Event::Note { role, .. } => self.continuation &= *role != Role::User,
            Event::Start { .. }
            | Event::Enter { .. }
            | Event::Approve { .. }
            | Event::Comment(_)
            | Event::Cancel { .. }
            | Event::Complete { .. }
            | Event::Compact { .. } => {}
        }
    }

    fn gather(&mut self, reason: AmendmentReason, live: &Live) {
        if self.head_is_in_force(live) {
            self.amendment_reasons.clear();
        } else if !reason.text.is_empty() && self.amendment_reasons.last() != Some(&reason) {
            self.amendment_reasons.push(reason);
        }
    }

    /// Counts an approval of the latest revision, and puts that in force if it completes the quorum.
    pub(super) fn approve(&mut self, commit: &Commit, event: &Event, count: Count, live: &Live) {
        let approvals = match &mut self.in_force {
            Some((revision, approvals)) if revision.target == live.head.target => approvals,
            _ => &mut self.approvals,
        };
        approvals.push(approval(commit, event, count.verdict, approvals));

        if counted(&self.approvals) >= count.needed.max(1) {
            self.put_head_in_force(live);
        }
    }

    fn put_head_in_force(&mut self, live: &Live) {
        let digest_of = |step| live.step_digest(live.head.target.digest, step);
        self.evidence
            .retain(|&step, (recorded, _)| digest_of(step) == Some(*recorded));
        self.claims.retain(|&step, _| digest_of(step).is_some());

        if let Some((before, _)) = &self.in_force
            && let (Ok(old), Ok(new)) = (&before.plan, &live.head.plan)
        {
            let narrowed = amendment::narrowed_steps(old, new);
            self.evidence.retain(|step, _| !narrowed.contains(step));
        }
        self.amendment_reasons.clear();

        let approvals = std::mem::take(&mut self.approvals);
        self.in_force = Some((live.head.clone(), approvals));
        self.continuation = true;
        self.changes_requested = false;
    }

    pub(super) fn head_is_in_force(&self, live: &Live) -> bool {
        self.is_in_force(&live.head.target)
    }

    pub(super) fn is_in_force(&self, target: &Target) -> bool {
        self.in_force
            .as_ref()
            .is_some_and(|(revision, _)| revision.target == *target)
    }

    /// What shows `step` of `revision` to be done. A step with a command is done only if that ran.
    pub(super) fn evidence_for(
        &self,
        live: &Live,
        revision: &Revision,
        step: &Step,
    ) -> Option<StepEvidence> {
        if let Some((recorded_for, evidence)) = self.evidence.get(&step.id)
            && live.step_digest(revision.target.digest, step.id) == Some(*recorded_for)
            && evidence.output.is_some() == step.verify.is_some()
        {
            return Some(evidence.clone());
        }

        let was_done_before = step.imported && !self.reopened.contains(&step.id);
        was_done_before.then(StepEvidence::before_import)
    }

    fn withdraw(&mut self) {
        self.in_force = None;
        self.amendment_reasons.clear();
        self.continuation = false;
        self.rejected_amendment = None;
    }
}

/// `event` as an approval that follows the `earlier` ones of its revision.
fn approval(commit: &Commit, event: &Event, verdict: Verdict, earlier: &[Approval]) -> Approval {
    let is_counted = |name: &str| earlier.iter().any(|one| one.counted && one.by == name);
    let (by, reason) = match verdict {
        Verdict::Trusted(name) if is_counted(&name) => {
            let reason = "this person's approval is already counted";
            (name, Some(reason.to_owned()))
        }
        Verdict::Trusted(name) => (name, None),
        Verdict::Untrusted(reason) => (commit.author.clone(), Some(reason)),
    };

    let mut approval = Approval {
        by,
        commit: commit.id,
        counted: reason.is_none(),
        reason,
        message: event.text().to_owned(),
        runs: Vec::new(),
    };
    if let Event::Approve { runs, .. } = event {
        approval.runs.clone_from(runs);
    }
    approval
}
