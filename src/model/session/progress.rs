//! The state of each step of the live plan.

use std::collections::HashSet;

use super::authority::Authority;
use super::{Live, StepState, StepStatus, amendment};
use crate::model::plan::{Plan, StepId};

/// The steps of the revision in force, or else of the latest.
pub(super) fn steps(authority: &Authority, live: &Live) -> Vec<StepStatus> {
    let in_force = authority.in_force.as_ref().map(|(revision, _)| revision);
    let revision = in_force.unwrap_or(&live.head);
    let Ok(plan) = &revision.plan else {
        return Vec::new();
    };
    let held = held_by_amendment(plan, live);

    let mut steps = Vec::new();
    for step in plan.steps() {
        steps.push(StepStatus {
            id: step.id,
            description: step.description.clone(),
            files: step.files.clone(),
            depends_on: step.depends_on.clone(),
            verification: step.verification(),
            status: StepState::Waiting,
            evidence: authority.evidence_for(live, revision, step),
            claimed_by: None,
            held: held.contains(&step.id),
            stale: false,
        });
    }

    let done: HashSet<_> = steps
        .iter()
        .filter(|step| step.evidence.is_some())
        .map(|step| step.id)
        .collect();
    for step in &mut steps {
        if done.contains(&step.id) {
            step.status = StepState::Done;
            continue;
        }

        step.claimed_by = authority.claims.get(&step.id).cloned();
        let is_unblocked = step.depends_on.iter().all(|id| done.contains(id));
        if in_force.is_some() && is_unblocked && !step.held {
            step.status = match step.claimed_by {
                Some(_) => StepState::Claimed,
                None => StepState::Ready,
            };
        }
    }
    steps
}

fn held_by_amendment(plan: &Plan, live: &Live) -> HashSet<StepId> {
    match &live.head.plan {
        Ok(proposed) if proposed.digest() != plan.digest() => amendment::held_steps(plan, proposed),
        _ => HashSet::new(),
    }
}
