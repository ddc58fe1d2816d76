//! Which plan a decision is about, in a worktree that has no session.

use super::context::Context;
use crate::base::error::{Advice, Class, Explain, Result};
use crate::base::text;
use crate::model::session::SessionName;
use crate::ops::Workspace;
use crate::ops::sessions::{self, WaitingPlan};

/// A workspace on the session that is named or current, or else on the plan that waits for a decision.
pub fn workspace_to_decide_in(context: &Context) -> Result<Workspace> {
    let mut workspace = context.open()?;
    let waiting = sessions::waiting_elsewhere(&workspace)?;

    let chosen = match waiting.as_slice() {
        [] => return Ok(workspace),
        [only] => only,
        several => choose(context, several)?,
    };
    if !context.json() {
        context.tell(&format!("Using the waiting session {}.\n", chosen.session));
    }

    workspace.chosen = Some(chosen.session.clone());
    Ok(workspace)
}

fn choose<'a>(context: &Context, waiting: &'a [WaitingPlan]) -> Result<&'a WaitingPlan> {
    let undecided = || SeveralWait(waiting.iter().map(|plan| plan.session.clone()).collect());
    if !context.is_interactive() {
        return Err(undecided().into());
    }

    context.tell("These plans wait for a decision:\n");
    for (number, plan) in (1..).zip(waiting) {
        context.tell(&format!("{number:>3}  {}  {}\n", plan.session, plan.title));
    }
    let answer = context.ask(&format!("Which one? [1-{}] ", waiting.len()))?;

    let is_meant = |number: usize, plan: &WaitingPlan| {
        answer == number.to_string() || answer == plan.session.as_str()
    };
    match (1..)
        .zip(waiting)
        .find(|(number, plan)| is_meant(*number, plan))
    {
        Some((_, plan)) => Ok(plan),
        None => Err(undecided().into()),
    }
}

#[derive(Debug, thiserror::Error)]
#[error("there is no session here, and several plans wait for a decision: {}", text::listed(.0))]
struct SeveralWait(Vec<SessionName>);

impl Explain for SeveralWait {
    fn advice(&self) -> Advice {
        Class::Refused.advise(
            "no_session",
            "name one with `--session NAME`; `git plan list` shows their titles",
        )
    }
}
