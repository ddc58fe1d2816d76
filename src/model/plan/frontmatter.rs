//! The YAML between two `---` lines at the top of a file.

use std::collections::BTreeMap;
use std::ops::Range;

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
    let all_body = Parts {
        above: "",
        yaml: "",
        yaml_line: 1,
        below: text,
    };
    let mut dividers = dividers(text);
    let Some(opening) = dividers.next() else {
        return Ok(all_body);
    };

    let above = text[..opening.span.start].trim();
    let is_at_top = above.is_empty() || (above.starts_with("<!--") && above.ends_with("-->"));
    let Some(closing) = dividers.next() else {
        let starts_with_key = key(first_content_line(&text[opening.span.end..])).is_some();
        if is_at_top && starts_with_key {
            let hint = "end it with a line of `---`";
            return Err(Problem::new("the frontmatter is never closed", hint).at_line(opening.line));
        }
        return Ok(all_body);
    };

    // Lower down, two dividers may be rules in the text, or an example in a fence.
    let yaml = &text[opening.span.end..closing.span.start];
    let may_be_fenced = above.contains("```") || above.contains("~~~");
    if !is_at_top && (may_be_fenced || !is_only_our_keys(yaml)) {
        return Ok(all_body);
    }

    Ok(Parts {
        above,
        yaml,
        yaml_line: opening.line + 1,
        below: &text[closing.span.end..],
    })
}

/// A line of `---`.
struct Divider {
    line: usize,
    span: Range<usize>,
}

fn dividers(text: &str) -> impl Iterator<Item = Divider> {
    let mut end = 0;
    text.split_inclusive('\n')
        .zip(1..)
        .filter_map(move |(content, line)| {
            let span = end..end + content.len();
            end = span.end;
            (content.trim_end() == "---").then_some(Divider { line, span })
        })
}

/// Whether `yaml` holds nothing but keys, with `id` or `title` among them.
fn is_only_our_keys(yaml: &str) -> bool {
    let is_only_keys = yaml
        .lines()
        .all(|line| line.is_empty() || line.starts_with(' ') || key(line).is_some());
    let has_ours = yaml
        .lines()
        .filter_map(key)
        .any(|key| key == "id" || key == "title");

    is_only_keys && has_ours
}

/// The first line that is neither blank nor a comment, or the empty string.
fn first_content_line(yaml: &str) -> &str {
    yaml.lines()
        .find(|line| !line.trim().is_empty() && !line.starts_with('#'))
        .unwrap_or_default()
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
        check_flat(text, first_line)?;

        let mut frontmatter = Self::default();
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let continues = |line: &str| line.starts_with([' ', '\t', '\n']) || line.starts_with("- ");
        let mut line = first_line;
        for entry in lines.chunk_by(|_, next| continues(next)) {
            frontmatter.add(&entry.concat(), line)?;
            line += entry.len();
        }

        // The rest is stored without those two, so it must be valid without them.
        if check_flat(&frontmatter.rest, first_line).is_err() {
            let problem = Problem::new(
                "other lines of the frontmatter lean on `id` or `title`",
                "give each of those a line of its own, with no alias",
            );
            return Err(problem.at_line(first_line));
        }
        Ok(frontmatter)
    }

    /// Takes one key with its value, which starts on `line`.
    fn add(&mut self, entry: &str, line: usize) -> Result<(), Problem> {
        let name = key(entry).unwrap_or_default();
        if name != "id" && name != "title" {
            self.rest += entry;
        }

        let slot = match name.as_str() {
            "id" => &mut self.id,
            "title" => &mut self.title,
            "complexity" => &mut self.complexity,
            _ => return Ok(()),
        };
        if slot.is_some() {
            return Err(Problem::new(format!("`{name}` is given twice"), "keep one").at_line(line));
        }

        // `check_flat` has refused any repeated key.
        let parsed: BTreeMap<String, Option<String>> = yaml::read_strict(entry, line)?;
        let value = parsed.into_values().flatten().next();
        *slot = value.map(|value| (value, Place { line, column: 1 }));
        Ok(())
    }
}

/// Refuses anything but `key: value` lines whose values are scalars or lists of them.
fn check_flat(text: &str, first_line: usize) -> Result<(), Problem> {
    if text.is_empty() {
        return Ok(());
    }
    let entries: Option<Mapping> = yaml::read_strict(text, first_line)?;

    let first = first_content_line(text);
    let starts_with_key =
        first.contains(':') && !first.starts_with(['{', ' ', '\t', '?', '!', '&', '%']);
    if !first.is_empty() && !starts_with_key {
        let problem = Problem::new(
            "the frontmatter is not a list of keys",
            "start each line with its `key: value`",
        );
        return Err(problem.at_line(first_line));
    }

    let Some((name, _)) = entries.iter().flatten().find(|(_, value)| !is_flat(value)) else {
        return Ok(());
    };
    let name = name.as_str().unwrap_or_default();
    let lines_above = text.lines().position(|line| line.starts_with(name));
    let problem = Problem::new(
        format!("the frontmatter key `{name}` has keys of its own"),
        "frontmatter is flat: move this into the body, or use `git plan import` for another \
         tool's plan",
    );
    Err(problem.at_line(first_line + lines_above.unwrap_or(0)))
}

fn is_flat(value: &Value) -> bool {
    let is_scalar = |value: &Value| !value.is_mapping() && !value.is_sequence();

    match value.as_sequence() {
        Some(list) => list.iter().all(is_scalar),
        None => is_scalar(value),
    }
}
