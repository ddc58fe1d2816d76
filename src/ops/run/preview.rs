//! What a run would do, without doing any of it.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::prompt::{self, Briefing};
use super::schedule::fits_beside;
use crate::base::error::Result;
use crate::model::plan::{Step, StepId};
use crate::ops::Workspace;

#[derive(Serialize, JsonSchema)]
pub struct Preview {
    /// The steps that are not done, in the order in which they would start.
    pub steps: Vec<PreviewStep>,
}

#[derive(Serialize, JsonSchema)]
pub struct PreviewStep {
    pub step: StepId,
    pub title: String,
    /// Steps of one round would be worked on at the same time. The first is 1.
    pub round: u32,
    /// Whether it has no command, so that it and the steps after it would wait for a person.
    pub needs_person: bool,
    /// What its first agent would be given, without the output of its command.
    pub prompt: String,
}

pub fn preview(workspace: &Workspace, jobs: usize) -> Result<Preview> {
    let state = workspace.state()?;
    let plan = state.approved("run the plan")?;

    let steps = std::iter::zip(plan.steps(), state.steps());
    let open = steps.filter(|(_, status)| !status.is_done());
    let mut left: Vec<_> = open.map(|(step, _)| step).collect();

    let mut previewed = Vec::new();
    for round in 1.. {
        let together = next_round(&left, jobs);
        if together.is_empty() {
            break;
        }

        left.retain(|step| !together.contains(step));
        for step in together {
            previewed.push(PreviewStep {
                step: step.id,
                title: step.title().to_owned(),
                round,
                needs_person: step.verify.is_none(),
                prompt: prompt::write(&state, plan, step, &Briefing::default()),
            });
        }
    }
    Ok(Preview { steps: previewed })
}

fn next_round<'a>(left: &[&'a Step], jobs: usize) -> Vec<&'a Step> {
    let open: HashSet<_> = left.iter().map(|step| step.id).collect();
    let is_ready = |step: &&Step| !step.depends_on.iter().any(|id| open.contains(id));

    let mut together: Vec<&Step> = Vec::new();
    for step in left.iter().copied().filter(is_ready) {
        let others = together.iter().map(|other| other.files.as_slice());
        if together.len() < jobs && fits_beside(&step.files, others) {
            together.push(step);
        }
    }
    together
}
