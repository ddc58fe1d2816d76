//! Reads one assertion: what it checks, and whether it can fail.

use std::collections::HashMap;
use std::ops::Range;

use super::language::{
    Blocks, CONSTANTS, CONTRADICTIONS, Language, PLAIN_ASSERTIONS, TAUTOLOGIES, VAGUE_CHECKS,
};
use super::source::{Kind, REACH, Source};

/// The functions that assert, with the number of assertions in each.
pub type Helpers<'a> = HashMap<&'a str, usize>;

pub struct Assertion<'a> {
    /// Its words and values, which a formatter leaves as they are.
    pub terms: Vec<&'a str>,
    /// The strings and numbers among them.
    pub values: Vec<&'a str>,
    /// The names among them of what is checked, without the assertion's own.
    pub subjects: Vec<&'a str>,
    /// The functions among the subjects.
    pub calls: Vec<&'a str>,
    /// How many assertions it stands for: more than one if it calls a helper.
    pub weight: usize,
    pub calls_helper: bool,
    pub is_vague: bool,
    pub can_fail: bool,
    pub end: usize,
}

impl<'a> Assertion<'a> {
    /// The assertion that starts here.
    pub fn at(
        source: &Source<'a>,
        language: &Language,
        helpers: &Helpers,
        at: usize,
    ) -> Option<Self> {
        if source.matches_any(at, language.failures) {
            let condition = failure_condition(source, at);
            let mut failure = Self::read(source, condition.clone());
            failure.can_fail = source.count(condition, CONTRADICTIONS) == 0;
            failure.end = statement_end(source, language, at);
            return Some(failure);
        }

        let helper_weight = helper_weight(source, helpers, at);
        if helper_weight.is_none() && !source.matches_any(at, language.assertions) {
            return None;
        }

        let start = receiver_start(source, at);
        let end = statement_end(source, language, at);
        let mut assertion = Self::read(source, start..end);
        assertion.weight = helper_weight.unwrap_or(1);
        assertion.calls_helper = helper_weight.is_some();
        assertion.is_vague |= source.code(at) == "assert" && end == at + 2;

        let is_plain = start == at && PLAIN_ASSERTIONS.contains(&source.code(at));
        let lacks_matcher = source.matches(at, "expect(") && source.after(at + 1) == end;
        if is_plain && (lacks_matcher || assertion.checks_nothing()) {
            assertion.can_fail = false;
        }
        Some(assertion)
    }

    fn read(source: &Source<'a>, range: Range<usize>) -> Self {
        let mut assertion = Self {
            terms: Vec::new(),
            values: Vec::new(),
            subjects: Vec::new(),
            calls: Vec::new(),
            weight: 1,
            calls_helper: false,
            is_vague: source.count(
                range.start..range.end.min(range.start + REACH),
                VAGUE_CHECKS,
            ) > 0,
            can_fail: !source
                .siblings(range.start)
                .take_while(|&at| at < range.end)
                .any(|at| has_tautology(source, at)),
            end: range.end,
        };

        // In `expect(a).to.equal(b)` the words before `a` and between the
        // brackets are the assertion's own.
        let is_keyword = !matches!(source.code(range.start + 1), "(" | "." | "!")
            || source.matches(range.start, "assert(");
        let mut inside_until = if is_keyword { range.end } else { 0 };

        for at in range.clone().take(REACH) {
            let token = &source.tokens[at];
            if token.kind == Kind::Symbol {
                inside_until = inside_until.max(source.after(at));
                continue;
            }

            assertion.terms.push(token.text);
            if token.is_value() {
                assertion.values.push(token.text);
            } else if at > range.start && at < inside_until && !CONSTANTS.contains(&token.text) {
                assertion.subjects.push(token.text);
                if source.code(at + 1) == "(" {
                    assertion.calls.push(token.text);
                }
            }
        }
        assertion
    }

    /// It has only constants, or compares a variable with itself.
    fn checks_nothing(&self) -> bool {
        let compares_with_itself = matches!(self.subjects[..], [left, right] if left == right);
        let has_variable_in_text = self.values.iter().any(|value| value.contains(['$', '{']));
        (self.subjects.is_empty() && !has_variable_in_text)
            || (compares_with_itself && self.values.is_empty())
    }
}

/// Whether an `or True` is here, or directly inside the bracket that is here.
fn has_tautology(source: &Source, at: usize) -> bool {
    let mut inside = source
        .siblings(at + 1)
        .take_while(|&next| next < source.after(at));
    source.matches_any(at, TAUTOLOGIES) || inside.any(|next| source.matches_any(next, TAUTOLOGIES))
}

fn helper_weight(source: &Source, helpers: &Helpers, at: usize) -> Option<usize> {
    let is_own_call = match source.code_before(at) {
        "." => matches!(source.code_before(at - 1), "self" | "this"),
        ":" => source.code_before(at - 1) != ":",
        _ => true,
    };
    if !is_own_call || source.code(at + 1) != "(" {
        return None;
    }
    helpers.get(source.code(at)).copied()
}

/// In `if got != want { t.Error(…) }` the condition is what is checked.
fn failure_condition(source: &Source, at: usize) -> Range<usize> {
    match source.code_before(at) {
        "{" | ":" => source.line_start(at - 1)..at,
        _ => at..at + 1,
    }
}

/// `mock.assert_called()` and `sum.should.equal(2)` check what precedes them.
fn receiver_start(source: &Source, at: usize) -> usize {
    let is_method = source.code_before(at) == "."
        && !matches!(
            source.code_before(at - 1),
            "self" | "this" | "Assert" | "Assertions"
        );
    if is_method || source.code(at) == "." {
        source.line_start(at)
    } else {
        at
    }
}

fn statement_end(source: &Source, language: &Language, at: usize) -> usize {
    if language.syntax.blocks == Blocks::Indentation {
        let end = source.line_end(at);
        let mut line = source.siblings(at).take_while(|&next| next < end);
        return line
            .find(|&next| matches!(source.code(next), ";" | ")"))
            .unwrap_or(end)
            .max(at + 1);
    }

    let end = source.siblings(at + 1).find(|&next| {
        let code = source.code(next);
        matches!(code, ";" | "," | ")" | "}") || (source.starts_line(next) && code != ".")
    });
    end.unwrap_or_else(|| source.line_end(at))
}
