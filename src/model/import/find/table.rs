//! Tasks that are the rows of a table, with their state in a cell.

use crate::model::import::document::{Document, LineKind};
use crate::model::import::marks::{self, Checkbox};
use crate::model::import::note::ImportNotes;
use crate::model::import::task::SourceTask;
use crate::model::import::words::Words;

const STATES: Words = Words(
    "todo, to do, open, pending, planned, not started, in progress, wip, blocked, done, complete, completed",
);
const SIGNS: &str = "✅✔☑✓❌⬜☐🔲⏳🚧🔄⏸";

pub fn tasks(document: &Document, notes: &mut ImportNotes) -> Vec<SourceTask> {
    let tasks: Vec<_> = (0..document.lines.len())
        .filter_map(|index| row_task(document, index))
        .collect();

    if let Some(first) = tasks.first() {
        let message = "the steps were guessed: the table rows that have a state";
        notes.guessed(first.line, message);
    }
    tasks
}

/// The task on the line at `index`, if that is a row with a state and something else.
fn row_task(document: &Document, index: usize) -> Option<SourceTask> {
    let line = &document.lines[index];
    if line.kind != LineKind::Row {
        return None;
    }

    let cells = line.text.split('|').map(str::trim);
    let mut cells: Vec<_> = cells.filter(|cell| !cell.is_empty()).collect();
    let state = cells.remove(cells.iter().position(|cell| is_state(cell))?);
    if cells.is_empty() {
        return None;
    }

    let title = format!("{} ({state})", cells.join(" — "));
    Some(SourceTask {
        done: marks::says_finished(state),
        ..SourceTask::at(document, index, &title, line.heading)
    })
}

fn is_state(cell: &str) -> bool {
    let has_sign = cell.starts_with(|c| SIGNS.contains(c)) || Checkbox::on(cell).is_some();
    let word = cell.trim_matches(|c: char| !c.is_alphanumeric());

    (has_sign && cell.chars().count() < 20) || STATES.include(word)
}
