//! Tells the person how far the plan is when the agent stops. It never holds the agent up.

use super::event::HookEvent;
use super::hold;
use crate::base::error::Result;
use crate::base::text::{counted, numbered, printable};
use crate::git;
use crate::hosts::protocol::HookAnswer;
use crate::model::session::Status;
use crate::ops::work;

/// More would not fit on one line.
const FILES_SHOWN: usize = 3;

pub fn at_turn_end(event: &HookEvent) -> Result<HookAnswer> {
    let workspace = event.workspace()?;
    let Some(session) = hold::executing_session(&workspace)? else {
        return Ok(HookAnswer::Pass);
    };

    let mut status = git::session_status(&workspace.repo, &session)?;
    work::inspect(&workspace.repo, &mut status)?;
    Ok(HookAnswer::Warn(summary(&status)))
}

fn summary(status: &Status) -> String {
    let total = counted(status.progress.total, "step");
    let mut parts = vec![format!("{} of {total} done", status.progress.done)];

    let stale_steps = status.steps.iter().filter(|step| step.stale);
    let stale: Vec<_> = stale_steps.map(|step| step.id).collect();
    if !stale.is_empty() {
        parts.push(format!(
            "{} changed since passing",
            numbered("step", &stale)
        ));
    }
    if status.awaits_decision() {
        parts.push("an amendment waits for you".into());
    }
    if !status.drift.is_empty() {
        parts.push(format!("outside the plan: {}", first_few(&status.drift)));
    }

    format!("git plan: not complete, {}.", parts.join("; "))
}

fn first_few(files: &[String]) -> String {
    let (shown, others) = files.split_at(files.len().min(FILES_SHOWN));
    let names = printable(&shown.join(", ")).replace('\n', " ");
    match others.len() {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}
