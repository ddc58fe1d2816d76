//! The commands of the revision on screen. Whoever signs it lets them run.

use serde::Serialize;

use super::shown::ShownSession;
use crate::model::import;
use crate::model::plan::{Plan, StepId};

#[derive(Default, Serialize)]
pub(super) struct PlanCommands<'a> {
    of_steps: Vec<StepCommand<'a>>,
    /// Those of its `## Verification` section.
    own: Vec<String>,
    count: usize,
}

#[derive(Serialize)]
struct StepCommand<'a> {
    step: StepId,
    command: &'a str,
    /// Whether it is marked `ci: no`, and so runs only when its step is finished.
    local_only: bool,
}

pub(super) fn commands(shown: &ShownSession) -> PlanCommands<'_> {
    let Some(plan) = shown.plan() else {
        return PlanCommands::default();
    };

    let mut of_steps = Vec::new();
    for step in plan.steps() {
        if let Some(command) = &step.verify {
            of_steps.push(StepCommand {
                step: step.id,
                command,
                local_only: step.local_only,
            });
        }
    }

    let own = own_commands(shown, plan);
    let count = of_steps.len() + own.len();
    PlanCommands {
        of_steps,
        own,
        count,
    }
}

/// Once a revision is signed, it runs only those that its approvers were shown.
fn own_commands(shown: &ShownSession, plan: &Plan) -> Vec<String> {
    if let Some(closed) = &shown.status.last {
        let proof = closed.proof.as_ref();
        return proof
            .map(|proof| proof.commands.clone())
            .unwrap_or_default();
    }

    match shown.state.amendment() {
        Some(_) => import::own_commands(plan),
        None => shown.status.verification.clone(),
    }
}
