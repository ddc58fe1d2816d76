//! The values of the list items under a step, which say what it touches, needs and proves.

use super::blocks::{self, Block, Code};
use super::escape::unescape;
use super::label::Field;
use super::{MAX_STEPS, Step, StepId, paths};
use crate::base::text::Problem;

/// What follows a label: its raw text, the code in it, and the words around that code.
pub struct FieldValue<'a> {
    raw: &'a str,
    code: Vec<&'a str>,
    /// What stands before, between and after the code.
    prose: Vec<&'a str>,
}

impl<'a> FieldValue<'a> {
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
    pub fn take_code_block(&mut self, block: &'a Block) {
        self.code
            .extend(block.code.iter().map(|code| code.text.trim()));
    }

    /// Sets `field` of `step` to this value.
    pub fn store(&self, field: Field, step: &mut Step) -> Result<(), Problem> {
        let words = self.raw.trim().trim_matches(['`', '.']).to_lowercase();

        match field {
            Field::Files => step.files.extend(self.paths()?),
            Field::DependsOn => step.depends_on.extend(step_numbers(&words)?),
            Field::Verify if step.verify.is_some() => {
                return Err(given_twice("verify", "join the commands with `&&`"));
            }
            Field::Verify => step.verify = Some(self.command()?),
            Field::Check if step.check.is_some() => {
                return Err(given_twice("check", "put both in one item"));
            }
            Field::Check => step.check = Some(self.check()?),
            Field::Ci => step.local_only |= !runs_in_ci(&words)?,
            Field::Done if words == "before import" => step.imported = true,
            Field::Done => {
                let hint = "progress is not written into a plan; for what finishes the step, use \
                            `verify` or `check`";
                return Err(Problem::new("`done` can only be `before import`", hint));
            }
        }
        Ok(())
    }

    fn check(&self) -> Result<String, Problem> {
        if self.is_empty() {
            let hint = "say what a person should look at";
            return Err(Problem::new("`check` is empty", hint));
        }
        Ok(unescape(&blocks::outdent(self.raw)))
    }

    fn command(&self) -> Result<String, Problem> {
        let has_words = self.prose.concat().contains(char::is_alphanumeric);
        if let [command] = self.code[..]
            && !command.is_empty()
            && !has_words
        {
            return Ok(command.to_owned());
        }

        Err(Problem::new(
            "`verify` takes one command, as inline code or a fenced block, and no other words",
            "write - verify: `cargo test`; for something that a person looks at, use `- check:`",
        ))
    }

    /// Every code span, and the bare words that are plainly paths too.
    fn paths(&self) -> Result<Vec<String>, Problem> {
        let bare = self
            .prose
            .iter()
            .flat_map(|gap| split_list(gap))
            .filter(|word| self.code.is_empty() || looks_like_path(word));
        checked_paths(self.code.iter().flat_map(|code| code.lines()).chain(bare))
    }

    /// The paths that lead an item of a file list. The rest is a remark, and may name other code.
    pub fn leading_paths(&self) -> Result<Vec<String>, Problem> {
        let text = self.raw.trim_start_matches(['*', ' ']);
        let first_word = text.split_whitespace().next().unwrap_or_default();
        let starts_bare = !text.starts_with('`')
            && (self.code.is_empty()
                || looks_like_path(first_word.trim_end_matches([':', ',', '*'])));
        if starts_bare {
            let before_remark = text.split([':', '\n']).next().unwrap_or_default();
            return checked_paths(split_list(before_remark).filter_map(path_in));
        }

        // The first code span counts, and so do paths that only a comma or "and" joins to it.
        let joined = self.prose[1..]
            .iter()
            .take_while(|gap| matches!(gap.trim_matches([' ', '*', ',']), "" | "and"))
            .count();
        let mut code = self.code.iter().copied();
        let first = code.next();
        let others = code.take(joined).filter(|code| looks_like_path(code));
        checked_paths(first.into_iter().chain(others))
    }
}

/// An entry that is one word, or its first word if that is plainly a path.
fn path_in(entry: &str) -> Option<&str> {
    let first = entry.split_whitespace().next()?.trim_end_matches('*');
    (!entry.contains(' ') || looks_like_path(first)).then_some(first)
}

fn runs_in_ci(word: &str) -> Result<bool, Problem> {
    match word {
        "yes" | "true" => Ok(true),
        "no" | "false" => Ok(false),
        _ => Err(Problem::new(
            "`ci` is `yes` or `no`",
            "write `- ci: no`, or remove the item",
        )),
    }
}

fn given_twice(field: &str, hint: &str) -> Problem {
    Problem::new(format!("a step has one `{field}`"), hint)
}

fn looks_like_path(word: &str) -> bool {
    word.trim_end_matches('.').contains(['/', '.']) && !word.contains(' ')
}

fn checked_paths<'a>(found: impl Iterator<Item = &'a str>) -> Result<Vec<String>, Problem> {
    found
        .map(str::trim)
        .filter(|path| !path.is_empty())
        .map(|path| paths::normalize(path).map(|_| path.to_owned()))
        .collect()
}

/// Splits at commas and line ends, but not inside `{a,b}`, and drops remarks such as ` (new)`.
fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let mut in_braces = false;
    let entries = text.split(move |c| {
        in_braces = (in_braces || c == '{') && c != '}';
        c == '\n' || (c == ',' && !in_braces)
    });

    entries
        .map(|entry| entry.split(" (").next().unwrap_or_default())
        .map(|entry| blocks::after_marker(entry).trim())
        .filter(|entry| entry.contains(|c: char| c.is_alphanumeric() || c == '*'))
        .filter(|entry| !is_nothing(entry))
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
