//! The tools that carry a plan out: `plan_status`, `plan_next`, `plan_step_complete`, `plan_comment` and
//! `plan_complete`.

use serde_json::json;

use super::advice::{about_tries, after_completion, next_action};
use super::arguments::{CommentArguments, CompleteArguments, NextArguments, StepCompleteArguments};
use super::background::ToolRequest;
use super::reply::Reply;
use crate::base::error::Result;
use crate::model::plan::StepId;
use crate::model::session::Status;
use crate::ops::review::Commenting;
use crate::ops::work::{Completing, Next};
use crate::ops::{Workspace, review, work};
use crate::system::process::check::Watcher;

pub(super) fn status(workspace: &Workspace) -> Result<Reply> {
    let mut status = workspace.status()?;
    work::inspect(&workspace.repo, &mut status)?;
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
    Ok(Reply::new(
        workspace,
        ready,
        advice + &about_tries(&ready.tries),
    ))
}

pub(super) async fn step_complete(
    request: &ToolRequest,
    arguments: StepCompleteArguments,
) -> Result<Reply> {
    let step = arguments.step_id;
    let said = arguments.verification_result;
    if arguments.undo == Some(true) {
        return request
            .location
            .with(|workspace| reopen(workspace, step, &said));
    }

    let status = request.location.with(|workspace| workspace.status())?;
    let finish = move |workspace: &Workspace, watcher: &mut dyn Watcher| {
        let finished = work::finish_step(workspace, step, &said, None, watcher)?;
        let advice = next_action(&finished.status) + &about_tries(&finished.tries);
        Ok(Reply::new(workspace, &finished, advice))
    };
    request
        .in_background_if(finishing_runs_commands(&status, step), finish)
        .await
}

/// Finishing a step runs its own command, and tries those of the steps that it unblocks.
fn finishing_runs_commands(status: &Status, id: StepId) -> bool {
    let mut with_commands = status.steps.iter().filter(|step| step.command().is_some());
    with_commands.any(|step| step.id == id || step.depends_on.contains(&id))
}

fn reopen(workspace: &Workspace, step: StepId, reason: &str) -> Result<Reply> {
    let mut status = work::reopen_step(workspace, step, reason)?;
    work::inspect(&workspace.repo, &mut status)?;
    Ok(Reply::new(workspace, &status, next_action(&status)))
}

pub(super) fn comment(workspace: &Workspace, arguments: CommentArguments) -> Result<Reply> {
    let commenting = Commenting {
        text: &arguments.text,
        reply_to: arguments.reply_to.as_deref().filter(|id| !id.is_empty()),
        ..Commenting::default()
    };
    let status = review::comment(workspace, &commenting)?;

    let recorded = json!({"comment": status.comments.last()});
    Ok(Reply::new(workspace, &recorded, next_action(&status)))
}

pub(super) async fn complete(request: &ToolRequest, arguments: CompleteArguments) -> Result<Reply> {
    let status = request.location.with(|workspace| workspace.status())?;
    let has_commands =
        !status.verification.is_empty() || status.steps.iter().any(|step| step.command().is_some());

    let close = move |workspace: &Workspace, watcher: &mut dyn Watcher| {
        let completing = Completing {
            summary: &arguments.summary,
            deviations: &arguments.deviations.unwrap_or_default(),
            limit: None,
        };
        let status = work::complete(workspace, &completing, watcher)?;
        Ok(Reply::new(workspace, &status, after_completion(&status)))
    };
    request.in_background_if(has_commands, close).await
}
