//! Writes steps and sections as Markdown in which text never turns into structure.
//!
//! Text that could not be mistaken for structure goes in as it is. In any other text, each line that
//! starts with punctuation gets a backslash, which Markdown hides and [`unescape`] takes off again.

use super::blocks::{self, Kind};
use super::fields::Label;
use super::{Section, Step};

/// A step with its heading at `level`, and its fields.
pub fn step(step: &Step, level: usize) -> String {
    let heading = format!("{} {}. ", "#".repeat(level), step.id);
    let below = step
        .description
        .split_once('\n')
        .map_or("", |(_, below)| below);
    let plain = is_inert(below) && !step.description.starts_with(['\\', '#']);
    let description = if plain {
        step.description.clone()
    } else {
        escape(&step.description)
    };
    let mut fields = Vec::new();
    if !step.files.is_empty() {
        fields.push(format!(
            "- files: {}",
            step.files
                .iter()
                .map(|path| code(path))
                .collect::<Vec<_>>()
                .join(", ")
        ));
    }
    if !step.depends_on.is_empty() {
        let numbers: Vec<_> = step.depends_on.iter().map(ToString::to_string).collect();
        fields.push(format!("- depends on: {}", numbers.join(", ")));
    }
    fields.extend(step.verify.as_deref().map(verify));
    fields.extend(
        step.check
            .as_deref()
            .map(|check| format!("- check: {}", in_item(check))),
    );
    fields.extend(step.local_only.then(|| "- ci: no".to_owned()));
    fields.extend(step.imported.then(|| "- done: before import".to_owned()));
    format!("{heading}{description}\n\n{}", fields.join("\n"))
        .trim_end()
        .to_owned()
}

/// A section's heading and content, or nothing if it has no content.
pub fn section(section: Section, content: &str) -> String {
    if content.is_empty() {
        String::new()
    } else {
        format!("## {}\n\n{content}\n\n", section.heading())
    }
}

/// Free text, to stand between headings.
pub fn prose(text: &str) -> String {
    if is_inert(text) {
        text.to_owned()
    } else {
        escape(text)
    }
}

/// A list with an item for each text.
pub fn list(texts: &[String]) -> String {
    texts
        .iter()
        .map(|text| format!("- {}", in_item(text)))
        .collect::<Vec<_>>()
        .join("\n")
}

/// A list with an item for each path.
pub fn path_list(paths: &[String]) -> String {
    paths
        .iter()
        .map(|path| format!("- {}", code(path)))
        .collect::<Vec<_>>()
        .join("\n")
}

/// One line as a code span.
pub fn code(line: &str) -> String {
    let ticks = "`".repeat(longest_tick_run(line) + 1);
    let pad = if line.starts_with('`') || line.ends_with('`') {
        " "
    } else {
        ""
    };
    format!("{ticks}{pad}{line}{pad}{ticks}")
}

/// Any text as a fenced block.
pub fn fence(language: &str, text: &str) -> String {
    let ticks = "`".repeat(longest_tick_run(text).max(2) + 1);
    format!("{ticks}{language}\n{text}\n{ticks}")
}

/// Undoes the escaping of a text's lines.
pub fn unescape(text: &str) -> String {
    map_lines(text, |indent, rest| match rest.strip_prefix('\\') {
        Some(escaped) if starts_with_punctuation(escaped) => format!("{indent}{escaped}"),
        _ => format!("{indent}{rest}"),
    })
}

fn escape(text: &str) -> String {
    map_lines(text, |indent, rest| {
        format!(
            "{indent}{}{rest}",
            if starts_with_punctuation(rest) {
                "\\"
            } else {
                ""
            }
        )
    })
}

fn map_lines(text: &str, change: impl Fn(&str, &str) -> String) -> String {
    let lines = text.split('\n').map(|line| {
        let rest = line.trim_start();
        change(&line[..line.len() - rest.len()], rest)
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn starts_with_punctuation(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_punctuation())
}

/// Whether a list item would be read as a step's field, or refused as a slip for one.
pub fn is_field(item: &str) -> bool {
    Label::of(item).is_some_and(|label| label.field().is_some() || label.near_miss().is_some())
}

/// Whether `text` holds no heading or field, leaves no fence or comment open, and needs no unescaping.
fn is_inert(text: &str) -> bool {
    let probe = format!("{text}\n\n# end");
    let blocks = blocks::read(&probe);
    let Some((last, blocks)) = blocks.split_last() else {
        return false;
    };
    let is_text = |block: &blocks::Block| match block.kind {
        Kind::Heading(_) => false,
        Kind::Bullet => !is_field(&probe[block.span.clone()]),
        Kind::Numbered | Kind::Code | Kind::Other => true,
    };
    // A link definition is in no block, so it would fall outside the text when that is read back.
    let defines_links = text.contains("]:")
        && blocks::parser(text)
            .reference_definitions()
            .iter()
            .next()
            .is_some();
    last.span.start == text.len() + 2
        && blocks.iter().all(is_text)
        && !defines_links
        && unescape(text) == text
}

fn in_item(text: &str) -> String {
    let plain = !text.starts_with(['-', '[']) && is_inert(text);
    if plain { text.to_owned() } else { escape(text) }.replace('\n', "\n  ")
}

fn verify(command: &str) -> String {
    if command.contains('\n') {
        format!("- verify:\n{}", fence("sh", command)).replace('\n', "\n  ")
    } else {
        format!("- verify: {}", code(command))
    }
}

fn longest_tick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
