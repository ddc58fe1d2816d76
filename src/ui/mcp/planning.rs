//! The tools that write a plan: `plan_enter`, `plan_exit`, `submit_plan` and `plan_modify`.

use serde_json::json;

use super::advice::next_action;
use super::arguments::{EnterArguments, ExitArguments, ModifyArguments, SubmitArguments};
use super::reply::Reply;
use super::sessions;
use crate::base::error::Result;
use crate::base::text::{Problem, counted};
use crate::hosts;
use crate::model::plan::{Draft, StepEdit};
use crate::model::session::{Phase, Touched};
use crate::ops::conversations::{self, Conversation};
use crate::ops::planning::{Amendment, Submission, Submitted};
use crate::ops::{Workspace, planning};

/// The most touched files and lint findings that a result lists.
const LISTED: usize = 5;

/// `client` is the name that the host gave.
pub(super) fn enter(
    workspace: &mut Workspace,
    conversation: &Conversation,
    arguments: EnterArguments,
    client: &str,
) -> Result<Reply> {
    // Some models fill in every argument, with empty text for those that they do not mean.
    let goal = arguments.goal.filter(|goal| !goal.is_empty());
    let resume = arguments.resume.filter(|name| !name.is_empty());
    let goal = match (goal, resume) {
        (Some(goal), None) => goal,
        (None, Some(name)) => return sessions::resume(workspace, conversation, &name),
        _ => {
            let hint = "give `goal` to plan something new, or `resume` to take up a session";
            return Err(Problem::new("plan_enter takes one of `goal` and `resume`", hint).into());
        }
    };

    let scope: Vec<_> = match &arguments.scope {
        Some(paths) => paths.split(',').map(str::to_owned).collect(),
        None => Vec::new(),
    };
    let status = conversations::enter(workspace, conversation, &goal, |workspace| {
        planning::enter(workspace, &goal, &scope)
    })?;

    let mut advice = next_action(&status);
    if !status.scope.is_empty() && !planning::scope_binds(workspace, &status.scope) {
        advice += " The scope names no path that exists, so it only advises.";
    }

    let entered = json!({
        "session": status.session,
        "mode": status.mode,
        "phase": status.phase,
        "goal": status.goal,
        "scope": status.scope,
        "blocked_tools": hosts::blocked_tools(client),
    });
    Ok(Reply::new(workspace, &entered, advice))
}

pub(super) fn exit(
    workspace: &mut Workspace,
    conversation: &Conversation,
    arguments: ExitArguments,
) -> Result<Reply> {
    let draft = arguments.plan.to_draft()?;
    let submitted = conversations::submit(workspace, conversation, &Submission::from(&draft))?;
    Ok(submitted_reply(workspace, &submitted))
}

pub(super) fn submit(
    workspace: &mut Workspace,
    conversation: &Conversation,
    arguments: SubmitArguments,
) -> Result<Reply> {
    let mut draft = Draft::from_markdown(Some(arguments.title.parse()?), &arguments.markdown)?;
    draft.id = match arguments.id.as_deref() {
        None | Some("") => None,
        Some(id) => Some(id.parse()?),
    };
    let submitted = conversations::submit(workspace, conversation, &Submission::from(&draft))?;

    let plan = &submitted.stored;
    let stored = json!({"id": plan.id(), "title": plan.title(), "markdown": plan.body()});
    let reply = Reply::new(workspace, &stored, next_action(&submitted.status));
    Ok(reply.with_aside("lint", &submitted.lint))
}

pub(super) fn modify(workspace: &Workspace, arguments: ModifyArguments) -> Result<Reply> {
    let amendment = Amendment {
        step: arguments.step_id,
        remove: arguments.remove == Some(true),
        reason: arguments.reason,
        edit: StepEdit {
            description: arguments.new_description,
            verification: arguments.new_verification,
            files: arguments.new_files,
            add_files: arguments.add_files.unwrap_or_default(),
            drop_files: arguments.drop_files.unwrap_or_default(),
            depends_on: arguments.depends_on,
            ci: arguments.ci,
        },
    };
    let submitted = planning::amend(workspace, &amendment)?;
    Ok(submitted_reply(workspace, &submitted))
}

fn submitted_reply(workspace: &Workspace, submitted: &Submitted) -> Reply {
    let status = &submitted.status;
    let lint = &submitted.lint;

    let mut advice = next_action(status);
    if !lint.is_empty() {
        let findings = counted(lint.len(), "lint finding");
        advice += &format!(" The person will see {findings} too: mend those that are right first.");
    }

    let path = submitted.stored.id().path();
    let stored_at = status
        .session
        .as_ref()
        .map(|name| format!("plan/{name}:{path}"));
    let mut stored = json!({
        "session": status.session,
        "mode": status.mode,
        "phase": status.phase,
        "plan": status.plan,
        "amendment": status.amendment,
        "changed": submitted.changed,
        "stored_at": stored_at,
        "lint": lint[..lint.len().min(LISTED)],
    });
    if status.phase == Phase::Pending {
        stored["touched"] = json!(shortened(&status.touched));
    }
    Reply::new(workspace, &stored, advice)
}

/// The same count, with only the first few paths.
pub(super) fn shortened(touched: &Touched) -> Touched {
    Touched {
        count: touched.count,
        paths: touched.paths.iter().take(LISTED).cloned().collect(),
    }
}
