//! Tasks that are the rows of a table, with their state in a cell.

use crate::model::import::document::{Document, Kind};
use crate::model::import::marks::{self, Checkbox};
use crate::model::import::note::Notes;
use crate::model::import::task::Task;
use crate::model::import::words::Words;

const STATES: Words = Words(
    "todo, to do, open, pending, planned, not started, in progress, wip, blocked, done, complete, completed",
);
const SIGNS: &str = "✅✔☑✓❌⬜☐🔲⏳🚧🔄⏸";

pub fn tasks(document: &Document, notes: &mut Notes) -> Vec<Task> {
    let rows = document
        .lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.kind == Kind::Row);
    let tasks: Vec<_> = rows
        .filter_map(|(index, line)| {
            let mut cells: Vec<_> = line
                .text
                .split('|')
                .map(str::trim)
                .filter(|cell| !cell.is_empty())
                .collect();
            let state = cells.remove(cells.iter().position(|cell| is_state(cell))?);
            let title = format!("{} ({state})", cells.join(" — "));
            let task = Task {
                done: marks::says_finished(state),
                ..Task::at(document, index, &title, line.heading)
            };
            (!cells.is_empty()).then_some(task)
        })
        .collect();
    if let Some(first) = tasks.first() {
        notes.guessed(
            first.line,
            "the steps were guessed: the table rows that have a state",
        );
    }
    tasks
}

fn is_state(cell: &str) -> bool {
    let is_short = cell.chars().count() < 20;
    is_short && (cell.starts_with(|c| SIGNS.contains(c)) || Checkbox::on(cell).is_some())
        || STATES.include(cell.trim_matches(|c: char| !c.is_alphanumeric()))
}
