//! What to tell a model to do next, after a result or an error. The command line names commands; this
//! names tools.

use crate::base::error::Error;
use crate::base::text::numbered;
use crate::git::StoreError;
use crate::model::session::{Phase, Refusal, Status, StepState};
use crate::model::todo::TodoError;
use crate::ops::work::CheckFailed;

/// What an agent should do in this state.
pub(super) fn next_action(status: &Status) -> String {
    let advice = match status.phase {
        Phase::Idle => return when_idle(status),
        Phase::Drafting if status.changes_requested => {
            "Changes were requested: answer the comments with a revised plan (plan_exit). \
             Write nothing yet."
        }
        Phase::Drafting => {
            "You are in plan mode: read and search, but write nothing. \
             Then submit the plan with plan_exit."
        }
        Phase::Pending => {
            "The plan is not approved yet, so write nothing. Call plan_approve to ask the person."
        }
        Phase::Executing if status.awaits_decision() => {
            "The amendment is not approved yet. Call plan_approve to ask the person; \
             steps that it does not change can go on."
        }
        Phase::Executing if status.changes_requested => {
            "Changes to the amendment were requested: answer the comments with plan_modify."
        }
        Phase::Executing => return when_working(status),
    };
    advice.to_owned()
}

fn when_idle(status: &Status) -> String {
    if let Some(last) = &status.last
        && !last.outcome.is_carried_out()
    {
        return format!(
            "The plan was {}. Do not implement it. Ask the person what they want instead.",
            last.outcome.name()
        );
    }

    "No plan is under way. Call plan_enter before a feature, a refactor or a change to several files."
        .to_owned()
}

fn when_working(status: &Status) -> String {
    let ready: Vec<_> = status.ready().map(|step| step.id).collect();
    if !ready.is_empty() {
        let steps = numbered("step", &ready);
        return format!("Work on {steps}, and call plan_step_complete for each when it is done.");
    }

    let mut steps = status.steps.iter();
    if steps.any(|step| step.status == StepState::Claimed) {
        return "The steps that can be done are claimed. Finish yours with plan_step_complete."
            .to_owned();
    }

    "Do what the plan still asks for, then call plan_complete.".to_owned()
}

/// The tool that gets past `error`, if there is one.
pub(super) fn way_out(error: &Error) -> Option<&'static str> {
    if let Some(refusal) = error.as_a::<Refusal>() {
        return Some(after_refusal(refusal));
    }
    if let Some(StoreError::NoSession) = error.as_a() {
        return Some(to_leave(Phase::Idle));
    }
    if error.as_a::<CheckFailed>().is_some() {
        return Some(
            "fix the cause and call plan_step_complete again; \
             if the command itself is wrong, call plan_modify",
        );
    }
    if let Some(TodoError::RepeatedId(_) | TodoError::TwoInProgress(..)) = error.as_a() {
        return Some("nothing was changed; correct the list and call todo_write again");
    }
    None
}

fn after_refusal(refusal: &Refusal) -> &'static str {
    match refusal {
        Refusal::WrongPhase { phase, .. } => to_leave(*phase),
        Refusal::Broken(_) => to_leave(Phase::Drafting),
        Refusal::NotApproved { .. } | Refusal::Held(_) => to_leave(Phase::Pending),
        Refusal::ContinuationWaits => to_leave(Phase::Executing),
        Refusal::UnknownStep(_) | Refusal::AlreadyDone(_) | Refusal::Waiting { .. } => {
            "call plan_next for the steps that are ready"
        }
        Refusal::AmendedMeanwhile(_) => {
            "call plan_step_complete again, which runs the step as it now stands"
        }
        Refusal::NeedsResult { .. } => {
            "call plan_step_complete again, and say in verification_result what you checked"
        }
        Refusal::Unfinished(_) => {
            "finish them with plan_step_complete, \
             or call plan_complete with deviations that say why not"
        }
        Refusal::NotDone(_) | Refusal::UnknownComment(_) => "call plan_status",
        Refusal::Unanswered(_) => "make the change or say why not, in a reply to the comment",
        Refusal::Stale { .. } => {
            "the plan changed while the person was reading it; call plan_approve again"
        }
    }
}

/// How an agent gets from `phase` to the next one.
fn to_leave(phase: Phase) -> &'static str {
    match phase {
        Phase::Idle => "call plan_enter with your goal first",
        Phase::Drafting => "submit the plan with plan_exit",
        Phase::Pending => "call plan_approve to ask the person",
        Phase::Executing => "carry out the approved plan: call plan_next",
    }
}
