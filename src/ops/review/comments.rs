//! Commenting on a plan, and replying to a comment.

use crate::base::error::Result;
use crate::base::text::Problem;
use crate::model::plan::{Plan, StepId};
use crate::model::session::{Comment, Event, Refusal, State, Status, message};
use crate::ops::Workspace;
use crate::ops::planning::Basis;

#[derive(Default)]
pub struct Commenting<'a> {
    pub text: &'a str,
    pub step: Option<StepId>,
    pub line: Option<u32>,
    /// The revision that was read. A line or a step means something else in another one.
    pub based_on: Option<Basis>,
    /// Whether the plan cannot be completed until somebody replies.
    pub asks_for_change: bool,
    /// The id of the open comment that this answers.
    pub reply_to: Option<&'a str>,
}

/// Comments on the latest revision, or on one of its steps or lines.
pub fn comment(workspace: &Workspace, commenting: &Commenting<'_>) -> Result<Status> {
    let text = message::required("the comment", commenting.text)?;

    workspace.record(|state| {
        if let Some(basis) = &commenting.based_on {
            basis.check(state)?;
        }
        if let Some(step) = commenting.step {
            check_step(state, step)?;
        }
        if let Some(line) = commenting.line {
            check_line(state, line)?;
        }
        if let Some(id) = commenting.reply_to
            && state.comments.kept.iter().all(|open| open.id != id)
        {
            return Err(Refusal::UnknownComment(id.to_owned()).into());
        }

        Ok(Event::Comment(Comment {
            text: text.clone(),
            plan: state.head().map(|head| head.target.clone()),
            step: commenting.step,
            line: commenting.line,
            asks_for_change: commenting.asks_for_change,
            reply_to: commenting.reply_to.map(str::to_owned),
            ..Comment::default()
        }))
    })
}

/// The latest revision that can be read, and then the one in force.
fn plans(state: &State) -> impl Iterator<Item = &Plan> {
    let revisions = [state.head(), state.in_force()].into_iter().flatten();
    revisions.filter_map(|revision| revision.plan.as_deref().ok())
}

fn check_step(state: &State, step: StepId) -> Result<(), Refusal> {
    if plans(state).all(|plan| plan.outline().step(step).is_none()) {
        return Err(Refusal::UnknownStep(step));
    }
    Ok(())
}

fn check_line(state: &State, line: u32) -> Result<(), Problem> {
    let lines = plans(state)
        .next()
        .map_or(0, |plan| plan.source().lines().count());
    if !(1..=lines).contains(&(line as usize)) {
        return Err(Problem::new(
            format!("the plan has no line {line}"),
            "`git plan show --raw` prints its file",
        ));
    }
    Ok(())
}
