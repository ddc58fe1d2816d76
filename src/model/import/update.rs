//! Importing a source again. Progress is recorded by step number, and holds while a step and all that it
//! depends on stay as they were. So each task gets back its number and, where it can, its exact wording.

use std::collections::{HashMap, HashSet, VecDeque};

use super::document::Document;
use super::marks::{Checkbox, Label};
use super::note::Notes;
use super::order;
use super::task::{SECTION, Task};
use crate::model::plan::{Step, StepId, dependency_order};

/// The steps that an earlier import made, and how far the work on them is.
#[derive(Debug, Default)]
pub struct Earlier {
    pub steps: Vec<Step>,
    /// The steps that were completed since.
    pub done: HashSet<StepId>,
}

impl Earlier {
    /// Takes `steps` numbered from 1, one for each of `tasks`.
    pub(super) fn carry_over(
        &self,
        steps: &mut [Step],
        tasks: &[Task],
        document: &Document,
        notes: &mut Notes,
    ) {
        let matches = self.matches(steps);
        self.renumber(steps, &matches);
        let positions: HashMap<_, _> = steps
            .iter()
            .enumerate()
            .map(|(position, step)| (step.id, position))
            .collect();
        let order: Vec<_> = dependency_order(steps)
            .unwrap_or_default()
            .iter()
            .map(|step| positions[&step.id])
            .collect();
        // Steps that ask for something else now, and steps that are exactly as they were.
        let (mut redone, mut intact) = (HashSet::new(), HashSet::new());
        for position in order {
            let (step, task) = (&mut steps[position], &tasks[position]);
            let Some(old) = matches[position].filter(|old| substance(old) == substance(step))
            else {
                redone.extend(matches[position].map(|old| old.id));
                continue;
            };
            // A person may have given it a check or corrected its files, which the source knows nothing of.
            let Step {
                id,
                description,
                depends_on,
                imported,
                ..
            } = std::mem::take(step);
            *step = Step {
                id,
                description,
                depends_on,
                imported,
                ..old.clone()
            };
            if step.depends_on.iter().any(|id| redone.contains(id))
                && order::is_stated(task, document)
            {
                redone.insert(id);
            } else if self.done.contains(&id) && !old.imported {
                let same_label = Label::of(old.title()) == Label::of(step.title());
                if same_label && old.depends_on.iter().all(|id| intact.contains(id)) {
                    // It is done, so a step that was put before it since is nothing to wait for.
                    *step = old.clone();
                } else {
                    notes.guessed(
                        task.line,
                        "stays done, but as asserted: its label or a step before it changed",
                    );
                    step.imported = true;
                }
            }
            if step.fingerprint() == old.fingerprint() && step.imported == old.imported {
                intact.insert(id);
            }
        }
    }

    /// For each new step, the old one that it continues: by its whole text, else its title, else its label.
    fn matches(&self, steps: &[Step]) -> Vec<Option<&Step>> {
        let keys: [fn(&Step) -> Option<String>; 4] = [
            |step| Some(step.description.clone()),
            |step| Some(substance(step)),
            |step| Some(unlabelled(step.title()).to_owned()),
            |step| Label::of(step.title()).map(|label| label.number),
        ];
        let mut matches = vec![None; steps.len()];
        let mut used = HashSet::new();
        for key in keys {
            let mut free: HashMap<String, VecDeque<&Step>> = HashMap::new();
            for old in self.steps.iter().filter(|old| !used.contains(&old.id)) {
                key(old)
                    .into_iter()
                    .for_each(|key| free.entry(key).or_default().push_back(old));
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
            step.depends_on
                .iter_mut()
                .for_each(|id| *id = ids[*id as usize - 1]);
        }
    }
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
    Label::of(title)
        .and_then(|label| text.get(label.end..))
        .unwrap_or(text)
}
