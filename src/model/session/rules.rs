//! What may be asked of a session in each phase, and the event that each request becomes.
//! Replay accepts more than this, since it must not depend on who is trusted.

use super::{Event, Evidence, Phase, Refusal, Revision, State, StepState, Target, Touched};
use crate::base::text::Digest;
use crate::model::plan::{Plan, Step, StepId};

/// Whether this session can take a new goal. If not, and that is no error, its work is under way.
pub fn can_enter(state: &State) -> Result<bool, Refusal> {
    match state.phase() {
        Phase::Idle => Ok(true),
        Phase::Executing if state.continuation_waits() => Err(Refusal::ContinuationWaits),
        Phase::Executing => Ok(false),
        Phase::Drafting | Phase::Pending => Err(state.wrong_phase("enter plan mode")),
    }
}

/// The event that makes `plan` the latest revision: a submission, or an amendment if one is in
/// force. `None` if it is that already.
pub fn revise(
    state: &State,
    plan: &Plan,
    touched: &Touched,
    reason: &str,
    step: Option<StepId>,
) -> Result<Option<Event>, Refusal> {
    let is = |revision: Option<&Revision>| {
        revision.is_some_and(|revision| revision.target.digest == plan.digest())
    };
    Ok(match state.phase() {
        Phase::Idle => return Err(state.wrong_phase("submit a plan")),
        Phase::Pending if is(state.head()) => None,
        Phase::Drafting | Phase::Pending => Some(Event::Submit {
            plan: plan.into(),
            touched: touched.clone(),
        }),
        // Going back to the approved text is the one way to mend a broken amendment that needs nobody.
        Phase::Executing
            if is(state.in_force()) && state.head().is_some_and(|head| head.plan.is_ok()) =>
        {
            None
        }
        Phase::Executing if is(state.head()) => None,
        Phase::Executing => Some(Event::Amend {
            plan: plan.into(),
            reason: reason.to_owned(),
            step,
        }),
    })
}

/// Rejects the pending plan, or only the amendment of an approved one.
pub fn reject(state: &State, seen: Option<Digest>, message: &str) -> Result<Event, Refusal> {
    let plan = state.undecided("reject", seen)?.target.clone();
    Ok(Event::Reject {
        plan,
        message: message.to_owned(),
        restores: state.in_force().map(|approved| approved.target.digest),
    })
}

pub fn cancel(state: &State, message: &str) -> Result<Event, Refusal> {
    if state.phase() == Phase::Idle {
        return Err(state.wrong_phase("cancel"));
    }
    Ok(Event::Cancel {
        plan: state.plan().map(|revision| revision.target.clone()),
        message: message.to_owned(),
    })
}

/// Records `evidence` for the step that was `checked`, if that is still the approved step.
pub fn finish_step(
    state: &State,
    checked: (&Target, &Step),
    evidence: &Evidence,
) -> Result<Event, Refusal> {
    let (plan, step) = state.workable(checked.1.id)?;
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

pub fn complete(state: &State, summary: &str, deviations: &[String]) -> Result<Event, Refusal> {
    let plan = state.approved("complete")?.as_ref().into();
    let skipped: Vec<_> = state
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
