//! The dependencies between steps.

use std::collections::HashMap;

use super::{Ink, Look, steps, width};
use crate::base::text;
use crate::model::plan::{self, Step, StepId};
use crate::model::session::StepStatus;

/// The steps in stages. Those of one stage depend only on earlier stages, so they can run side by side.
pub fn stages(steps: &[Step]) -> Vec<Vec<&Step>> {
    let mut depths: HashMap<StepId, usize> = HashMap::new();
    let mut stages: Vec<Vec<&Step>> = Vec::new();
    for step in plan::dependency_order(steps).unwrap_or_default() {
        let dependencies = step.depends_on.iter().filter_map(|id| depths.get(id));
        let depth = dependencies.max().map_or(0, |deepest| deepest + 1);
        depths.insert(step.id, depth);

        if depth == stages.len() {
            stages.push(Vec::new());
        }
        stages[depth].push(step);
    }
    stages
}

pub fn graph(look: &Look, steps: &[Step], progress: &[StepStatus]) -> String {
    if steps.is_empty() {
        return "The plan has no steps.\n".to_owned();
    }

    let progress: HashMap<_, _> = progress.iter().map(|step| (step.id, step)).collect();
    let mut out = String::new();
    for (index, stage) in stages(steps).iter().enumerate() {
        let arrow = if index > 0 { "  ↓\n" } else { "" };
        out += &look.line(Ink::Faint, format!("{arrow}Stage {}", index + 1));

        for step in stage {
            out += &step_line(look, step, progress.get(&step.id).copied());
        }
    }
    out
}

fn step_line(look: &Look, step: &Step, status: Option<&StepStatus>) -> String {
    let sign = match status {
        Some(status) => steps::sign(look, status),
        None => look.paint(Ink::Faint, "○"),
    };
    let needs = match step.depends_on.as_slice() {
        [] => String::new(),
        ids => format!("  ← {}", text::listed(ids)),
    };

    let title = look.fit(step.title(), 10 + width(&needs));
    let needs = look.paint(Ink::Faint, needs);
    format!("  {sign} {}. {title}{needs}\n", step.id)
}
