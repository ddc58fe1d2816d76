//! The tools that carry a plan out: `plan_status`, `plan_next`, `plan_step_complete` and `plan_complete`.

use super::advice::next_action;
use super::arguments::{CompleteArguments, NextArguments, StepCompleteArguments};
use super::background::ToolRequest;
use super::reply::Reply;
use crate::base::error::Result;
use crate::ops::work::Next;
use crate::ops::{Workspace, work};
use crate::system::process::check::Watcher;

pub(super) fn status(workspace: &Workspace) -> Result<Reply> {
    let status = workspace.status()?;
    Ok(Reply::new(workspace, &status, next_action(&status)))
}

pub(super) async fn next(request: &ToolRequest, arguments: NextArguments) -> Result<Reply> {
    if arguments.claim == Some(true) {
        return request
            .in_background(|workspace, reporter| claim(workspace, reporter))
            .await;
    }

    let location = &request.location;
    location.with(|workspace| steps_reply(workspace, &work::ready_steps(workspace)?))
}

fn claim(workspace: &Workspace, watcher: &mut dyn Watcher) -> Result<Reply> {
    let claimed = work::claim_next(workspace, &workspace.agent(None)?, watcher)?;
    steps_reply(workspace, &claimed)
}

fn steps_reply(workspace: &Workspace, ready: &Next) -> Result<Reply> {
    let advice = if ready.steps.is_empty() {
        next_action(&workspace.status()?)
    } else {
        "Do a step, then call plan_step_complete for it.".to_owned()
    };
    Ok(Reply::new(workspace, ready, advice))
}

pub(super) async fn step_complete(
    request: &ToolRequest,
    arguments: StepCompleteArguments,
) -> Result<Reply> {
    let has_command = request.location.with(|workspace| {
        let state = workspace.state()?;
        let step = state.step_in_hand(arguments.step_id)?.step;
        Ok(step.verify.is_some())
    })?;

    // With no command to wait for it is an ordinary write, and keeps its place among the others.
    if !has_command {
        let location = &request.location;
        return location.with(|workspace| finish_step(workspace, &arguments, &mut ()));
    }
    request
        .in_background(move |workspace, reporter| finish_step(workspace, &arguments, reporter))
        .await
}

fn finish_step(
    workspace: &Workspace,
    arguments: &StepCompleteArguments,
    watcher: &mut dyn Watcher,
) -> Result<Reply> {
    let result = &arguments.verification_result;
    let finished = work::finish_step(workspace, arguments.step_id, result, None, watcher)?;

    let advice = next_action(&finished.status);
    Ok(Reply::new(workspace, &finished, advice))
}

pub(super) fn complete(workspace: &Workspace, arguments: CompleteArguments) -> Result<Reply> {
    let deviations = arguments.deviations.unwrap_or_default();
    let completing = work::Completing {
        summary: &arguments.summary,
        deviations: &deviations,
        limit: None,
    };
    let status = work::complete(workspace, &completing, &mut ())?;

    let advice = "The plan is closed. Tell the person what was done.";
    Ok(Reply::new(workspace, &status, advice))
}
