//! Text that looks meant as a section, a step or a field, but that the format reads as prose.

use std::collections::HashSet;

use super::{Finding, Lint, Rule};
use crate::model::import::DIALECT_KEY;
use crate::model::plan::blocks::{self, Block, Kind};
use crate::model::plan::{Section, write};

const LONG_SECTIONS: [Section; 4] = [
    Section::Alternatives,
    Section::FilesToCreate,
    Section::FilesToModify,
    Section::TestsToWrite,
];

impl Lint<'_> {
    pub(super) fn near_misses(&mut self) {
        // An imported plan keeps its source's own layout as prose, beside the fields that were made of it.
        let imported = self.draft.key(DIALECT_KEY).is_some();
        let doubts = self.draft.outline().doubts.iter();
        for doubt in doubts.filter(|doubt| !(imported && doubt.message.ends_with("so it is prose")))
        {
            let place = doubt.place.unwrap_or_else(|| self.lines.place(0));
            let (message, hint) = (doubt.message.clone(), doubt.hint.clone());
            self.findings.push(Finding {
                rule: Rule::NearMiss,
                place,
                message,
                hint,
            });
        }
        if imported {
            return;
        }
        let doubted: HashSet<_> = self
            .findings
            .iter()
            .map(|finding| finding.place.line)
            .collect();
        let blocks = blocks::read(self.draft.body());
        for (block, next) in blocks
            .iter()
            .zip(blocks.iter().skip(1).map(Some).chain([None]))
        {
            match block.kind {
                Kind::Heading(_) => self.misspelled_section(block, next),
                Kind::Code => self.open_fence(block),
                _ => self.mistyped_lines(block, &doubted),
            }
        }
        if doubted.is_empty() {
            self.steps_elsewhere(&blocks);
        }
    }

    fn misspelled_section(&mut self, heading: &Block, next: Option<&Block>) {
        let words = heading.words.to_lowercase();
        let is_near = |section: &&Section| {
            words.len() < 32 && strsim::osa_distance(&section.heading().to_lowercase(), &words) == 1
        };
        let is_table =
            next.is_some_and(|next| self.draft.body()[next.span.clone()].starts_with('|'));
        match (Section::named(&words), LONG_SECTIONS.iter().find(is_near)) {
            (None, Some(meant)) => {
                let message = format!(
                    "this heading is no section; did you mean `{}`?",
                    meant.heading()
                );
                self.warn(
                    Rule::NearMiss,
                    heading.span.start,
                    message,
                    "correct the heading",
                );
            }
            (Some(Section::FilesToCreate | Section::FilesToModify), _) if is_table => {
                let message =
                    "files in a table are not read, so a change to them would be drift".to_owned();
                self.warn(
                    Rule::NearMiss,
                    heading.span.start,
                    message,
                    "give each path a list item",
                );
            }
            _ => {}
        }
    }

    fn open_fence(&mut self, code: &Block) {
        let mut lines = self.draft.body()[code.span.clone()].lines().map(str::trim);
        let is_fence = |line: &str| line.starts_with("```") || line.starts_with("~~~");
        if lines.next().is_some_and(is_fence) && !lines.next_back().is_some_and(is_fence) {
            let message = "this code block is never closed, so all that follows is code".to_owned();
            self.warn(
                Rule::NearMiss,
                code.span.start,
                message,
                "end it with a fence",
            );
        }
    }

    fn mistyped_lines(&mut self, block: &Block, doubted: &HashSet<usize>) {
        let mut offset = block.span.start;
        for line in self.draft.body()[block.span.clone()].split_inclusive('\n') {
            let start = offset;
            offset += line.len();
            let is_read =
                start == block.span.start && block.kind == Kind::Bullet && write::is_field(line);
            let (message, hint) = if is_squeezed_heading(line) {
                (
                    "this is no heading, so it is prose",
                    "put a space after the `#`",
                )
            } else if !is_read && is_mistyped_field(line) {
                (
                    "this is no field, so it is prose",
                    "write a field as `- name: value`",
                )
            } else {
                continue;
            };
            let code = &block.code[..block.code.partition_point(|code| code.span.start <= start)];
            let in_code = code.last().is_some_and(|code| code.span.contains(&start));
            if !in_code && !doubted.contains(&self.lines.place(start).line) {
                self.warn(Rule::NearMiss, start, message.to_owned(), hint);
            }
        }
    }

    /// A plan may have no steps, but one with numbered headings and no steps probably meant to have some.
    fn steps_elsewhere(&mut self, blocks: &[Block]) {
        let is_numbered = |block: &&Block| {
            blocks::after_marker(&block.words).len() < block.words.trim_start().len()
        };
        let first = blocks
            .iter()
            .filter(|block| matches!(block.kind, Kind::Heading(_)))
            .find(is_numbered);
        if let Some(first) = first.filter(|_| self.draft.outline().steps.is_empty()) {
            let message =
                "the plan has no steps, since this numbered heading is not under Steps".to_owned();
            let hint =
                "put `## Steps` above it, or use `git plan import`, which reads other layouts";
            self.warn(Rule::NearMiss, first.span.start, message, hint);
        }
    }
}

/// `###2. Title` or `##Steps`.
fn is_squeezed_heading(line: &str) -> bool {
    let text = line.trim_start_matches('#').trim();
    line.starts_with("##")
        && (Section::named(text).is_some() || blocks::after_marker(text).len() < text.len())
}

/// `-verify: …`, `• verify: …`, `- [ ] verify: …`, a wide colon, or none.
fn is_mistyped_field(line: &str) -> bool {
    if !line.starts_with(['-', '*', '+', '•', '–', '·']) || line.starts_with("**") {
        return false;
    }
    let text = line
        .trim_start_matches(|c: char| !c.is_alphanumeric())
        .trim_end();
    let lacks_colon = ["verify `", "files `"]
        .iter()
        .any(|start| text.starts_with(start))
        && text.ends_with('`');
    lacks_colon || write::is_field(&text.replacen('：', ":", 1))
}
