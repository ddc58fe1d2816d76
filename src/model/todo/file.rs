//! `todo.md`: a checklist, one line an item, with what is not for reading in a comment.
//!
//! ```text
//! - [>] Write the parser <!-- k3fa high 2027-01-01T09:00:00Z 2027-01-01T09:30:00Z -->
//! ```

use super::{Item, List, TodoError, TodoStatus};
use crate::base::text;
use crate::model::plan::frontmatter;
use crate::model::session::message::FORMAT;

pub const PATH: &str = "todo.md";
pub const MAX_FILE: usize = 64 * 1024 * 1024;

/// Each character that would end a field, and the letter that stands for it after a backslash.
const IN_CONTENT: &[(char, char)] = &[('\\', '\\'), ('\n', 'n'), ('<', '<')];
const IN_ID: &[(char, char)] = &[('\\', '\\'), (' ', 's'), ('<', 'l'), ('>', 'g')];

impl List {
    pub fn to_file(&self) -> String {
        let mut file = String::with_capacity(self.items().len() * 96 + 32);
        file += &format!("---\nformat: {FORMAT}\n---\n\n");
        for item in self.items() {
            file += match item.status {
                TodoStatus::Pending => "- [ ] ",
                TodoStatus::InProgress => "- [>] ",
                TodoStatus::Completed => "- [x] ",
            };
            escape(&mut file, &item.content, IN_CONTENT);
            file += " <!-- ";
            escape(&mut file, &item.id, IN_ID);
            file.extend([" ", item.priority.name(), " ", &item.created_at]);
            if item.updated_at != item.created_at {
                file.extend([" ", &item.updated_at]);
            }
            file += if item.omitted {
                " omitted -->\n"
            } else {
                " -->\n"
            };
        }
        file
    }

    pub fn from_file(bytes: &[u8]) -> Result<Self, TodoError> {
        let unreadable = |cause: &dyn ToString| TodoError::Unreadable(cause.to_string());
        let text = text::utf8(bytes)
            .and_then(text::clean)
            .map_err(|problem| unreadable(&problem))?;
        let parts = frontmatter::split(&text).map_err(|problem| unreadable(&problem))?;
        match parts
            .yaml
            .lines()
            .find_map(|line| line.strip_prefix("format:"))
            .map(str::trim)
        {
            Some(format) if format.parse() == Ok(FORMAT) => {}
            format => {
                return Err(unreadable(&format!(
                    "its format is {}, and this version reads format {FORMAT}",
                    format.unwrap_or("not given")
                )));
            }
        }
        let first = parts.yaml_line + parts.yaml.lines().count() + 1;
        let lines = (first..)
            .zip(parts.below.lines())
            .filter(|(_, line)| !line.trim().is_empty());
        let todos = lines.map(|(number, line)| {
            item(line).ok_or_else(|| unreadable(&format!("line {number} is not an item")))
        });
        Self::new(todos.collect::<Result<_, _>>()?).map_err(|error| unreadable(&error))
    }
}

fn item(line: &str) -> Option<Item> {
    let (mark, rest) = line.split_at_checked(6)?;
    let status = match mark {
        "- [ ] " => TodoStatus::Pending,
        "- [>] " => TodoStatus::InProgress,
        "- [x] " | "- [X] " => TodoStatus::Completed,
        _ => return None,
    };
    let (content, facts) = rest.trim_end().strip_suffix(" -->")?.rsplit_once('<')?;
    let facts = facts.strip_prefix("!-- ")?;
    let (facts, omitted) = facts
        .strip_suffix(" omitted")
        .map_or((facts, false), |facts| (facts, true));
    let mut facts = facts.split(' ');
    let (id, priority, created_at) = (facts.next()?, facts.next()?.parse().ok()?, facts.next()?);
    let (content, updated_at) = (
        unescape(content.trim_end(), IN_CONTENT),
        facts.next().unwrap_or(created_at).to_owned(),
    );
    let is_time = |time: &str| time.contains(|c: char| c.is_ascii_digit());
    if id.is_empty()
        || content.is_empty()
        || !is_time(created_at)
        || !is_time(&updated_at)
        || facts.next().is_some()
    {
        return None;
    }
    Some(Item {
        id: unescape(id, IN_ID),
        content,
        status,
        priority,
        created_at: created_at.to_owned(),
        updated_at,
        omitted,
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
    let mut chars = text.chars().peekable();
    let next = || {
        let c = chars.next()?;
        let escaped = table
            .iter()
            .find(|(_, letter)| c == '\\' && chars.next_if_eq(letter).is_some());
        Some(escaped.map_or(c, |&(special, _)| special))
    };
    std::iter::from_fn(next).collect()
}
