//! Where each dialect keeps its tasks.

mod items;
pub mod series;
mod table;
mod todos;

use std::collections::HashSet;

use super::Dialect;
use super::document::{Document, Kind, Line};
use super::front::Front;
use super::marks::{self, Label};
use super::note::Notes;
use super::task::Task;
use super::words::Words;

pub fn tasks(dialect: Dialect, document: &Document, front: &Front, notes: &mut Notes) -> Vec<Task> {
    let boxes = |notes: &mut Notes, wanted: &dyn Fn(usize) -> bool| {
        let starts: Vec<_> = document
            .checkboxes()
            .map(|(index, _)| index)
            .filter(|&index| wanted(index))
            .collect();
        items::tasks(document, &starts, notes)
    };
    let tasks = match dialect {
        Dialect::Cursor if !front.todos().is_empty() => todos::tasks(front, notes),
        Dialect::Cursor => boxes(notes, &|index| is_under(document, index, "to-dos")),
        Dialect::ExecPlan => boxes(notes, &|index| is_under(document, index, "progress")),
        Dialect::Backlog => {
            let criteria = acceptance_criteria(document);
            let tasks = boxes(notes, &|index| criteria.contains(&index));
            if tasks.is_empty() {
                vec![whole_file(front, notes)]
            } else {
                tasks
            }
        }
        Dialect::SpecKit => match sections_with_ids(document) {
            sections if sections.is_empty() => series::headed(document, Words("t"), notes),
            sections => boxes(notes, &|index| {
                sections.contains(&document.lines[index].heading)
            }),
        },
        Dialect::Superpowers => series::headed(document, series::TASK, notes),
        Dialect::FreeForm => match series::best(document) {
            Some(series) => series.guess(document, notes),
            None => table::tasks(document, notes),
        },
        Dialect::OpenSpec | Dialect::Kiro | Dialect::Checklist | Dialect::GitPlan => {
            boxes(notes, &|_| true)
        }
    };
    report_the_rest(&tasks, dialect, document, notes);
    tasks
}

/// Whether the line is below a heading that starts with the word `name`.
pub fn is_under(document: &Document, index: usize, name: &'static str) -> bool {
    document
        .trail(document.lines[index].heading)
        .any(|heading| {
            let words = heading
                .text
                .trim_start_matches(|c: char| !c.is_alphabetic());
            words
                .get(..name.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(name))
        })
}

/// Backlog.md marks them with comments; its older files have only the heading.
fn acceptance_criteria(document: &Document) -> std::ops::Range<usize> {
    let marker = |name| {
        document
            .lines
            .iter()
            .position(|line| line.kind == Kind::Comment && line.text.contains(name))
    };
    let section = || {
        document
            .headings
            .iter()
            .find(|heading| Words("acceptance criteria").occur_in(heading.text))
    };
    match (marker("AC:BEGIN"), marker("AC:END")) {
        (Some(begin), Some(end)) if begin + 1 < end => begin..end,
        _ => section().map_or(0..0, |heading| heading.lines.clone()),
    }
}

fn whole_file(front: &Front, notes: &mut Notes) -> Task {
    notes.guessed(
        None,
        "the task has no acceptance criteria, so it is the one step",
    );
    Task {
        line: front.yaml_line,
        title: crate::base::text::one_line(
            &front.title().unwrap_or_else(|| "Do the task".to_owned()),
        ),
        done: front
            .text("status")
            .is_some_and(|status| marks::says_finished(&status)),
        ..Task::default()
    }
}

/// spec-kit files end with checklists about the file itself. Those have no `T001`.
fn sections_with_ids(document: &Document) -> HashSet<Option<usize>> {
    let has_id = |text| Label::of(text).is_some_and(|label| label.word == "t");
    let with_ids = document
        .checkboxes()
        .filter(|(_, checkbox)| has_id(checkbox.text));
    with_ids
        .map(|(index, _)| document.lines[index].heading)
        .collect()
}

/// Names every checkbox that is not a step, and every task heading that a fence hides.
fn report_the_rest(tasks: &[Task], dialect: Dialect, document: &Document, notes: &mut Notes) {
    let taken: HashSet<_> = tasks.iter().filter_map(|task| task.head.first()).collect();
    let within: HashSet<_> = tasks.iter().flat_map(|task| &task.details).collect();
    for (index, line) in document
        .lines
        .iter()
        .enumerate()
        .filter(|(index, _)| !taken.contains(index))
    {
        if let Some(checkbox) = line
            .checkbox
            .filter(|checkbox| line.is_item() || !checkbox.text.is_empty())
        {
            let reason = match line.kind {
                Kind::Code(_) => "it is in a code block",
                Kind::Comment => "it is in a comment",
                _ if checkbox.text.is_empty() => "it is empty",
                _ if line.is_quoted() => "it is in a quotation",
                _ if within.contains(&index) => "it is part of the step above it",
                _ => "it is not in the list of tasks",
            };
            notes.skipped(
                line.number,
                format!("checkbox not taken as a step: {reason}"),
            );
        } else if dialect != Dialect::Checklist && is_hidden_heading(line) {
            notes.skipped(
                line.number,
                "heading not taken as a step: it is in a code block",
            );
        }
    }
    if tasks.is_empty() {
        notes.guessed(None, "no steps were found, so the plan is text alone");
    }
}

fn is_hidden_heading(line: &Line) -> bool {
    matches!(line.kind, Kind::Code(_))
        && line.text.starts_with("##")
        && Label::of(line.text).is_some_and(|label| !label.word.is_empty())
}
