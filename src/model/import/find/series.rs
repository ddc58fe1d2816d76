//! Tasks that are a series of headings or list items. A plan in prose has several such series: its design,
//! its risks and its tests are numbered too. They are ranked by how plainly they are the work.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::items;
use crate::model::import::document::{BOLD, Document, Heading};
use crate::model::import::marks::{self, Label};
use crate::model::import::note::Notes;
use crate::model::import::task::Task;
use crate::model::import::words::Words;
use crate::model::plan::blocks;

/// The word `Task` in a heading.
pub const TASK: Words = Words("task, tarea, tarefa, tâche, aufgabe, задача, 任务, 任務, タスク");
const WORK: Words = Words(
    "implement*, steps, step-by-step, tasks, phases, milestones, execution, roadmap, todo*, work, order, \
     étapes, pasos, schritte, umsetzung, реализац, шаги, этапы, 实施, 实现, 實作, 步骤, 步驟, 実装, 手順, 구현, 단계",
);
const PERHAPS_WORK: Words = Words(
    "plan, changes, approach, solution, fix, fixes, modif*, план, изменени, 计划, 方案, 改动, 修改, 変更, 변경",
);
const NOT_WORK: Words = Words(
    "verif*, validat*, test*, risk*, context, background, goal*, design, decision*, question*, criteria, \
     scope, alternative*, option*, problem*, cause*, current, requirement*, rollback, note*, future, \
     consideration*, summary, провер, риск, контекст, 验证, 风险, 背景, 目标, 検証, 검증",
);

/// Siblings of one kind.
pub struct Series {
    /// Each member's lines. Of a list item, only the first.
    members: Vec<Range<usize>>,
    form: Form,
    /// The heading above the first member.
    parent: Option<usize>,
    rank: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Bullets,
    Headings,
    NumberedItems,
    NumberedHeadings,
    /// `Phase 1`, `Phase 2`.
    Counted(&'static str),
}

/// The series that is most likely the steps.
pub fn best(document: &Document) -> Option<Series> {
    let all: Vec<_> = heading_series(document)
        .chain(item_series(document))
        .collect();
    // What is numbered inside a phase is that phase's detail.
    let in_phase = |series: &Series| document.trail(series.parent).any(is_counted);
    let depth = |series: &Series| document.trail(series.parent).count();
    let lone = |series: &Series| series.members.len() == 1;
    all.into_iter()
        .filter(|series| series.rank > 0)
        .max_by_key(|series| {
            (
                !in_phase(series) && !lone(series),
                series.rank,
                series.form,
                Reverse(depth(series)),
                series.members.len(),
            )
        })
}

/// A task for each heading that is counted with one of `words`, at the outermost level that has any.
pub fn headed(document: &Document, words: Words, notes: &mut Notes) -> Vec<Task> {
    let is_task = |heading: &Heading| {
        (2..BOLD).contains(&heading.level)
            && heading
                .label
                .as_ref()
                .is_some_and(|label| words.include(label.word))
    };
    let outermost = document
        .headings
        .iter()
        .filter(|heading| is_task(heading) && !document.trail(heading.parent).any(is_task));
    outermost
        .map(|heading| task(document, heading, notes))
        .collect()
}

impl Series {
    fn new(
        document: &Document,
        form: Form,
        parent: Option<usize>,
        members: Vec<Range<usize>>,
    ) -> Self {
        let above = document.trail(parent).next().map(|heading| heading.text);
        let says = |words: Words| above.is_some_and(|text| words.occur_in(text));
        let place = match () {
            () if says(NOT_WORK) => -3,
            () if says(WORK) => 4,
            () if says(PERHAPS_WORK) => 3,
            // Straight under the title, or under a heading in a language that the lists above lack.
            () if above
                .is_none_or(|text| text.contains(|c: char| c.is_alphabetic() && !c.is_ascii())) =>
            {
                1
            }
            () => 0,
        };
        let form_rank = match form {
            Form::Bullets | Form::Headings => -2,
            Form::NumberedItems => 0,
            Form::NumberedHeadings => 2,
            Form::Counted(_) => 6,
        };
        Self {
            members,
            form,
            parent,
            rank: place + form_rank,
        }
    }

    /// Whether both its form and its place, or its own words, say that it is the work.
    pub fn is_plain_to_see(&self) -> bool {
        self.rank >= 4
    }

    pub fn covers(&self, line: usize) -> bool {
        self.members
            .first()
            .zip(self.members.last())
            .is_some_and(|(first, last)| (first.start..last.end).contains(&line))
    }

    /// Its tasks, with a note that says what they were taken from.
    pub fn guess(&self, document: &Document, notes: &mut Notes) -> Vec<Task> {
        let starts: Vec<_> = self.members.iter().map(|lines| lines.start).collect();
        let (what, tasks) = match self.form {
            Form::Bullets | Form::NumberedItems => {
                ("list items", items::tasks(document, &starts, notes))
            }
            _ => {
                let headings = starts
                    .iter()
                    .filter_map(|&start| document.lines[start].heading);
                (
                    "headings",
                    headings
                        .map(|index| task(document, &document.headings[index], notes))
                        .collect(),
                )
            }
        };
        let under = document
            .trail(self.parent)
            .next()
            .map(|heading| format!(" under \"{}\"", heading.text));
        let message = format!(
            "the steps were guessed: the {what}{} that start here",
            under.unwrap_or_default()
        );
        notes.guessed(tasks.first().map(|task| task.line), message);
        tasks
    }
}

fn is_counted(heading: &Heading) -> bool {
    heading
        .label
        .as_ref()
        .is_some_and(|label| !label.word.is_empty())
}

fn heading_series(document: &Document) -> impl Iterator<Item = Series> {
    let mut siblings: BTreeMap<_, Vec<&Heading>> = BTreeMap::new();
    for heading in document
        .headings
        .iter()
        .filter(|heading| !heading.text.is_empty())
    {
        let key = match &heading.label {
            None => (Form::Headings, heading.parent, heading.level),
            Some(Label { word: "", .. }) => (Form::NumberedHeadings, heading.parent, heading.level),
            // Phases go on across the sections that group them, but a recap of them starts over.
            Some(label) => (Form::Counted(label.word), None, heading.level),
        };
        siblings.entry(key).or_default().push(heading);
    }
    siblings
        .into_iter()
        .flat_map(move |((form, ..), headings)| {
            let starts_over = |a: &Heading, b: &Heading| {
                a.parent != b.parent
                    && document
                        .trail(b.parent)
                        .next()
                        .is_some_and(|above| NOT_WORK.occur_in(above.text))
            };
            let runs = headings
                .chunk_by(|a, b| !starts_over(a, b))
                .filter(|run| run.len() > 1 || run[0].level > 1);
            let lines =
                |run: &[&Heading]| run.iter().map(|heading| heading.lines.clone()).collect();
            runs.map(|run| Series::new(document, form, run[0].parent, lines(run)))
                .collect::<Vec<_>>()
        })
}

fn item_series(document: &Document) -> impl Iterator<Item = Series> {
    let mut lists: BTreeMap<_, Vec<Range<usize>>> = BTreeMap::new();
    for (index, line) in document.lines.iter().enumerate() {
        if line.is_prose()
            && line.is_item()
            && line.indent() < 2
            && !blocks::after_marker(line.text).is_empty()
        {
            let numbered = line
                .text
                .trim_start()
                .starts_with(|c: char| c.is_ascii_digit());
            let form = if numbered {
                Form::NumberedItems
            } else {
                Form::Bullets
            };
            lists
                .entry((line.heading, form))
                .or_default()
                .push(index..index + 1);
        }
    }
    lists
        .into_iter()
        .map(|((parent, form), members)| Series::new(document, form, parent, members))
}

/// A heading is done if it says so, or its status line does, or it has checkboxes and all are ticked.
fn task(document: &Document, heading: &Heading, notes: &mut Notes) -> Task {
    let mut task = Task::at(document, heading.lines.start, heading.text, heading.parent);
    task.details = (heading.lines.start + 1..heading.lines.end).collect();
    let lines = || {
        document.lines[heading.lines.clone()]
            .iter()
            .filter(|line| line.is_prose())
    };
    let status = lines().take(12).find_map(|line| {
        let (name, status) = blocks::after_marker(line.text).split_once(':')?;
        name.trim_matches(['*', '_'])
            .eq_ignore_ascii_case("status")
            .then_some(status)
    });
    let ticks: Vec<_> = lines()
        .filter_map(|line| line.checkbox)
        .map(|checkbox| checkbox.is_ticked())
        .collect();
    let says_so = status.map_or_else(
        || marks::is_marked_finished(heading.text),
        marks::says_finished,
    );
    if says_so {
        notes.guessed(
            task.line,
            "read as done, from its heading or its status line",
        );
    }
    task.done = says_so || status.is_none() && !ticks.is_empty() && !ticks.contains(&false);
    task
}
