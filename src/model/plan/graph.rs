//! The dependencies between steps.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::{Step, StepId};
use crate::base::text::Problem;

/// The steps with each after all that it depends on, otherwise as written.
/// Refuses repeated numbers, unknown dependencies and cycles.
pub fn dependency_order(steps: &[Step]) -> Result<Vec<&Step>, Problem> {
    let index = positions(steps)?;

    let mut dependents = vec![Vec::new(); steps.len()];
    for (position, step) in steps.iter().enumerate() {
        for needed in &step.depends_on {
            let Some(&needed) = index.get(needed) else {
                let message = format!(
                    "step {} depends on step {needed}, which does not exist",
                    step.id
                );
                return Err(about(
                    step,
                    message,
                    "name only this plan's steps in `depends on`",
                ));
            };
            dependents[needed].push(position);
        }
    }

    let mut unmet: Vec<usize> = steps.iter().map(|step| step.depends_on.len()).collect();
    let mut ready: BinaryHeap<_> = (0..steps.len())
        .filter(|&at| unmet[at] == 0)
        .map(Reverse)
        .collect();
    let mut order = Vec::with_capacity(steps.len());
    while let Some(Reverse(position)) = ready.pop() {
        order.push(&steps[position]);
        for &dependent in &dependents[position] {
            unmet[dependent] -= 1;
            if unmet[dependent] == 0 {
                ready.push(Reverse(dependent));
            }
        }
    }

    match unmet.iter().position(|&count| count > 0) {
        None => Ok(order),
        Some(stuck) => Err(cycle(steps, &index, &unmet, stuck)),
    }
}

fn positions(steps: &[Step]) -> Result<HashMap<StepId, usize>, Problem> {
    let mut index = HashMap::with_capacity(steps.len());
    for (position, step) in steps.iter().enumerate() {
        if index.insert(step.id, position).is_some() {
            return Err(about(
                step,
                format!("two steps are numbered {}", step.id),
                "give each step its own number",
            ));
        }
    }
    Ok(index)
}

/// Every stuck step waits on a stuck step, so following their dependencies leads to a cycle.
fn cycle(
    steps: &[Step],
    index: &HashMap<StepId, usize>,
    unmet: &[usize],
    mut at: usize,
) -> Problem {
    let mut path = Vec::new();
    while !path.contains(&at) {
        path.push(at);
        at = steps[at]
            .depends_on
            .iter()
            .map(|id| index[id])
            .find(|&next| unmet[next] > 0)
            .unwrap_or(at);
    }

    let in_cycle = path
        .iter()
        .skip_while(|&&position| position != at)
        .chain([&at]);
    let names: Vec<_> = in_cycle
        .map(|&position| steps[position].id.to_string())
        .collect();
    let message = format!(
        "steps depend on each other in a cycle: {}",
        names.join(" → ")
    );
    about(&steps[at], message, "remove one of these dependencies")
}

fn about(step: &Step, message: String, hint: &str) -> Problem {
    let problem = Problem::new(message, hint);

    // Steps of a plan object have no line.
    match step.line {
        0 => problem,
        line => problem.at_line(line),
    }
}
