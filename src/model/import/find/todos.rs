//! Tasks that are data: the `todos` in a Cursor plan's frontmatter.

use crate::base::text::yaml::Value;
use crate::base::text::{self};
use crate::model::import::front::{self, SourceFrontmatter};
use crate::model::import::note::ImportNotes;
use crate::model::import::task::SourceTask;

pub fn tasks(front: &SourceFrontmatter, notes: &mut ImportNotes) -> Vec<SourceTask> {
    let lines = item_lines(front)
        .into_iter()
        .chain(std::iter::repeat(front.yaml_line));

    front
        .todos()
        .iter()
        .zip(lines)
        .filter_map(|(todo, line)| task(todo, line, notes))
        .collect()
}

fn task(todo: &Value, line: usize, notes: &mut ImportNotes) -> Option<SourceTask> {
    let get = |key| todo.as_mapping().and_then(|todo| front::entry(todo, key));
    let text = |key| get(key).and_then(front::scalar);

    let content = text("content")
        .or_else(|| text("title"))
        .or_else(|| front::scalar(todo));
    let mut title = match (content, text("id")) {
        (Some(content), Some(id)) => format!("{content} ({id})"),
        (Some(only), None) | (None, Some(only)) => only,
        (None, None) => {
            notes.skipped(line, "todo not taken as a step: it is empty");
            return None;
        }
    };

    let status = text("status")
        .unwrap_or_default()
        .to_lowercase()
        .replace('-', "_");
    let cancelled = matches!(status.as_str(), "cancelled" | "canceled");
    if cancelled {
        title.push_str(" (cancelled)");
    }
    if !matches!(
        status.as_str(),
        "" | "pending" | "in_progress" | "completed"
    ) {
        let status = text::printable(&status);
        notes.guessed(line, format!("the status `{status}` was read as not done"));
    }

    let needs = get("dependencies")
        .and_then(Value::as_sequence)
        .into_iter()
        .flatten();
    Some(SourceTask {
        line,
        title,
        key: text("id"),
        done: status == "completed",
        optional: cancelled,
        needs: needs.filter_map(front::scalar).collect(),
        ..SourceTask::default()
    })
}

/// The YAML library gives values no place, so the list's dashes are counted.
fn item_lines(front: &SourceFrontmatter) -> Vec<usize> {
    let lines = front.yaml.lines().zip(front.yaml_line..);

    let mut numbers = Vec::new();
    let mut outermost = None;
    for (line, number) in lines.skip_while(|(line, _)| !line.starts_with("todos")) {
        let item = line.trim_start();
        let indent = line.len() - item.len();
        if item.starts_with("- ") && *outermost.get_or_insert(indent) == indent {
            numbers.push(number);
        }
    }
    numbers
}
