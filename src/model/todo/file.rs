//! `todo.md`: a checklist, one line an item, with what is not for reading in a comment.
//!
//! ```text
//! - [>] Write the parser <!-- k3fa high 2027-01-01T09:00:00Z 2027-01-01T09:30:00Z -->
//! ```

use super::{TodoError, TodoItem, TodoList, TodoStatus};
use crate::base::text;
use crate::model::plan::frontmatter;
use crate::model::session::message::FORMAT;

pub const PATH: &str = "todo.md";
pub const MAX_FILE: usize = 64 * 1024 * 1024;

/// Each character that would end a field, and the letter that stands for it after a backslash.
const IN_CONTENT: &[(char, char)] = &[('\\', '\\'), ('\n', 'n'), ('<', '<')];
const IN_ID: &[(char, char)] = &[('\\', '\\'), (' ', 's'), ('<', 'l'), ('>', 'g')];

pub fn to_file(list: &TodoList) -> String {
    let mut file = String::with_capacity(list.items().len() * 96 + 32);
    file += &format!("---\nformat: {FORMAT}\n---\n\n");
    for item in list.items() {
        write_item(&mut file, item);
    }
    file
}

pub fn from_file(bytes: &[u8]) -> Result<TodoList, TodoError> {
    let text = text::utf8(bytes)
        .and_then(text::clean)
        .map_err(unreadable)?;
    let parts = frontmatter::split(&text).map_err(unreadable)?;

    let format = parts
        .yaml
        .lines()
        .find_map(|line| line.strip_prefix("format:"));
    let format = format.map_or("not given", str::trim);
    if format.parse() != Ok(FORMAT) {
        let cause = format!("its format is {format}, and this version reads format {FORMAT}");
        return Err(unreadable(cause));
    }

    let first_line = parts.yaml_line + parts.yaml.lines().count() + 1;
    let mut items = Vec::new();
    for (number, line) in (first_line..).zip(parts.below.lines()) {
        if !line.trim().is_empty() {
            let not_an_item = || unreadable(format!("line {number} is not an item"));
            items.push(read_item(line).ok_or_else(not_an_item)?);
        }
    }
    TodoList::new(items).map_err(unreadable)
}

fn unreadable(cause: impl ToString) -> TodoError {
    TodoError::Unreadable(cause.to_string())
}

fn write_item(file: &mut String, item: &TodoItem) {
    file.push_str(match item.status {
        TodoStatus::Pending => "- [ ] ",
        TodoStatus::InProgress => "- [>] ",
        TodoStatus::Completed => "- [x] ",
    });
    escape(file, &item.content, IN_CONTENT);

    file.push_str(" <!-- ");
    escape(file, &item.id, IN_ID);
    file.extend([" ", item.priority.name(), " ", &item.created_at]);
    if item.updated_at != item.created_at {
        file.extend([" ", &item.updated_at]);
    }
    if item.omitted {
        file.push_str(" omitted");
    }
    file.push_str(" -->\n");
}

fn read_item(line: &str) -> Option<TodoItem> {
    let (checkbox, rest) = line.split_at_checked(6)?;
    let status = match checkbox {
        "- [ ] " => TodoStatus::Pending,
        "- [>] " => TodoStatus::InProgress,
        "- [x] " | "- [X] " => TodoStatus::Completed,
        _ => return None,
    };

    let (content, comment) = rest.trim_end().strip_suffix(" -->")?.rsplit_once('<')?;
    let content = content.trim_end();
    let comment = comment.strip_prefix("!-- ")?;
    let before_omitted = comment.strip_suffix(" omitted");

    let mut fields = before_omitted.unwrap_or(comment).split(' ');
    let id = fields.next()?;
    let priority = fields.next()?.parse().ok()?;
    let created_at = fields.next()?;
    let updated_at = fields.next().unwrap_or(created_at);

    let is_time = |time: &str| time.contains(|c: char| c.is_ascii_digit());
    let has_times = is_time(created_at) && is_time(updated_at);
    if id.is_empty() || content.is_empty() || !has_times || fields.next().is_some() {
        return None;
    }

    Some(TodoItem {
        id: unescape(id, IN_ID),
        content: unescape(content, IN_CONTENT),
        status,
        priority,
        created_at: created_at.to_owned(),
        updated_at: updated_at.to_owned(),
        omitted: before_omitted.is_some(),
    })
}

fn escape(to: &mut String, text: &str, table: &[(char, char)]) {
    for c in text.chars() {
        match table.iter().find(|(special, _)| *special == c) {
            Some(&(_, letter)) => to.extend(['\\', letter]),
            None => to.push(c),
        }
    }
}

fn unescape(text: &str, table: &[(char, char)]) -> String {
    if !text.contains('\\') {
        return text.to_owned();
    }

    let mut plain = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = table
            .iter()
            .find(|(_, letter)| c == '\\' && chars.peek() == Some(letter));
        if let Some(&(special, _)) = escaped {
            plain.push(special);
            chars.next();
        } else {
            plain.push(c);
        }
    }
    plain
}
