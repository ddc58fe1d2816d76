//! Tasks that are list items, with or without checkboxes.

use std::collections::HashMap;

use crate::model::import::document::{Document, Kind, Line};
use crate::model::import::marks::Label;
use crate::model::import::note::Notes;
use crate::model::import::task::Task;
use crate::model::plan::blocks;

/// A task for each of the lines `starts`, which are in order. Each owns what is indented under it.
pub fn tasks(document: &Document, starts: &[usize], notes: &mut Notes) -> Vec<Task> {
    let mut tasks: Vec<Task> = Vec::new();
    // The tasks that the current line could belong to, with their indentation, innermost last.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (index, line) in document
        .lines
        .iter()
        .enumerate()
        .skip(starts.first().copied().unwrap_or(usize::MAX))
    {
        let is_start = starts.get(tasks.len()) == Some(&index);
        let continues = !is_start && continues(document, index);
        if !line.is_blank() && !continues {
            while open
                .pop_if(|(_, indent)| *indent >= line.indent())
                .is_some()
            {}
        }
        let owner = open.last().map(|&(task, _)| task);
        if is_start {
            open.push((tasks.len(), line.indent()));
            tasks.push(Task {
                parent: owner,
                ..start(document, index, notes)
            });
        } else if let Some(task) = owner.map(|owner| &mut tasks[owner]) {
            if continues && line.is_prose() && task.head.last() == Some(&(index - 1)) {
                task.title.extend([" ", line.text.trim()]);
                task.head.push(index);
            } else {
                task.details.push(index);
            }
        }
    }
    adopt_by_number(&mut tasks);
    tasks
}

fn start(document: &Document, index: usize, notes: &mut Notes) -> Task {
    let line = &document.lines[index];
    let Some(checkbox) = line.checkbox.filter(|checkbox| !checkbox.text.is_empty()) else {
        let task = Task::at(
            document,
            index,
            blocks::after_marker(line.text).trim_end(),
            line.heading,
        );
        return Task {
            key: Label::of(line.text).map(|label| label.number),
            ..task
        };
    };
    if !checkbox.mark.is_empty() && !checkbox.is_ticked() {
        notes.guessed(
            line.number,
            format!("`[{}]` was read as not done", checkbox.mark),
        );
    }
    let title = format!(
        "{}{}",
        checkbox.text,
        if checkbox.optional { " (optional)" } else { "" }
    );
    Task {
        done: checkbox.is_ticked(),
        optional: checkbox.optional,
        ..Task::at(document, index, &title, line.heading)
    }
}

/// Whether the line goes on with the sentence or the code block of the line above.
fn continues(document: &Document, index: usize) -> bool {
    let (line, Some(above)) = (
        &document.lines[index],
        index.checked_sub(1).map(|above| &document.lines[above]),
    ) else {
        return false;
    };
    match line.kind {
        Kind::Code(_) => above.kind == line.kind,
        Kind::Prose => {
            above.is_prose() && !above.is_blank() && !line.is_blank() && !opens_something(line)
        }
        _ => false,
    }
}

fn opens_something(line: &Line) -> bool {
    let text = line.text.trim_start();
    let is_labelled = text
        .split_once(": ")
        .is_some_and(|(name, _)| name.len() < 16 && name.starts_with(char::is_uppercase));
    line.is_item()
        || line.checkbox.is_some()
        || is_labelled
        || text.starts_with(['*', '_', '>', '<', '|', '#'])
}

/// Kiro does not always indent `1.1` under `1.`
fn adopt_by_number(tasks: &mut [Task]) {
    let mut latest: HashMap<String, usize> = HashMap::new();
    for (position, task) in tasks.iter_mut().enumerate() {
        let Some(label) = Label::of(&task.title) else {
            continue;
        };
        task.parent = label
            .parent()
            .and_then(|parent| latest.get(parent).copied())
            .or(task.parent);
        latest.insert(label.number, position);
    }
}
