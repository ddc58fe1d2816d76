//! The dependencies between steps.

use std::collections::HashMap;

use super::{Ink, Look, steps};
use crate::model::plan::{self, Step, StepId};
use crate::model::session::StepStatus;

/// The steps in stages. Those of one stage depend only on earlier stages, so they can run side by side.
pub fn stages(steps: &[Step]) -> Vec<Vec<&Step>> {
    let mut depths: HashMap<StepId, usize> = HashMap::new();
    let mut stages: Vec<Vec<&Step>> = Vec::new();
    for step in plan::dependency_order(steps).unwrap_or_default() {
        let depth = step
            .depends_on
            .iter()
            .filter_map(|id| depths.get(id))
            .max()
            .map_or(0, |deepest| deepest + 1);
        depths.insert(step.id, depth);
        stages.resize(stages.len().max(depth + 1), Vec::new());
        stages[depth].push(step);
    }
    stages
}

pub fn graph(look: &Look, all: &[Step], progress: &[StepStatus]) -> String {
    let progress: HashMap<_, _> = progress.iter().map(|step| (step.id, step)).collect();
    let mut out = String::new();
    for (index, stage) in stages(all).iter().enumerate() {
        out += &look.paint(
            Ink::Faint,
            format!(
                "{}Stage {}",
                if index > 0 { "  ↓\n" } else { "" },
                index + 1
            ),
        );
        out.push('\n');
        for step in stage {
            let (sign, ink) = progress
                .get(&step.id)
                .map_or(("○", Ink::Faint), |step| steps::mark(step));
            let needs = if step.depends_on.is_empty() {
                String::new()
            } else {
                format!("  ← {}", crate::base::text::listed(&step.depends_on))
            };
            let title = look.fit(step.title(), 10 + super::width(&needs));
            out += &format!(
                "  {} {}. {title}{}\n",
                look.paint(ink, sign),
                step.id,
                look.paint(Ink::Faint, needs)
            );
        }
    }
    if out.is_empty() {
        "The plan has no steps.\n".to_owned()
    } else {
        out
    }
}
