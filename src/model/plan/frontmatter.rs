//! The YAML between two `---` lines at the top of a file.

use std::collections::BTreeMap;

use crate::base::text::yaml::{self, Mapping, Value};
use crate::base::text::{Place, Problem};

/// A file cut at its frontmatter.
pub struct Parts<'a> {
    /// Whatever stands above the frontmatter.
    pub above: &'a str,
    pub yaml: &'a str,
    /// The line that `yaml` starts on.
    pub yaml_line: usize,
    pub below: &'a str,
}

/// Cuts `text`, which has LF line ends. Without frontmatter, all of it is `below`.
pub fn split(text: &str) -> Result<Parts<'_>, Problem> {
    let none = Parts {
        above: "",
        yaml: "",
        yaml_line: 1,
        below: text,
    };
    let mut end = 0;
    let mut rules = text
        .split_inclusive('\n')
        .enumerate()
        .filter_map(|(index, line)| {
            end += line.len();
            (line.trim_end() == "---").then_some((index + 1, end - line.len(), end))
        });
    let Some((line, start, yaml_start)) = rules.next() else {
        return Ok(none);
    };
    let above = text[..start].trim();
    let at_top = above.is_empty() || (above.starts_with("<!--") && above.ends_with("-->"));
    let first_key = text[yaml_start..]
        .lines()
        .find(|line| !line.trim().is_empty() && !line.starts_with('#'))
        .and_then(key);
    let Some((_, yaml_end, below)) = rules.next() else {
        if at_top && first_key.is_some() {
            let problem = Problem::new(
                "the frontmatter is never closed",
                "end it with a line of `---`",
            );
            return Err(problem.at(Place { line, column: 1 }));
        }
        return Ok(none);
    };
    let yaml = &text[yaml_start..yaml_end];
    // Lower down, two rules are only frontmatter if nothing but keys, one of them ours, stands between.
    let ours = || {
        yaml.lines()
            .all(|line| line.is_empty() || line.starts_with(' ') || key(line).is_some())
            && yaml
                .lines()
                .filter_map(key)
                .any(|key| key == "id" || key == "title")
            && !above.contains("```")
            && !above.contains("~~~")
    };
    let is_frontmatter = at_top || ours();
    Ok(if is_frontmatter {
        Parts {
            above,
            yaml,
            yaml_line: line + 1,
            below: &text[below..],
        }
    } else {
        none
    })
}

/// The key that `line` opens, in lower case.
fn key(line: &str) -> Option<String> {
    let key = line.split_once(':')?.0.trim_end().trim_matches(['"', '\'']);
    let word = |c: char| c.is_alphanumeric() || "_-".contains(c);
    (key.starts_with(char::is_alphabetic) && key.chars().all(word)).then(|| key.to_lowercase())
}

/// A plan's frontmatter: the keys that we read, and the rest as written.
#[derive(Debug, Default)]
pub struct Frontmatter {
    pub id: Option<(String, Place)>,
    pub title: Option<(String, Place)>,
    pub complexity: Option<(String, Place)>,
    /// Every line but those of `id` and `title`.
    pub rest: String,
}

impl Frontmatter {
    pub fn read(text: &str, first_line: usize) -> Result<Self, Problem> {
        let mut frontmatter = Self::default();
        check_flat(text, first_line)?;
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let mut line = first_line;
        for entry in
            lines.chunk_by(|_, next| next.starts_with([' ', '\t', '\n']) || next.starts_with("- "))
        {
            let (source, place) = (entry.concat(), Place { line, column: 1 });
            line += entry.len();
            let name = key(&source).unwrap_or_default();
            if name != "id" && name != "title" {
                frontmatter.rest += &source;
            }
            let slot = match name.as_str() {
                "id" => &mut frontmatter.id,
                "title" => &mut frontmatter.title,
                "complexity" => &mut frontmatter.complexity,
                _ => continue,
            };
            if slot.is_some() {
                return Err(Problem::new(format!("`{name}` is given twice"), "keep one").at(place));
            }
            let value: BTreeMap<String, Option<String>> = yaml::read(&source, place.line)?;
            *slot = value
                .into_values()
                .flatten()
                .next()
                .map(|value| (value, place));
        }
        // The rest is stored without those two, so it must stand without them.
        check_flat(&frontmatter.rest, first_line).map_err(|_| {
            let problem = Problem::new(
                "other lines of the frontmatter lean on `id` or `title`",
                "give each of those a line of its own, with no alias",
            );
            problem.at(Place {
                line: first_line,
                column: 1,
            })
        })?;
        Ok(frontmatter)
    }
}

fn check_flat(text: &str, first_line: usize) -> Result<(), Problem> {
    if text.is_empty() {
        return Ok(());
    }
    let is_scalar = |value: &Value| !value.is_mapping() && !value.is_sequence();
    let is_flat = |value: &Value| {
        is_scalar(value)
            || value
                .as_sequence()
                .is_some_and(|list| list.iter().all(is_scalar))
    };
    let entries: Option<Mapping> = yaml::read(text, first_line)?;
    let content = text
        .lines()
        .find(|line| !line.trim().is_empty() && !line.starts_with('#'))
        .unwrap_or_default();
    if content.starts_with(['{', ' ', '\t', '?', '!', '&', '%'])
        || !(content.is_empty() || content.contains(':'))
    {
        let problem = Problem::new(
            "the frontmatter is not a list of keys",
            "start each line with its `key: value`",
        );
        return Err(problem.at(Place {
            line: first_line,
            column: 1,
        }));
    }
    let Some((name, _)) = entries.iter().flatten().find(|(_, value)| !is_flat(value)) else {
        return Ok(());
    };
    let name = name.as_str().unwrap_or_default();
    let line = first_line
        + text
            .lines()
            .position(|line| line.starts_with(name))
            .unwrap_or(0);
    let hint = "frontmatter is flat: move this into the body, or use `git plan import` for another tool's plan";
    Err(Problem::new(
        format!("the frontmatter key `{name}` has keys of its own"),
        hint,
    )
    .at(Place { line, column: 1 }))
}
