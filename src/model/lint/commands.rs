//! Whether each step has a check, and whether its command can prove anything.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::prose::is_placeholder;
use super::shell::{self, Part, Shape};
use super::{Lint, Rule};
use crate::model::plan::paths::{self, Patterns};

const BUILT_IN: [&str; 25] = [
    ".", ":", "[", "cd", "command", "echo", "eval", "exec", "exit", "export", "false", "printf",
    "pwd", "read", "set", "source", "test", "time", "trap", "true", "type", "ulimit", "umask",
    "unset", "wait",
];
const SENTENCE_WORDS: [&str; 12] = [
    "the",
    "that",
    "should",
    "sure",
    "is",
    "are",
    "it",
    "works",
    "pass",
    "passes",
    "correctly",
    "manually",
];

impl Lint<'_> {
    pub(super) fn commands(&mut self) {
        let outline = self.draft.outline();
        let planned = outline
            .steps
            .iter()
            .flat_map(|step| &step.files)
            .chain(&outline.files_to_create);
        let planned = LazyCell::new(|| Patterns::new(planned));
        let (project, mut programs) = (self.project, HashMap::new());
        let mut exists = |name: &str| match paths::normalize(name) {
            Ok(path) if name.contains('/') => project.has_path(&path) || planned.covers(&path),
            _ => {
                BUILT_IN.contains(&name)
                    || *programs
                        .entry(name.to_owned())
                        .or_insert_with(|| project.has_program(name))
            }
        };
        for step in &outline.steps {
            if step.verify.is_none() && step.check.is_none() && !step.imported {
                let message = format!("step {} has no check, so it can only be asserted", step.id);
                self.warn(
                    Rule::NoCheck,
                    step.span.start,
                    message,
                    "add `verify` with a command, or `check` for a person",
                );
            }
            let Some(command) = step
                .verify
                .as_deref()
                .filter(|command| !is_placeholder(command))
            else {
                continue;
            };
            if let Some((rule, fault, hint)) = fault(command, &mut exists) {
                self.warn(
                    rule,
                    self.last(command, &step.span),
                    format!("step {}'s command {fault}", step.id),
                    hint,
                );
            }
        }
    }
}

fn fault(
    command: &str,
    exists: &mut dyn FnMut(&str) -> bool,
) -> Option<(Rule, String, &'static str)> {
    let not_a_command =
        "`verify` is run by the shell; use `check` for what a person should look at";
    if reads_like_prose(command) {
        return Some((
            Rule::NotACommand,
            "reads like prose".to_owned(),
            not_a_command,
        ));
    }
    let parts = match Shape::of(command) {
        Shape::Plain(parts) => parts,
        Shape::Script => return None,
        Shape::Broken => {
            return Some((
                Rule::NotACommand,
                "leaves a quote or a bracket open".to_owned(),
                not_a_command,
            ));
        }
    };
    if !shell::can_fail(&parts) {
        let hint = "only the last status counts: end with a command that exits 0 only when the step is done";
        return Some((Rule::CannotFail, "cannot fail".to_owned(), hint));
    }
    let missing = missing_program(&parts, command, exists)?;
    let hint = "check the spelling; if a step creates it, list it in that step's `files`";
    Some((
        Rule::CommandNotFound,
        format!("runs `{missing}`, which is not found"),
        hint,
    ))
}

fn reads_like_prose(command: &str) -> bool {
    let words: Vec<_> = command.split_whitespace().collect();
    let is_plain = |word: &&str| {
        word.starts_with(char::is_alphanumeric)
            && word
                .trim_end_matches(['.', ','])
                .chars()
                .all(|c| c.is_alphanumeric() || "'-".contains(c))
    };
    let is_sentence = words
        .iter()
        .any(|word| SENTENCE_WORDS.contains(&word.trim_end_matches('.')))
        || command.starts_with(char::is_uppercase) && words.len() > 2;
    words.len() > 1
        && !matches!(words[0], "echo" | "printf" | "grep")
        && words.iter().all(is_plain)
        && is_sentence
}

fn missing_program(
    parts: &[Part],
    command: &str,
    exists: &mut dyn FnMut(&str) -> bool,
) -> Option<String> {
    if command.contains("PATH=") {
        return None;
    }
    let mut moved = false;
    // After these, there is no telling where programs are looked for.
    let mut programs = parts
        .iter()
        .filter_map(Part::program)
        .take_while(|name| name != "." && name != "source");
    programs.find(|name| {
        moved |= name == "cd";
        !(moved && name.contains('/') || exists(name))
    })
}
