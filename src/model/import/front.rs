//! Another tool's frontmatter, which unlike ours may be nested, or not quite YAML.

use super::note::Notes;
use crate::base::text::yaml::{self, Mapping, Value};
use crate::model::plan::frontmatter;

#[derive(Default)]
pub struct Front<'a> {
    /// Whatever stands above the frontmatter.
    pub above: &'a str,
    pub yaml: &'a str,
    pub yaml_line: usize,
    pub body_line: usize,
    entries: Mapping,
}

impl<'a> Front<'a> {
    /// The frontmatter and the body. What cannot be read as frontmatter is part of the body.
    pub fn split(text: &'a str, notes: &mut Notes) -> (Self, &'a str) {
        let none = (
            Self {
                body_line: 1,
                ..Self::default()
            },
            text,
        );
        let Some(parts) = frontmatter::split(text)
            .ok()
            .filter(|parts| !parts.yaml.is_empty())
        else {
            return none;
        };
        let entries = yaml::read(parts.yaml, parts.yaml_line).or_else(|problem| {
            let entries = yaml::read(&quote_values(parts.yaml), parts.yaml_line);
            let reading = if entries.is_ok() {
                "with its values quoted"
            } else {
                "as text"
            };
            let message = format!(
                "the frontmatter was read {reading}, because {}",
                problem.message
            );
            notes.guessed(problem.place.map(|place| place.line), message);
            entries
        });
        let Ok(entries) = entries else { return none };
        let body_line = parts.yaml_line + parts.yaml.lines().count() + 1;
        (
            Self {
                above: parts.above,
                yaml: parts.yaml,
                yaml_line: parts.yaml_line,
                body_line,
                entries,
            },
            parts.below,
        )
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        entry(&self.entries, key)
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key).and_then(scalar)
    }

    pub fn title(&self) -> Option<String> {
        self.text("title").or_else(|| self.text("name"))
    }

    /// Cursor's tasks.
    pub fn todos(&self) -> &[Value] {
        self.get("todos")
            .and_then(Value::as_sequence)
            .map_or(&[], Vec::as_slice)
    }

    /// The YAML as written, without the entries for `keys`.
    pub fn without(&self, keys: &[&str]) -> String {
        let mut kept = true;
        let lines = self.yaml.split_inclusive('\n').filter(|line| {
            if !line.starts_with([' ', '\t', '\n', '-']) {
                let key = line.split(':').next().unwrap_or_default();
                kept = !keys.iter().any(|taken| taken.eq_ignore_ascii_case(key));
            }
            kept
        });
        lines.collect::<String>().trim().to_owned()
    }
}

/// The value of `key`, in any letter case.
pub fn entry<'a>(entries: &'a Mapping, key: &str) -> Option<&'a Value> {
    let named = |name: &Value| {
        name.as_str()
            .is_some_and(|name| name.eq_ignore_ascii_case(key))
    };
    entries
        .iter()
        .find(|(name, _)| named(name))
        .map(|(_, value)| value)
}

/// A string or a number as text, unless it is blank.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// Agents write `content: Banner: say how old it is`, and their tools accept it.
fn quote_values(yaml: &str) -> String {
    let quoted = yaml.lines().map(|line| match line.split_once(": ") {
        Some((key, value))
            if key
                .trim_start_matches([' ', '-'])
                .chars()
                .all(char::is_alphanumeric)
                && (value.starts_with(['`', '@', '*'])
                    || value.contains(": ") && !value.starts_with(['"', '\'', '[', '{'])) =>
        {
            format!("{key}: {}\n", yaml::scalar(value))
        }
        _ => format!("{line}\n"),
    });
    quoted.collect()
}
