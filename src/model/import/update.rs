//! Importing a source again. Progress is recorded by step number, and holds while a step and all that it
//! depends on stay as they were. So each task gets back its number and, where it can, its exact wording.

use std::collections::{HashMap, HashSet, VecDeque};

use super::document::Document;
use super::marks::{Checkbox, TaskLabel};
use super::note::ImportNotes;
use super::order;
use super::task::{SECTION, SourceTask};
use crate::model::plan::{Step, StepId, dependency_order};

/// The steps that an earlier import made, and how far the work on them is.
#[derive(Debug, Default)]
pub struct EarlierImport {
    pub steps: Vec<Step>,
    /// The steps that were completed since.
    pub done: HashSet<StepId>,
}

impl EarlierImport {
    /// Takes `steps` numbered from 1, one for each of `tasks`.
    pub(super) fn carry_over(
        &self,
        steps: &mut [Step],
        tasks: &[SourceTask],
        document: &Document,
        notes: &mut ImportNotes,
    ) {
        let matches = self.matches(steps);
        self.renumber(steps, &matches);

        // Steps that ask for something else now.
        let mut changed = HashSet::new();
        // Steps that are exactly as they were.
        let mut intact = HashSet::new();
        for position in positions_in_dependency_order(steps) {
            let step = &mut steps[position];
            let task = &tasks[position];
            let Some(old) = matches[position] else {
                continue;
            };
            if substance(old) != substance(step) {
                changed.insert(old.id);
                continue;
            }

            // A person may have given it a check or corrected its files, which the source lacks.
            step.files.clone_from(&old.files);
            step.verify.clone_from(&old.verify);
            step.check.clone_from(&old.check);
            step.local_only = old.local_only;

            let follows_a_change = step.depends_on.iter().any(|id| changed.contains(id));
            if follows_a_change && order::is_stated(task, document) {
                changed.insert(step.id);
            } else if self.done.contains(&step.id) && !old.imported {
                let has_same_label = TaskLabel::of(old.title()) == TaskLabel::of(step.title());
                if has_same_label && old.depends_on.iter().all(|id| intact.contains(id)) {
                    // It is done, so it need not wait for a step that was put before it since.
                    *step = old.clone();
                } else {
                    let message =
                        "stays done, but as asserted: its label or a step before it changed";
                    notes.guessed(task.line, message);
                    step.imported = true;
                }
            }

            if step.fingerprint() == old.fingerprint() && step.imported == old.imported {
                intact.insert(step.id);
            }
        }
    }

    /// For each new step, the old one that it continues: by its whole text, else its title, else its label.
    fn matches(&self, steps: &[Step]) -> Vec<Option<&Step>> {
        let keys: [fn(&Step) -> Option<String>; 4] = [
            |step| Some(step.description.clone()),
            |step| Some(substance(step)),
            |step| Some(unlabelled(step.title()).to_owned()),
            |step| TaskLabel::of(step.title()).map(|label| label.number),
        ];

        let mut matches = vec![None; steps.len()];
        let mut used = HashSet::new();
        for key in keys {
            let mut free: HashMap<String, VecDeque<&Step>> = HashMap::new();
            for old in self.steps.iter().filter(|old| !used.contains(&old.id)) {
                if let Some(key) = key(old) {
                    free.entry(key).or_default().push_back(old);
                }
            }

            for (step, found) in steps
                .iter()
                .zip(&mut matches)
                .filter(|(_, found)| found.is_none())
            {
                *found = key(step).and_then(|key| free.get_mut(&key)?.pop_front());
                used.extend(found.map(|old: &Step| old.id));
            }
        }
        matches
    }

    /// New steps get numbers that no earlier step had.
    fn renumber(&self, steps: &mut [Step], matches: &[Option<&Step>]) {
        let mut last = self.steps.iter().map(|step| step.id).max().unwrap_or(0);
        let mut unused = || {
            last = last.saturating_add(1);
            last
        };
        let ids: Vec<_> = matches
            .iter()
            .map(|old| old.map_or_else(&mut unused, |old| old.id))
            .collect();

        for step in steps {
            step.id = ids[step.id as usize - 1];
            for id in &mut step.depends_on {
                *id = ids[*id as usize - 1];
            }
        }
    }
}

fn positions_in_dependency_order(steps: &[Step]) -> Vec<usize> {
    let positions: HashMap<_, _> = steps.iter().map(|step| step.id).zip(0..).collect();
    let order = dependency_order(steps).unwrap_or_default();
    order.iter().map(|step| positions[&step.id]).collect()
}

/// What a step asks for, without its label, its ticks or the headings that it stands under.
fn substance(step: &Step) -> String {
    let lines = unlabelled(&step.description)
        .lines()
        .filter(|line| !line.starts_with(SECTION));
    let words = lines.flat_map(|line| {
        Checkbox::on(line)
            .map_or(line, |checkbox| checkbox.text)
            .split_whitespace()
    });
    words.collect::<Vec<_>>().join(" ")
}

fn unlabelled(text: &str) -> &str {
    let title = text.lines().next().unwrap_or_default();
    TaskLabel::of(title)
        .and_then(|label| text.get(label.end..))
        .unwrap_or(text)
}
