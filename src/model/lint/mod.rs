//! Finds what makes a valid plan a poor one. It only ever warns.
//!
//! Pure: what it needs to know about files and programs, it asks of a [`Project`].

mod commands;
mod files;
mod misses;
mod prose;
mod shell;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::text::{Lines, Place};
use crate::model::plan::{Draft, MAX_STEPS};

/// Counted by rule, so that a flood of one kind cannot push out another.
const MAX_PER_RULE: usize = MAX_STEPS;
const BRIEF_PER_RULE: usize = 3;

/// The working tree and the machine that a plan will be carried out on.
pub trait Project {
    /// Whether a file or folder is at `path`, which is relative to the root.
    fn has_path(&self, path: &str) -> bool;
    /// Whether the shell would find a program of this name.
    fn has_program(&self, name: &str) -> bool;
    fn tracked_files(&self) -> &[String];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    NearMiss,
    CannotFail,
    CommandNotFound,
    NotACommand,
    NoCheck,
    MissingFile,
    OutsideScope,
    WidePattern,
    SharedFile,
    TemplateText,
    HiddenComment,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Finding {
    pub rule: Rule,
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    pub hint: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "line {}, column {}: {}",
            self.place.line, self.place.column, self.message
        )
    }
}

/// The findings in `draft`, from top to bottom. `scope` is empty unless one binds.
pub fn check(draft: &Draft, scope: &[String], project: &dyn Project) -> Vec<Finding> {
    let lines = Lines::new(draft.body(), draft.body_line());
    let mut lint = Lint {
        draft,
        project,
        lines,
        findings: Vec::new(),
        counts: HashMap::new(),
    };
    lint.near_misses();
    lint.hidden_and_unfilled();
    lint.commands();
    lint.files(scope);
    lint.shared_files();
    lint.findings.sort_by_key(|finding| finding.place);
    lint.findings
}

/// A line for each of the first few findings of each rule, and a last one that counts the rest.
pub fn brief(findings: &[Finding]) -> Vec<String> {
    let mut counts: HashMap<Rule, usize> = HashMap::new();
    let early = findings.iter().filter(|finding| {
        let count = counts.entry(finding.rule).or_default();
        *count += 1;
        *count <= BRIEF_PER_RULE
    });
    let mut lines: Vec<_> = early.map(ToString::to_string).collect();
    let rest = findings.len() - lines.len();
    lines.extend(
        (rest > 0).then(|| format!("{rest} more like these; `git plan lint` lists them all")),
    );
    lines
}

struct Lint<'a> {
    draft: &'a Draft,
    project: &'a dyn Project,
    lines: Lines<'a>,
    findings: Vec<Finding>,
    counts: HashMap<Rule, usize>,
}

impl Lint<'_> {
    /// Adds a finding at `offset` of the body.
    fn warn(&mut self, rule: Rule, offset: usize, message: String, hint: &str) {
        let count = self.counts.entry(rule).or_default();
        *count += 1;
        if *count <= MAX_PER_RULE {
            self.findings.push(Finding {
                rule,
                place: self.lines.place(offset),
                message,
                hint: hint.to_owned(),
            });
        }
    }

    /// Where `text` last stands within `span` of the body. Fields come last in a step.
    fn last(&self, text: &str, span: &Range<usize>) -> usize {
        let (within, first_line) = (
            &self.draft.body()[span.clone()],
            text.lines().next().unwrap_or_default(),
        );
        let as_code = within.rfind(&format!("`{first_line}`")).map(|at| at + 1);
        span.start + as_code.or_else(|| within.rfind(first_line)).unwrap_or(0)
    }
}
