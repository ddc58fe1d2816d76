//! What each task waits for: what the source states, its own subtasks, and the order it is written in.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::document::Document;
use super::marks::Label;
use super::note::Notes;
use super::task::Task;
use super::words::Words;
use crate::base::text;
use crate::model::plan::StepId;

const DEPENDS: Words =
    Words("depends, depend on, dependencies, dependency, blocked by, 依赖, 依存");
/// These are everyday words too, so only an id such as `T004` counts after them.
const FOLLOWS: Words = Words("after, requires, needs");
const FILLER: Words = Words("on, and, task, tasks, step, steps, phase, phases");

/// When a task waits for those written before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Always,
    UnlessStated,
    Never,
}

/// For each task, the numbers of the steps that it depends on. They never form a cycle.
pub fn dependencies(
    tasks: &[Task],
    order: Order,
    document: &Document,
    notes: &mut Notes,
) -> Vec<Vec<StepId>> {
    let mut graph = Graph {
        needs: vec![BTreeSet::new(); tasks.len()],
        needed: vec![false; tasks.len()],
    };
    let keys = Keys::of(tasks);
    let mut stated = vec![false; tasks.len()];
    for (position, task) in tasks.iter().enumerate() {
        for reference in references(task, document) {
            stated[position] = true;
            match keys.resolve(&reference, position) {
                Some(needed) if graph.add_all(position, needed.clone()) => {}
                Some(_) => notes.skipped(
                    task.line,
                    format!("the dependency on `{reference}` would close a cycle"),
                ),
                None if reference == "none" => {}
                None => notes.skipped(
                    task.line,
                    format!(
                        "the dependency `{}` is not a task here",
                        text::printable(&reference)
                    ),
                ),
            }
        }
    }
    for (position, task) in tasks.iter().enumerate().filter(|(_, task)| !task.optional) {
        task.parent.map(|parent| graph.add(parent, position));
    }
    if order != Order::Never && tasks.len() > 1 {
        notes.guessed(
            None,
            "each step waits for those before it, unless the source marks it as parallel",
        );
        graph.chain(tasks, |position| {
            order == Order::Always || !stated[position]
        });
    }
    graph
        .needs
        .iter()
        .map(|needs| {
            needs
                .iter()
                .map(|&position| position as StepId + 1)
                .collect()
        })
        .collect()
}

/// Whether the source says in so many words what `task` depends on.
pub fn is_stated(task: &Task, document: &Document) -> bool {
    !references(task, document).is_empty()
}

struct Graph {
    needs: Vec<BTreeSet<usize>>,
    /// Whether anything depends on it.
    needed: Vec<bool>,
}

impl Graph {
    /// Adds the dependency unless it would close a cycle.
    fn add(&mut self, task: usize, needed: usize) -> bool {
        if self.needs[task].contains(&needed) {
            return true;
        }
        if task == needed || self.needed[task] && self.reaches(needed, task) {
            return false;
        }
        self.needed[needed] = true;
        self.needs[task].insert(needed);
        true
    }

    /// Whether all of them could be added.
    fn add_all(&mut self, task: usize, needed: RangeInclusive<usize>) -> bool {
        needed.filter(|&needed| !self.add(task, needed)).count() == 0
    }

    fn reaches(&self, from: usize, to: usize) -> bool {
        let (mut seen, mut next) = (vec![false; self.needs.len()], vec![from]);
        while let Some(task) = next.pop().filter(|_| !seen[to]) {
            next.extend(
                self.needs[task]
                    .iter()
                    .filter(|&&needed| !std::mem::replace(&mut seen[needed], true)),
            );
        }
        seen[to]
    }

    /// Makes each wave wait for the loose ends of what came before. A wave is one task, or a run of
    /// parallel ones in a section. A parent has its turn after its subtasks, and waits through them.
    fn chain(&mut self, tasks: &[Task], follows: impl Fn(usize) -> bool) {
        let is_parallel = |task: &Task| task.title.contains("[P]") || task.title.contains("(P)");
        let together = |&a: &usize, &b: &usize| {
            is_parallel(&tasks[a])
                && is_parallel(&tasks[b])
                && tasks[a].section == tasks[b].section
                && tasks[a].parent == tasks[b].parent
        };
        let mut ends: BTreeSet<usize> = BTreeSet::new();
        for wave in children_first(tasks).chunk_by(together) {
            for &task in wave.iter().filter(|&&task| follows(task)) {
                let waits_through_subtask = self.needs[task]
                    .iter()
                    .any(|&needed| tasks[needed].parent == Some(task));
                for &end in ends.iter().filter(|_| !waits_through_subtask) {
                    self.add(task, end);
                }
            }
            let required = wave.iter().filter(|&&task| !tasks[task].optional);
            ends.retain(|end| !required.clone().any(|&task| self.needs[task].contains(end)));
            ends.extend(required);
        }
    }
}

fn children_first(tasks: &[Task]) -> Vec<usize> {
    let mut last: Vec<_> = (0..tasks.len()).collect();
    for (position, task) in tasks.iter().enumerate().rev() {
        if let Some(parent) = task.parent {
            last[parent] = last[parent].max(last[position]);
        }
    }
    let mut order: Vec<_> = (0..tasks.len()).collect();
    order.sort_by_key(|&position| (last[position], std::cmp::Reverse(position)));
    order
}

/// The positions of the tasks that have each key.
struct Keys<'a>(HashMap<&'a str, Vec<usize>>);

impl<'a> Keys<'a> {
    fn of(tasks: &'a [Task]) -> Self {
        let mut keys: HashMap<_, Vec<_>> = HashMap::new();
        for (position, task) in tasks.iter().enumerate() {
            task.key
                .iter()
                .for_each(|key| keys.entry(key.as_str()).or_default().push(position));
        }
        Self(keys)
    }

    /// The tasks that a key or a range of keys names. Where numbering restarts, the nearest is meant.
    fn resolve(&self, reference: &str, from: usize) -> Option<RangeInclusive<usize>> {
        let find = |key: &str| {
            let positions = self
                .0
                .get(key)
                .or_else(|| self.0.get(key.strip_prefix('t')?))?;
            positions
                .iter()
                .copied()
                .min_by_key(|position| position.abs_diff(from))
        };
        let ends = || {
            reference
                .split_once(['-', '–'])
                .and_then(|(first, last)| Some(find(first)?..=find(last)?))
        };
        find(reference).map(|only| only..=only).or_else(ends)
    }
}

fn references(task: &Task, document: &Document) -> Vec<String> {
    let mut found = task.needs.clone();
    for line in task.lines(document).filter(|line| line.is_words()) {
        let text = line.text.to_lowercase();
        found.extend(DEPENDS.followers(&text).flat_map(listed));
        found.extend(
            FOLLOWS
                .followers(&text)
                .flat_map(listed)
                .filter(|word| word.starts_with('t')),
        );
    }
    found
}

/// The numbers that `text` starts with: `on T003, T005-T007`, or `: Task 1 and Task 2`.
fn listed(text: &str) -> Vec<String> {
    let words = text.split(|c: char| c.is_whitespace() || ",;:&+*_`#[]()：、".contains(c));
    let mut words = words
        .map(|word| word.trim_end_matches('.'))
        .filter(|word| !word.is_empty())
        .peekable();
    let (mut found, mut counted) = (
        Vec::new(),
        text.trim_start_matches([' ', '*', 'o', 'n'])
            .starts_with(':'),
    );
    while let Some(word) = words.next() {
        let is_number = Label::of(&format!(
            "{}.",
            word.split(['-', '–']).next().unwrap_or(word).to_uppercase()
        ))
        .is_some();
        // `depends on 3 services` names no task.
        let is_quantity = !counted
            && word.parse::<u32>().is_ok()
            && words
                .peek()
                .is_some_and(|next| next.starts_with(char::is_alphabetic) && !FILLER.include(next));
        if is_number && !is_quantity || word == "none" {
            found.push(word.to_owned());
        } else if FILLER.include(word) {
            counted |= !matches!(word, "on" | "and");
        } else {
            break;
        }
    }
    found
}
