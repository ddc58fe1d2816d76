//! Mends the ways in which agents break Markdown, where what they meant is plain.

use std::borrow::Cow;

use super::note::ImportNotes;

const NO_BREAK: char = '\u{A0}';

pub fn mend<'a>(text: &'a str, notes: &mut ImportNotes) -> Cow<'a, str> {
    let mut text = Cow::Borrowed(text);
    if has_spelled_line_breaks(&text) {
        notes.guessed(
            None,
            "each `\\n` was read as a line break, and lines are counted that way",
        );
        text = text.replace("\\n", "\n").into();
    }
    if text.contains(NO_BREAK) {
        text = text
            .split_inclusive('\n')
            .map(with_plain_indentation)
            .collect::<String>()
            .into();
    }
    mend_fences(text, notes)
}

/// Text pasted from a page is indented and marked with no-break spaces, which Markdown takes for letters.
fn with_plain_indentation(line: &str) -> String {
    let first_letter = line.find(|c: char| c.is_alphabetic() && c != 'x');
    let (start, rest) = line.split_at(first_letter.unwrap_or(line.len()));
    start.replace(NO_BREAK, " ") + rest
}

fn has_spelled_line_breaks(text: &str) -> bool {
    text.contains("\\n\\n#") && text.matches("\\n").count() > text.lines().count()
}

/// A line of backticks, with the language that it names.
#[derive(Clone, Copy)]
struct Fence<'a> {
    index: usize,
    ticks: usize,
    language: &'a str,
}

impl<'a> Fence<'a> {
    fn on((index, line): (usize, &'a str)) -> Option<Self> {
        let language = line.trim().strip_prefix("```")?.trim_start_matches('`');
        let ticks = line.trim().len() - language.len();
        (!language.contains('`')).then_some(Self {
            index,
            ticks,
            language: language.trim(),
        })
    }
}

/// Changes no line's number.
fn mend_fences<'a>(text: Cow<'a, str>, notes: &mut ImportNotes) -> Cow<'a, str> {
    let fences: Vec<_> = text.lines().enumerate().filter_map(Fence::on).collect();
    if fences.is_empty() {
        return text;
    }

    let mut lines: Vec<_> = text.lines().map(Cow::Borrowed).collect();
    let mut fences = fences.as_slice();
    if let [first, inner @ .., last] = fences
        && matches!(first.language, "md" | "markdown")
        && last.language.is_empty()
        && lines[..first.index]
            .iter()
            .chain(&lines[last.index + 1..])
            .all(|line| line.trim().is_empty())
    {
        notes.guessed(
            first.index + 1,
            "the fence around the whole plan was taken off",
        );
        lines[first.index] = "".into();
        lines[last.index] = "".into();
        fences = inner;
    }

    for (open, close) in holding_others(fences) {
        notes.guessed(
            open + 1,
            "a code block that holds fences of its own length was read as one block",
        );
        for index in [open, close] {
            lines[index] = lines[index].replacen('`', "``", 1).into();
        }
    }
    Cow::Owned(lines.join("\n"))
}

/// The first and last lines of each block that Markdown would end too early, at the end of one inside it.
fn holding_others(fences: &[Fence]) -> Vec<(usize, usize)> {
    let mut found = Vec::new();
    let mut fences = fences.iter();
    while let Some(open) = fences.next() {
        let mut depth = 1;
        let mut is_nested = false;
        for fence in fences.by_ref().filter(|fence| fence.ticks >= open.ticks) {
            if fence.language.is_empty() {
                depth -= 1;
            } else if !open.language.is_empty() {
                depth += 1;
                is_nested = true;
            }

            if depth == 0 {
                if is_nested {
                    found.push((open.index, fence.index));
                }
                break;
            }
        }
    }
    found
}
