//! Placeholders that are left over from a template, and comments that a rendered page hides.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::finding::{Findings, Rule};
use crate::base::text;
use crate::model::plan::blocks;

/// How our templates, and spec-kit's, open and close what is still to be written.
const PLACEHOLDERS: [(&str, &str); 3] = [
    ("{{", "}}"),
    ("[NEEDS CLARIFICATION", "]"),
    ("[FEATURE", "]"),
];
/// The most bytes that a placeholder may span.
const MAX_PLACEHOLDER: usize = 400;

/// Whether all of `text` is one of our templates' placeholders.
pub fn is_placeholder(text: &str) -> bool {
    text.starts_with("{{") && text.ends_with("}}")
}

pub fn check(body: &str, findings: &mut Findings) {
    // Most plans have neither, and need not be parsed again.
    let may_have_placeholder = PLACEHOLDERS.iter().any(|(open, _)| body.contains(open));
    let may_have_comment = body.contains("<!--") || body.contains("]:");
    if !may_have_placeholder && !may_have_comment {
        return;
    }

    // A link definition that leads nowhere, such as `[//]: # (text)`, is a comment.
    let events = blocks::parser(body).into_offset_iter();
    for (_, definition) in events.reference_definitions().iter() {
        if matches!(&*definition.dest, "#" | "") {
            warn_hidden(definition.span.start, findings);
        }
    }

    let mut in_code_block = false;
    let mut searched_to = 0;
    for (event, span) in events {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code_block = true,
            Event::End(TagEnd::CodeBlock) => in_code_block = false,
            Event::Html(_) | Event::InlineHtml(_) => {
                for (at, _) in body[span.clone()].match_indices("<!--") {
                    warn_hidden(span.start + at, findings);
                }
            }
            Event::Code(code) if is_placeholder(&code) && expects_value(&body[..span.start]) => {
                warn_unfilled(span.start + 1, &code, findings);
            }
            Event::Text(_) if !in_code_block => {
                let unsearched = span.start.max(searched_to)..span.end;
                searched_to = check_placeholders(body, unsearched, findings);
            }
            _ => {}
        }
    }
}

/// Whether a field's value or a list's item comes next. Elsewhere, `{{ name }}` is ordinary code.
fn expects_value(before: &str) -> bool {
    let before = before.trim_end_matches(' ');
    before.ends_with([':', ',', '-', '*', '+'])
}

/// Warns of the placeholders that open within `span`, and returns where the last one closes.
fn check_placeholders(body: &str, span: Range<usize>, findings: &mut Findings) -> usize {
    let text = body.get(span.clone()).unwrap_or_default();
    let mut closed_at = span.start;

    for (at, _) in text.match_indices(['{', '[']) {
        let offset = span.start + at;
        if offset >= closed_at
            && let Some(placeholder) = leading_placeholder(&body[offset..])
        {
            warn_unfilled(offset, placeholder, findings);
            closed_at = offset + placeholder.len();
        }
    }
    closed_at
}

fn leading_placeholder(text: &str) -> Option<&str> {
    let text = &text[..text.floor_char_boundary(MAX_PLACEHOLDER)];
    let (_, close) = PLACEHOLDERS
        .iter()
        .find(|(open, _)| text.starts_with(open))?;
    let length = text.find(close)? + close.len();
    Some(&text[..length])
}

fn warn_unfilled(offset: usize, placeholder: &str, findings: &mut Findings) {
    let one_line = text::one_line(placeholder);
    let shown = text::shorten(&one_line, 48);
    let message = format!("`{shown}` is left over from a template");
    let hint = "fill it in, or delete it";
    findings.warn(Rule::TemplateText, offset, &message, hint);
}

fn warn_hidden(offset: usize, findings: &mut Findings) {
    let message = "this comment is hidden on a rendered page, but an agent reads it";
    let hint = "make it plain text, or delete it";
    findings.warn(Rule::HiddenComment, offset, message, hint);
}
