//! The tools that write a plan: `plan_enter`, `plan_exit`, `submit_plan` and `plan_modify`.

use serde_json::json;

use super::advice::next_action;
use super::arguments::{EnterArguments, ExitArguments, ModifyArguments, SubmitArguments};
use super::reply::Reply;
use crate::base::error::Result;
use crate::model::plan::{Draft, StepEdit};
use crate::ops::planning::{Amendment, Submission, Submitted};
use crate::ops::{Workspace, planning};

pub(super) fn enter(workspace: &Workspace, arguments: EnterArguments) -> Result<Reply> {
    let scope: Vec<_> = match &arguments.scope {
        Some(paths) => paths.split(',').map(str::to_owned).collect(),
        None => Vec::new(),
    };
    let status = planning::enter(workspace, &arguments.goal, &scope)?;

    let mut advice = next_action(&status);
    if !status.scope.is_empty() && !planning::scope_binds(workspace, &status.scope) {
        advice += " The scope names no path that exists, so it only advises.";
    }
    Ok(Reply::new(workspace, &status, advice))
}

pub(super) fn exit(workspace: &Workspace, arguments: ExitArguments) -> Result<Reply> {
    let draft = arguments.plan.to_draft()?;
    let submitted = planning::submit(workspace, &Submission::from(&draft))?;
    Ok(submitted_reply(workspace, &submitted))
}

pub(super) fn submit(workspace: &Workspace, arguments: SubmitArguments) -> Result<Reply> {
    let mut draft = Draft::from_markdown(Some(arguments.title.parse()?), &arguments.markdown)?;
    draft.id = match arguments.id.as_deref() {
        None | Some("") => None,
        Some(id) => Some(id.parse()?),
    };
    let submitted = planning::submit(workspace, &Submission::from(&draft))?;

    let plan = &submitted.stored;
    let stored = json!({"id": plan.id(), "title": plan.title(), "markdown": plan.body()});
    let reply = Reply::new(workspace, &stored, next_action(&submitted.status));
    Ok(reply.with_aside("lint", &submitted.lint))
}

pub(super) fn modify(workspace: &Workspace, arguments: ModifyArguments) -> Result<Reply> {
    let amendment = Amendment {
        step: Some(arguments.step_id),
        remove: false,
        edit: StepEdit {
            description: Some(arguments.new_description),
            files: arguments.new_files,
            verification: arguments.new_verification,
            ..StepEdit::default()
        },
        reason: arguments.reason,
    };
    let submitted = planning::amend(workspace, &amendment)?;
    Ok(submitted_reply(workspace, &submitted))
}

fn submitted_reply(workspace: &Workspace, submitted: &Submitted) -> Reply {
    let mut advice = next_action(&submitted.status);
    if !submitted.lint.is_empty() {
        advice += " The person will see the lint findings too: mend those that are right first.";
    }
    Reply::new(workspace, submitted, advice)
}
