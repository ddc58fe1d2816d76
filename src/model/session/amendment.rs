//! What an amendment does to the approved steps, and why its authors ask for it.

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::plan::{Plan, Step, StepId, dependency_order};

/// Why one of the changes that an open amendment has gathered was proposed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct AmendmentReason {
    /// The step that it changed, unless a whole plan was submitted.
    pub step: Option<StepId>,
    /// Who said it: a person, or their agent.
    pub by: String,
    pub text: String,
}

impl AmendmentReason {
    /// Such as `step 2, asha's agent`.
    pub fn origin(&self) -> String {
        match self.step {
            Some(step) => format!("step {step}, {}", self.by),
            None => self.by.clone(),
        }
    }
}

/// The steps of `approved` that cannot be done while `proposed` waits: those that it removes, or
/// changes by more than added files.
pub(super) fn held_steps(approved: &Plan, proposed: &Plan) -> HashSet<StepId> {
    let proposed = by_number(proposed);
    let goes_on = |old: &Step| {
        let new = proposed.get(&old.id);
        new.is_some_and(|new| new.only_adds_files_to(old) && new.imported == old.imported)
    };

    let held = approved.steps().iter().filter(|old| !goes_on(old));
    held.map(|step| step.id).collect()
}

/// The steps that list a file in `old` and no longer in `new`, and all that depend on them.
pub(super) fn narrowed_steps(old: &Plan, new: &Plan) -> HashSet<StepId> {
    let old = by_number(old);

    let mut narrowed = HashSet::new();
    for step in dependency_order(new.steps()).unwrap_or_default() {
        let lost_a_file = old
            .get(&step.id)
            .is_some_and(|old| !step.keeps_files_of(old));
        if lost_a_file || step.depends_on.iter().any(|id| narrowed.contains(id)) {
            narrowed.insert(step.id);
        }
    }
    narrowed
}

fn by_number(plan: &Plan) -> HashMap<StepId, &Step> {
    plan.steps().iter().map(|step| (step.id, step)).collect()
}
