//! Tells the agent what it has missed: everything at a start, and a person's decision at a prompt.

use std::fs;

use super::answer::Answer;
use super::event::Event;
use crate::base::error::Result;
use crate::model::session::{Outcome, Phase, Role, Status};
use crate::ops::Workspace;

pub fn start(event: &Event) -> Result<Answer> {
    let workspace = event.workspace()?;
    let context = workspace.context(&workspace.agent(None)?, None)?;
    if context.status.session.is_none() && context.todos.items().is_empty() {
        return Ok(Answer::Nothing);
    }
    Ok(Answer::Tell {
        event: "SessionStart",
        text: context.text,
    })
}

pub fn prompt(event: &Event) -> Result<Answer> {
    let workspace = event.workspace()?;
    if event.is_subagent || workspace.session_if_any()?.is_none() {
        return Ok(Answer::Nothing);
    }
    let _lock = workspace.repo.lock()?;
    let status = workspace.status()?;
    let text = match status.continuation {
        // The note only marks that a prompt came: chat is never stored.
        Some(continuation) => workspace.note(Role::User, "").map(|_| Some(continuation))?,
        None => refusal(&workspace, &status)?,
    };
    Ok(text.map_or(Answer::Nothing, |text| Answer::Tell {
        event: "UserPromptSubmit",
        text,
    }))
}

/// Once for each plan that a person turned down, so that "go ahead" in the chat is not taken for a yes.
fn refusal(workspace: &Workspace, status: &Status) -> Result<Option<String>> {
    let closed = status
        .last
        .as_ref()
        .filter(|last| matches!(last.outcome, Outcome::Rejected | Outcome::Cancelled));
    let plan = match (status.phase, closed) {
        (Phase::Idle, Some(closed)) => Some(&closed.plan),
        _ => status
            .amendment
            .as_ref()
            .or(status.plan.as_ref())
            .filter(|_| status.changes_requested),
    };
    let Some(news) = plan.map(|plan| format!("{} {}", plan.digest, status.phase.name())) else {
        return Ok(None);
    };
    let record = workspace.repo.own_dir().join("told");
    if fs::read_to_string(&record).is_ok_and(|told| told == news) {
        return Ok(None);
    }
    workspace.repo.write_local(&record, news.as_bytes())?;
    Ok(Some(
        workspace.context(&workspace.agent(None)?, Some(0))?.text,
    ))
}
