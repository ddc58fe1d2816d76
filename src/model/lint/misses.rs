//! Text that looks meant as a section, a step or a field, but that the format reads as prose.

use std::collections::HashSet;

use super::finding::{Findings, Rule};
use crate::model::import::DIALECT_KEY;
use crate::model::plan::blocks::{self, Block, BlockKind};
use crate::model::plan::{DoubtKind, Draft, Section, write};

/// Sections whose headings are too long to be one slip away from another word.
const LONG_SECTIONS: [Section; 4] = [
    Section::Alternatives,
    Section::FilesToCreate,
    Section::FilesToModify,
    Section::TestsToWrite,
];
/// A longer heading is near no section's, and is not compared.
const MAX_HEADING: usize = 31;

pub fn check(draft: &Draft, findings: &mut Findings) {
    // An imported plan keeps its source's layout as prose, beside the fields made from it.
    let is_imported = draft.key(DIALECT_KEY).is_some();

    let mut doubted_lines = HashSet::new();
    for doubt in &draft.outline().doubts {
        if is_imported && doubt.kind == DoubtKind::StrayField {
            continue;
        }
        let problem = &doubt.problem;
        let place = problem.place.unwrap_or_else(|| findings.place(0));
        findings.add(Rule::NearMiss, place, &problem.message, &problem.hint);
        doubted_lines.insert(place.line);
    }
    if is_imported {
        return;
    }

    let body = draft.body();
    let blocks = blocks::read(body);
    for (at, block) in blocks.iter().enumerate() {
        match block.kind {
            BlockKind::Heading(_) => check_heading(body, block, blocks.get(at + 1), findings),
            BlockKind::Code => check_fence(body, block, findings),
            _ => check_lines(body, block, &doubted_lines, findings),
        }
    }

    if doubted_lines.is_empty() && draft.outline().steps.is_empty() {
        check_numbered_headings(&blocks, findings);
    }
}

fn check_heading(body: &str, heading: &Block, next: Option<&Block>, findings: &mut Findings) {
    let words = heading.words.to_lowercase();
    let is_above_table = next.is_some_and(|next| body[next.span.clone()].starts_with('|'));

    match Section::named(&words) {
        Some(Section::FilesToCreate | Section::FilesToModify) if is_above_table => {
            let message = "files in a table are not read, so a change to them would be drift";
            let hint = "give each path a list item";
            findings.warn(Rule::NearMiss, heading.span.start, message, hint);
        }
        Some(_) => {}
        None => {
            if let Some(meant) = misspelled_heading(&words) {
                let message = format!("this heading is no section; did you mean `{meant}`?");
                let hint = "correct the heading";
                findings.warn(Rule::NearMiss, heading.span.start, &message, hint);
            }
        }
    }
}

/// The section's heading that is one edit away from the lower-case `words`.
fn misspelled_heading(words: &str) -> Option<&'static str> {
    if words.len() > MAX_HEADING {
        return None;
    }
    let mut headings = LONG_SECTIONS.into_iter().map(|section| section.heading());
    headings.find(|heading| strsim::osa_distance(&heading.to_lowercase(), words) == 1)
}

fn check_fence(body: &str, code: &Block, findings: &mut Findings) {
    let is_fence = |line: &str| line.starts_with("```") || line.starts_with("~~~");
    let mut lines = body[code.span.clone()].lines().map(str::trim);

    if lines.next().is_some_and(is_fence) && !lines.next_back().is_some_and(is_fence) {
        let message = "this code block is never closed, so all that follows is code";
        let hint = "end it with a fence";
        findings.warn(Rule::NearMiss, code.span.start, message, hint);
    }
}

fn check_lines(body: &str, block: &Block, doubted_lines: &HashSet<usize>, findings: &mut Findings) {
    let mut end = block.span.start;
    for line in body[block.span.clone()].split_inclusive('\n') {
        let start = end;
        end += line.len();

        let starts_bullet = start == block.span.start && block.kind == BlockKind::Bullet;
        let is_field = starts_bullet && write::is_field(line);
        let (message, hint) = if is_squeezed_heading(line) {
            (
                "this is no heading, so it is prose",
                "put a space after the `#`",
            )
        } else if !is_field && is_mistyped_field(line) {
            (
                "this is no field, so it is prose",
                "write a field as `- name: value`",
            )
        } else {
            continue;
        };

        if !is_in_code(block, start) && !doubted_lines.contains(&findings.place(start).line) {
            findings.warn(Rule::NearMiss, start, message, hint);
        }
    }
}

fn is_in_code(block: &Block, offset: usize) -> bool {
    let started = block.code.partition_point(|code| code.span.start <= offset);
    let last_started = block.code[..started].last();
    last_started.is_some_and(|code| code.span.contains(&offset))
}

/// A plan may have no steps, but one with numbered headings was probably meant to have some.
fn check_numbered_headings(blocks: &[Block], findings: &mut Findings) {
    let mut headings = blocks
        .iter()
        .filter(|block| block.heading_level().is_some());
    if let Some(first) = headings.find(|heading| is_numbered(&heading.words)) {
        let message = "the plan has no steps, since this numbered heading is not under Steps";
        let hint = "put `## Steps` above it, or use `git plan import`, which reads other layouts";
        findings.warn(Rule::NearMiss, first.span.start, message, hint);
    }
}

fn is_numbered(text: &str) -> bool {
    blocks::after_marker(text).len() < text.trim_start().len()
}

/// `###2. Title` or `##Steps`.
fn is_squeezed_heading(line: &str) -> bool {
    let text = line.trim_start_matches('#').trim();
    line.starts_with("##") && (Section::named(text).is_some() || is_numbered(text))
}

/// `-verify: …`, `• verify: …`, `- [ ] verify: …`, or a field with a wide colon or none.
fn is_mistyped_field(line: &str) -> bool {
    if !line.starts_with(['-', '*', '+', '•', '–', '·']) || line.starts_with("**") {
        return false;
    }

    let text = line.trim_start_matches(|char: char| !char.is_alphanumeric());
    let text = text.trim_end();
    let has_name_then_code = text.starts_with("verify `") || text.starts_with("files `");
    let lacks_colon = has_name_then_code && text.ends_with('`');
    lacks_colon || write::is_field(&text.replacen('：', ":", 1))
}
