//! What may be asked of a session in each phase, and the event that each request becomes.
//! Replay accepts more than this, since it must not depend on who is trusted.

use std::sync::Arc;

use super::{Event, Evidence, Phase, Refusal, Revision, State, StepState, Target, Touched};
use crate::base::text::Digest;
use crate::model::plan::{Plan, Step, StepId};

impl Revision {
    pub fn valid(&self) -> Result<&Arc<Plan>, Refusal> {
        self.plan
            .as_ref()
            .map_err(|problem| Refusal::Broken(Box::new(problem.clone())))
    }
}

impl State {
    fn wrong_phase(&self, action: &'static str) -> Refusal {
        Refusal::WrongPhase {
            action,
            phase: self.phase(),
        }
    }

    /// Whether this session can take a new goal. If not, and that is no error, its work is under way.
    pub fn can_enter(&self) -> Result<bool, Refusal> {
        match self.phase() {
            Phase::Idle => Ok(true),
            Phase::Executing if self.continuation_waits() => Err(Refusal::ContinuationWaits),
            Phase::Executing => Ok(false),
            Phase::Drafting | Phase::Pending => Err(self.wrong_phase("enter plan mode")),
        }
    }

    /// The event that makes `plan` the latest revision: a submission, or an amendment if one is in
    /// force. `None` if it is that already.
    pub fn revise(
        &self,
        plan: &Plan,
        touched: &Touched,
        reason: &str,
        step: Option<StepId>,
    ) -> Result<Option<Event>, Refusal> {
        let is = |revision: Option<&Revision>| {
            revision.is_some_and(|revision| revision.target.digest == plan.digest())
        };
        Ok(match self.phase() {
            Phase::Idle => return Err(self.wrong_phase("submit a plan")),
            Phase::Pending if is(self.head()) => None,
            Phase::Drafting | Phase::Pending => Some(Event::Submit {
                plan: plan.into(),
                touched: touched.clone(),
            }),
            // Going back to the approved text is the one way to mend a broken amendment that needs nobody.
            Phase::Executing
                if is(self.in_force()) && self.head().is_some_and(|head| head.plan.is_ok()) =>
            {
                None
            }
            Phase::Executing if is(self.head()) => None,
            Phase::Executing => Some(Event::Amend {
                plan: plan.into(),
                reason: reason.to_owned(),
                step,
            }),
        })
    }

    /// The revision that a person can decide on. `seen` is the digest of the one that they read.
    pub fn undecided(
        &self,
        action: &'static str,
        seen: Option<Digest>,
    ) -> Result<&Revision, Refusal> {
        let waiting = if self.phase() == Phase::Pending {
            self.head()
        } else {
            self.amendment()
        };
        let revision = waiting.ok_or_else(|| self.wrong_phase(action))?;
        match seen {
            Some(seen) if seen != revision.target.digest => Err(Refusal::Stale {
                seen,
                live: revision.target.digest,
            }),
            _ => Ok(revision),
        }
    }

    /// Rejects the pending plan, or only the amendment of an approved one.
    pub fn reject(&self, seen: Option<Digest>, message: &str) -> Result<Event, Refusal> {
        let plan = self.undecided("reject", seen)?.target.clone();
        Ok(Event::Reject {
            plan,
            message: message.to_owned(),
            restores: self.in_force().map(|approved| approved.target.digest),
        })
    }

    pub fn cancel(&self, message: &str) -> Result<Event, Refusal> {
        if self.phase() == Phase::Idle {
            return Err(self.wrong_phase("cancel"));
        }
        Ok(Event::Cancel {
            plan: self.plan().map(|revision| revision.target.clone()),
            message: message.to_owned(),
        })
    }

    /// The plan in force, for an `action` that needs authority.
    pub fn approved(&self, action: &'static str) -> Result<&Arc<Plan>, Refusal> {
        match (self.in_force(), self.phase(), self.reason()) {
            (Some(revision), ..) => revision.valid(),
            (None, Phase::Pending, Some(reason)) => Err(Refusal::NotApproved { action, reason }),
            _ => Err(self.wrong_phase(action)),
        }
    }

    /// The approved step `id`, if nothing stands in the way of finishing it.
    pub fn workable(&self, id: StepId) -> Result<(Target, &Step), Refusal> {
        let plan = self.approved("work on a step")?;
        let steps = self.steps();
        let (step, status) = plan
            .steps()
            .iter()
            .zip(&steps)
            .find(|(step, _)| step.id == id)
            .ok_or(Refusal::UnknownStep(id))?;
        match status.status {
            _ if status.held => Err(Refusal::Held(id)),
            StepState::Done => Err(Refusal::AlreadyDone(id)),
            StepState::Ready | StepState::Claimed => Ok((plan.as_ref().into(), step)),
            StepState::Waiting | StepState::Skipped => {
                let open = steps.iter().filter(|other| {
                    other.status != StepState::Done && step.depends_on.contains(&other.id)
                });
                Err(Refusal::Waiting {
                    step: id,
                    on: open.map(|other| other.id).collect(),
                })
            }
        }
    }

    /// Records `evidence` for the step that was `checked`, if that is still the approved step.
    pub fn finish(&self, checked: (&Target, &Step), evidence: &Evidence) -> Result<Event, Refusal> {
        let (plan, step) = self.workable(checked.1.id)?;
        if plan.id != checked.0.id || step.fingerprint() != checked.1.fingerprint() {
            return Err(Refusal::AmendedMeanwhile(step.id));
        }
        if evidence.run.is_none() && (step.verify.is_some() || evidence.result.is_empty()) {
            return Err(Refusal::NeedsResult {
                step: step.id,
                check: step.check.clone(),
            });
        }
        Ok(Event::Step {
            plan,
            step: step.id,
            evidence: evidence.clone(),
        })
    }

    pub fn complete(&self, summary: &str, deviations: &[String]) -> Result<Event, Refusal> {
        let plan = self.approved("complete")?.as_ref().into();
        let skipped: Vec<_> = self
            .steps()
            .iter()
            .filter(|step| step.status != StepState::Done)
            .map(|step| step.id)
            .collect();
        if !skipped.is_empty() && deviations.is_empty() {
            return Err(Refusal::Unfinished(skipped));
        }
        Ok(Event::Complete {
            plan,
            summary: summary.to_owned(),
            deviations: deviations.to_vec(),
            skipped,
        })
    }
}
