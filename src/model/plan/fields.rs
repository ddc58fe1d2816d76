//! The list items under a step that say what it touches, needs and proves.

use super::blocks::{self, Block, Code};
use super::{MAX_STEPS, Step, StepId, paths, write};
use crate::base::text::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Files,
    DependsOn,
    Verify,
    Check,
    Ci,
    Done,
}

const NAMES: [(&str, Field); 11] = [
    ("files", Field::Files),
    ("file", Field::Files),
    ("depends on", Field::DependsOn),
    ("depends", Field::DependsOn),
    ("dependencies", Field::DependsOn),
    ("verify", Field::Verify),
    ("verification", Field::Verify),
    ("check", Field::Check),
    ("checks", Field::Check),
    ("ci", Field::Ci),
    ("done", Field::Done),
];

/// The `name:` that starts a list item or paragraph, in any letter case and with any emphasis.
pub struct Label<'a> {
    name: String,
    pub value: &'a str,
}

impl<'a> Label<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let text = blocks::after_marker(text);
        let (colon, _) = text.char_indices().take(24).find(|&(_, c)| c == ':')?;
        let (name, value) = (&text[..colon], &text[colon + 1..]);
        let emphasis = &name[..name.len() - name.trim_start_matches(['*', '_']).len()];
        let value = if name.ends_with(emphasis) {
            value
        } else {
            value.strip_prefix(emphasis).unwrap_or(value)
        };
        let name = name
            .trim_matches(['*', '_', ' '])
            .to_lowercase()
            .replace(['_', '-', '\u{A0}'], " ");
        name.chars()
            .all(|c| c.is_ascii_alphabetic() || c == ' ')
            .then_some(Self { name, value })
    }

    pub fn field(&self) -> Option<Field> {
        NAMES
            .iter()
            .find(|(name, _)| *name == self.name)
            .map(|&(_, field)| field)
    }

    /// The field that this is one slip away from.
    pub fn near_miss(&self) -> Option<&'static str> {
        let near = |name: &&str| {
            name.len() > 4
                && name.len().abs_diff(self.name.len()) < 2
                && strsim::osa_distance(name, &self.name) == 1
        };
        NAMES
            .iter()
            .map(|&(name, _)| name)
            .find(near)
            .filter(|_| self.field().is_none())
    }

    pub fn name(&self) -> &str {
        &self.name
    }
}

/// What follows a label: its raw text, the code in it, and the words around that code.
pub struct Value<'a> {
    raw: &'a str,
    code: Vec<&'a str>,
    /// What stands before, between and after the code.
    prose: Vec<&'a str>,
}

impl<'a> Value<'a> {
    /// For `raw`, which runs to the end of `item`.
    pub fn new(body: &'a str, item: &'a Block, raw: &'a str) -> Self {
        let mut at = item.span.end - raw.len();
        let mut prose = Vec::new();
        for Code { span, .. } in &item.code {
            prose.push(body.get(at..span.start).unwrap_or_default());
            at = at.max(span.end);
        }
        prose.push(body.get(at..item.span.end).unwrap_or_default());
        Self {
            raw,
            code: item.code.iter().map(|code| code.text.trim()).collect(),
            prose,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.raw.trim().is_empty()
    }

    /// Takes a code block that stands under the item without being indented into it.
    pub fn adopt(&mut self, block: &'a Block) {
        self.code
            .extend(block.code.iter().map(|code| code.text.trim()));
    }

    pub fn store(&self, field: Field, step: &mut Step) -> Result<(), Problem> {
        let word = self.raw.trim().trim_matches(['`', '.']).to_lowercase();
        match (field, word.as_str()) {
            (Field::Files, _) => step.files.extend(self.paths()?),
            (Field::DependsOn, _) => step.depends_on.extend(step_numbers(&word)?),
            (Field::Verify, _) if step.verify.is_some() => {
                return Err(twice("verify", "join the commands with `&&`"));
            }
            (Field::Verify, _) => step.verify = Some(self.command()?),
            (Field::Check, _) if step.check.is_some() => {
                return Err(twice("check", "put both in one item"));
            }
            (Field::Check, _) if self.is_empty() => {
                return Err(Problem::new(
                    "`check` is empty",
                    "say what a person should look at",
                ));
            }
            (Field::Check, _) => step.check = Some(write::unescape(&blocks::outdent(self.raw))),
            (Field::Ci, "no" | "false") => step.local_only = true,
            (Field::Ci, "yes" | "true") => {}
            (Field::Ci, _) => {
                return Err(Problem::new(
                    "`ci` is `yes` or `no`",
                    "write `- ci: no`, or remove the item",
                ));
            }
            (Field::Done, "before import") => step.imported = true,
            (Field::Done, _) => {
                let hint = "progress is not written into a plan; for what finishes the step, use `verify` or `check`";
                return Err(Problem::new("`done` can only be `before import`", hint));
            }
        }
        Ok(())
    }

    fn command(&self) -> Result<String, Problem> {
        match self.code.as_slice() {
            [command]
                if !command.is_empty() && !self.prose.concat().contains(char::is_alphanumeric) =>
            {
                Ok((*command).to_owned())
            }
            _ => Err(Problem::new(
                "`verify` takes one command, as inline code or a fenced block, and no other words",
                "write - verify: `cargo test`; for something that a person looks at, use `- check:`",
            )),
        }
    }

    /// Every code span, and the bare words that are plainly paths too.
    fn paths(&self) -> Result<Vec<String>, Problem> {
        let bare = self
            .prose
            .iter()
            .flat_map(|gap| split_list(gap))
            .filter(|word| self.code.is_empty() || looks_like_path(word));
        checked(self.code.iter().flat_map(|code| code.lines()).chain(bare))
    }

    /// The paths that lead an item of a file list; the rest of it is a remark, and may name other code.
    pub fn leading_paths(&self) -> Result<Vec<String>, Problem> {
        let text = self.raw.trim_start_matches(['*', ' ']);
        if !text.starts_with('`') {
            let first = text
                .split_whitespace()
                .next()
                .unwrap_or_default()
                .trim_end_matches([':', ',', '*']);
            if self.code.is_empty() || looks_like_path(first) {
                return checked(
                    split_list(text.split([':', '\n']).next().unwrap_or_default())
                        .filter_map(path_in),
                );
            }
        }
        let joins = |gap: &&&str| matches!(gap.trim_matches([' ', '*', ',']), "" | "and");
        let run = 1 + self.prose.iter().skip(1).take_while(joins).count();
        let leading = self.code.iter().take(run).enumerate();
        checked(
            leading
                .filter(|&(at, code)| at == 0 || looks_like_path(code))
                .map(|(_, code)| *code),
        )
    }
}

/// An entry that is one word, or its first word if that is plainly a path.
fn path_in(entry: &str) -> Option<&str> {
    let first = entry.split_whitespace().next()?.trim_end_matches('*');
    (!entry.contains(' ') || looks_like_path(first)).then_some(first)
}

fn twice(field: &str, hint: &str) -> Problem {
    Problem::new(format!("a step has one `{field}`"), hint)
}

fn looks_like_path(word: &str) -> bool {
    word.trim_end_matches('.').contains(['/', '.']) && !word.contains(' ')
}

fn checked<'a>(found: impl Iterator<Item = &'a str>) -> Result<Vec<String>, Problem> {
    found
        .map(str::trim)
        .filter(|path| !path.is_empty())
        .map(|path| paths::normalize(path).map(|_| path.to_owned()))
        .collect()
}

/// Splits at commas and line ends, but not inside `{a,b}`, and drops remarks such as ` (new)`.
fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let mut braced = false;
    text.split(move |c| {
        braced = (braced || c == '{') && c != '}';
        c == '\n' || (c == ',' && !braced)
    })
    .map(|entry| blocks::after_marker(entry.split(" (").next().unwrap_or_default()).trim())
    .filter(|entry| entry.contains(|c: char| c.is_alphanumeric() || c == '*') && !is_nothing(entry))
}

fn is_nothing(text: &str) -> bool {
    ["", "-", "none", "nothing", "n/a"]
        .iter()
        .any(|word| text.trim_end_matches('.').eq_ignore_ascii_case(word))
}

/// `1, 2`, `steps 1 and 3`, `#4`, `2-5` or `none`.
fn step_numbers(text: &str) -> Result<Vec<StepId>, Problem> {
    let mut numbers = Vec::new();
    for word in text.split(|c: char| c.is_whitespace() || ",;&#[]`".contains(c)) {
        if is_nothing(word) || matches!(word, "step" | "steps" | "and") {
            continue;
        }
        let (first, last) = word.split_once(['-', '–']).unwrap_or((word, word));
        match (first.parse::<StepId>(), last.parse::<StepId>()) {
            (Ok(first), Ok(last))
                if first <= last && numbers.len() + ((last - first) as usize) < MAX_STEPS =>
            {
                numbers.extend(first..=last);
            }
            _ => {
                return Err(Problem::new(
                    format!("`{word}` is not a step's number"),
                    "write `- depends on: 1, 2`",
                ));
            }
        }
    }
    Ok(numbers)
}
