//! Authority: which revision, if any, enough trusted people have signed, and the progress under it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AgentName, Commit, Event, Live, ObjectId, RejectedAmendment, Revision, Role, StepEvidence,
    Target,
};
use crate::base::text::Digest;
use crate::model::plan::{Step, StepId};

/// How many people must sign.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quorum {
    pub needed: usize,
    /// Why nobody's signature can count at present, if that is so.
    pub obstacle: Option<String>,
}

/// What checking an approval's signature found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The person that it counts for.
    Trusted(String),
    /// Why it counts for nobody.
    Untrusted(String),
}

/// How an approval counted under a policy of the past.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vote {
    pub by: String,
    /// That policy's quorum.
    pub needed: usize,
}

/// What an approval is worth today, and what it was worth before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Judgement {
    pub today: Verdict,
    /// Under the policy at its merge, if the trusted branch has all of the revision.
    pub at_merge: Option<Vote>,
    /// Under any earlier policy. Nothing proves when it was signed, so this puts nothing in force.
    pub earlier: Option<Vote>,
}

impl From<Verdict> for Judgement {
    fn from(today: Verdict) -> Self {
        Self {
            today,
            at_merge: None,
            earlier: None,
        }
    }
}

/// An approval's verdict, and the quorum that it is held to.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Count {
    pub verdict: Verdict,
    pub needed: usize,
}

impl Count {
    /// This count, or `vote` where that is worth more.
    pub fn or(&self, vote: Option<Vote>) -> Self {
        match (&self.verdict, vote) {
            (_, None) => self.clone(),
            (Verdict::Trusted(_), Some(vote)) => Self {
                verdict: self.verdict.clone(),
                needed: self.needed.min(vote.needed),
            },
            (Verdict::Untrusted(_), Some(Vote { by, needed })) => Self {
                verdict: Verdict::Trusted(by),
                needed,
            },
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Approval {
    pub by: String,
    pub commit: ObjectId,
    pub counted: bool,
    /// Why it does not count.
    pub reason: Option<String>,
    pub message: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Authority {
    /// The revision that may be carried out, and its approvals.
    pub(super) in_force: Option<(Revision, Vec<Approval>)>,
    /// The approvals of the latest revision, while it is not in force.
    pub(super) approvals: Vec<Approval>,
    pub(super) changes_requested: bool,
    /// The amendment that was turned down, until the next revision.
    pub(super) rejected_amendment: Option<RejectedAmendment>,
    /// The revision that came into force by the policy at its merge, and not by today's.
    pub(super) shipped: Option<Digest>,
    pub(super) continuation: bool,
    pub(super) claims: BTreeMap<StepId, AgentName>,
    /// Each with the print of the step that it was recorded for.
    evidence: BTreeMap<StepId, (Digest, StepEvidence)>,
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
            Event::Amend { .. } | Event::Reject { .. } => self.revised(),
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
                let done = StepEvidence::recorded(commit, evidence);
                self.evidence.extend(
                    live.print(plan.digest, *step)
                        .map(|print| (*step, (print, done))),
                );
                self.claims.remove(step);
                self.continuation = false;
            }
            Event::Claim { step, agent, .. } => drop(self.claims.insert(*step, agent.clone())),
            Event::Release { step, .. } => drop(self.claims.remove(step)),
            Event::Note {
                role: Role::User, ..
            } => self.continuation = false,
            Event::Start { .. }
            | Event::Enter { .. }
            | Event::Approve { .. }
            | Event::Comment(_)
            | Event::Cancel { .. }
            | Event::Complete { .. }
            | Event::Note { .. }
            | Event::Compact { .. } => {}
        }
    }

    /// Counts an approval of the latest revision, and puts that in force if it completes the quorum.
    pub(super) fn approve(&mut self, commit: &Commit, message: &str, count: Count, live: &Live) {
        let head = &live.head;
        let in_force = self
            .in_force
            .as_mut()
            .filter(|(revision, _)| revision.target == head.target);
        let approvals = in_force.map_or(&mut self.approvals, |(_, approvals)| approvals);
        let (by, reason) = match count.verdict {
            Verdict::Trusted(name)
                if approvals
                    .iter()
                    .any(|earlier| earlier.counted && earlier.by == name) =>
            {
                (
                    name,
                    Some("this person's approval is already counted".to_owned()),
                )
            }
            Verdict::Trusted(name) => (name, None),
            Verdict::Untrusted(reason) => (commit.author.clone(), Some(reason)),
        };
        approvals.push(Approval {
            by,
            commit: commit.id,
            counted: reason.is_none(),
            reason,
            message: message.to_owned(),
        });
        if counted(&self.approvals) >= count.needed.max(1) {
            let print = |step| live.print(head.target.digest, step);
            self.evidence
                .retain(|&step, (recorded, _)| print(step) == Some(*recorded));
            self.claims.retain(|&step, _| print(step).is_some());
            let approvals = std::mem::take(&mut self.approvals);
            self.in_force = Some((head.clone(), approvals));
            (self.continuation, self.changes_requested) = (true, false);
        }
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
    pub(super) fn done(
        &self,
        live: &Live,
        revision: &Revision,
        step: &Step,
    ) -> Option<StepEvidence> {
        let print = live.print(revision.target.digest, step.id);
        let recorded = self
            .evidence
            .get(&step.id)
            .filter(|(recorded, _)| Some(*recorded) == print);
        let fitting = recorded
            .map(|(_, done)| done)
            .filter(|done| done.output.is_some() == step.verify.is_some());
        fitting
            .cloned()
            .or_else(|| step.imported.then(StepEvidence::before_import))
    }

    fn withdraw(&mut self) {
        self.in_force = None;
        self.continuation = false;
        self.rejected_amendment = None;
    }
}

pub(super) fn counted(approvals: &[Approval]) -> usize {
    approvals.iter().filter(|approval| approval.counted).count()
}
