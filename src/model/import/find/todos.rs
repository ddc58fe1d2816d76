//! Tasks that are data: the `todos` in a Cursor plan's frontmatter.

use crate::base::text::{self, yaml::Value};
use crate::model::import::front::{self, Front};
use crate::model::import::note::Notes;
use crate::model::import::task::Task;

pub fn tasks(front: &Front, notes: &mut Notes) -> Vec<Task> {
    let mut lines = item_lines(front).into_iter();
    let todos = front
        .todos()
        .iter()
        .map(|todo| (todo, lines.next().unwrap_or(front.yaml_line)));
    todos
        .filter_map(|(todo, line)| task(todo, line, notes))
        .collect()
}

fn task(todo: &Value, line: usize, notes: &mut Notes) -> Option<Task> {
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
        notes.guessed(
            line,
            format!(
                "the status `{}` was read as not done",
                text::printable(&status)
            ),
        );
    }
    let needs = get("dependencies")
        .and_then(Value::as_sequence)
        .into_iter()
        .flatten();
    Some(Task {
        line,
        title,
        key: text("id"),
        done: status == "completed",
        optional: cancelled,
        needs: needs.filter_map(front::scalar).collect(),
        ..Task::default()
    })
}

/// The YAML library gives values no place, so the list's dashes are counted.
fn item_lines(front: &Front) -> Vec<usize> {
    let lines = front
        .yaml
        .lines()
        .zip(front.yaml_line..)
        .skip_while(|(line, _)| !line.starts_with("todos"));
    let dashes = lines.filter_map(|(line, number)| {
        Some((
            line.find("- ").filter(|&at| line[..at].trim().is_empty())?,
            number,
        ))
    });
    let mut outermost = None;
    dashes
        .filter(|&(indent, _)| *outermost.get_or_insert(indent) == indent)
        .map(|(_, number)| number)
        .collect()
}
