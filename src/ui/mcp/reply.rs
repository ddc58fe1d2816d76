//! Results and errors as a model reads them: the command line's JSON, and which tool to call next.

use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;
use serde_json::{Value, json};

use crate::base::error::Error;
use crate::base::text::numbered;
use crate::model::session::{Outcome, Phase, Refusal, Status, StepState};
use crate::ops::Workspace;
use crate::ops::work::CheckFailed;

pub struct Reply {
    value: Value,
    /// What to do next, and the worktree that was acted on.
    context: Value,
    /// Whether `value` has to stay exactly as it is, so that `context` goes beside it.
    exact: bool,
}

impl Reply {
    pub fn new(workspace: &Workspace, value: &impl Serialize, next: impl Into<String>) -> Self {
        let worktree = workspace
            .repo
            .root()
            .unwrap_or(workspace.repo.git_dir())
            .to_string_lossy();
        Self {
            value: json!(value),
            context: json!({"next": next.into(), "worktree": worktree}),
            exact: false,
        }
    }

    /// Keeps the value free of our own keys. `aside` is said beside it.
    pub fn exact(mut self, key: &str, aside: &impl Serialize) -> Self {
        (self.context[key], self.exact) = (json!(aside), true);
        self
    }
}

impl From<Reply> for CallToolResult {
    fn from(
        Reply {
            mut value,
            context,
            exact,
        }: Reply,
    ) -> Self {
        match (value.as_object_mut(), context) {
            (Some(keys), Value::Object(context)) if !exact => {
                keys.extend(context);
                Self::structured(value)
            }
            (_, context) => {
                let mut result = Self::structured(value);
                result.content.push(ContentBlock::text(context.to_string()));
                result
            }
        }
    }
}

/// What an agent should do in this state.
pub fn next(status: &Status) -> String {
    let ready: Vec<_> = status.ready().map(|step| step.id).collect();
    match (status.phase, &status.last) {
        (Phase::Idle, Some(last)) if last.outcome != Outcome::Completed => {
            format!("The plan was {}. Do not implement it. Ask the person what they want instead.", last.outcome.name())
        }
        (Phase::Idle, _) => "No plan is under way. Call plan_enter before a feature, a refactor or a change to several files.".into(),
        (Phase::Drafting, _) if status.changes_requested => "Changes were requested: answer the comments with a revised plan (plan_exit). Write nothing yet.".into(),
        (Phase::Drafting, _) => "You are in plan mode: read and search, but write nothing. Then submit the plan with plan_exit.".into(),
        (Phase::Pending, _) => "The plan is not approved yet, so write nothing. Call plan_approve to ask the person.".into(),
        _ if status.awaits_decision() => "The amendment is not approved yet. Call plan_approve to ask the person; steps that it does not change can go on.".into(),
        _ if status.changes_requested => "Changes to the amendment were requested: answer the comments with plan_modify.".into(),
        _ if !ready.is_empty() => format!("Work on {}, and call plan_step_complete for each when it is done.", numbered("step", &ready)),
        _ if status.steps.iter().any(|step| step.status == StepState::Claimed) => "The steps that can be done are claimed. Finish yours with plan_step_complete.".into(),
        _ => "Do what the plan still asks for, then call plan_complete.".into(),
    }
}

/// The command line's error, with a hint that names a tool wherever one helps.
pub fn failure(error: &Error) -> CallToolResult {
    let mut answer = error.to_json();
    if let Some(hint) = hint(error) {
        answer["error"]["hint"] = hint.into();
    }
    if let Some(failed) = error.as_a::<CheckFailed>() {
        answer["error"]["output"] = failed.tail.as_str().into();
    }
    CallToolResult::structured_error(answer)
}

fn hint(error: &Error) -> Option<String> {
    let hint = match (error.as_a::<Refusal>(), error.advice().code) {
        (
            Some(Refusal::WrongPhase {
                phase: Phase::Idle, ..
            }),
            _,
        )
        | (_, "no_session") => "call plan_enter with your goal first",
        (
            Some(Refusal::WrongPhase {
                phase: Phase::Drafting,
                ..
            }),
            _,
        )
        | (_, "broken_plan") => "submit the plan with plan_exit",
        (
            Some(Refusal::WrongPhase {
                phase: Phase::Pending,
                ..
            }),
            _,
        )
        | (_, "not_approved" | "step_amended") => "call plan_approve to ask the person",
        (Some(Refusal::WrongPhase { .. }), _) | (_, "continuation_waits") => {
            "carry out the approved plan: call plan_next"
        }
        (_, "unknown_step" | "step_done" | "step_waiting") => {
            "call plan_next for the steps that are ready"
        }
        (_, "result_needed") => {
            "call plan_step_complete again, and say in verification_result what you checked"
        }
        (_, "steps_unfinished") => {
            "finish them with plan_step_complete, or call plan_complete with deviations that say why not"
        }
        (_, "stale_digest") => {
            "the plan changed while the person was reading it; call plan_approve again"
        }
        (_, "check_failed" | "check_timed_out") => {
            "fix the cause and call plan_step_complete again; if the command itself is wrong, call plan_modify"
        }
        (_, "repeated_id" | "two_in_progress") => {
            "nothing was changed; correct the list and call todo_write again"
        }
        _ => return None,
    };
    Some(hint.to_owned())
}
