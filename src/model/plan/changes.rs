//! What differs between two revisions of a plan.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Step, StepId};

/// Steps are matched by number.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct StepChanges {
    pub added: Vec<StepId>,
    pub changed: Vec<StepId>,
    pub removed: Vec<StepId>,
}

impl StepChanges {
    pub fn between(old: &[Step], new: &[Step]) -> Self {
        let mut before: HashMap<_, _> = old.iter().map(|step| (step.id, step)).collect();
        let mut changes = Self::default();
        for step in new {
            match before.remove(&step.id) {
                None => changes.added.push(step.id),
                Some(was)
                    if was.fingerprint() != step.fingerprint() || was.imported != step.imported =>
                {
                    changes.changed.push(step.id);
                }
                Some(_) => {}
            }
        }

        changes.removed = old
            .iter()
            .map(|step| step.id)
            .filter(|id| before.contains_key(id))
            .collect();
        changes
    }
}
