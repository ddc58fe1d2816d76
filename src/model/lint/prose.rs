//! Text that is not what it seems: placeholders, and what a rendered page hides.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{Lint, Rule};
use crate::base::text;
use crate::model::plan::blocks;

/// How our templates, and spec-kit's, mark what is still to be written.
const PLACEHOLDERS: [(&str, &str); 3] = [
    ("{{", "}}"),
    ("[NEEDS CLARIFICATION", "]"),
    ("[FEATURE", "]"),
];

/// Whether all of `text` is one of our templates' placeholders.
pub fn is_placeholder(text: &str) -> bool {
    text.starts_with("{{") && text.ends_with("}}")
}

impl Lint<'_> {
    pub(super) fn hidden_and_unfilled(&mut self) {
        let body = self.draft.body();
        if !PLACEHOLDERS
            .iter()
            .map(|(open, _)| *open)
            .chain(["<!--", "]:"])
            .any(|mark| body.contains(mark))
        {
            return;
        }
        let events = blocks::parser(body).into_offset_iter();
        for (_, definition) in events.reference_definitions().iter() {
            if matches!(&*definition.dest, "#" | "") {
                self.hidden(definition.span.start);
            }
        }
        let (mut in_code, mut searched_to) = (false, 0);
        for (event, span) in events {
            match event {
                Event::Start(Tag::CodeBlock(_)) => in_code = true,
                Event::End(TagEnd::CodeBlock) => in_code = false,
                Event::Html(_) | Event::InlineHtml(_) => {
                    body[span.clone()]
                        .match_indices("<!--")
                        .for_each(|(at, _)| self.hidden(span.start + at));
                }
                Event::Code(code) if is_placeholder(&code) && self.is_in_item_start(span.start) => {
                    self.unfilled(span.start + 1, &code);
                }
                Event::Text(_) if !in_code => {
                    searched_to = self.placeholders(span.start.max(searched_to), span.end)
                }
                _ => {}
            }
        }
    }

    /// Whether inline code at `offset` is a field's value or a list's item. Elsewhere, `{{ name }}` is code.
    fn is_in_item_start(&self, offset: usize) -> bool {
        let before = self.draft.body()[..offset].trim_end_matches(' ');
        before.ends_with([':', ',', '-', '*', '+'])
    }

    /// Reports those that open in this stretch of the body. Returns where the last one closed.
    fn placeholders(&mut self, from: usize, to: usize) -> usize {
        let body = self.draft.body();
        let mut closed = from;
        for (at, _) in body
            .get(from..to)
            .unwrap_or_default()
            .match_indices(['{', '['])
        {
            let rest = &body[from + at..body.floor_char_boundary(from + at + 400)];
            let opened = PLACEHOLDERS
                .iter()
                .find(|(open, _)| from + at >= closed && rest.starts_with(open));
            if let Some(length) =
                opened.and_then(|(_, close)| Some(rest.find(close)? + close.len()))
            {
                self.unfilled(from + at, &rest[..length]);
                closed = from + at + length;
            }
        }
        closed
    }

    fn unfilled(&mut self, offset: usize, placeholder: &str) {
        let message = format!(
            "`{}` is left over from a template",
            text::shorten(&text::one_line(placeholder), 48)
        );
        self.warn(
            Rule::TemplateText,
            offset,
            message,
            "fill it in, or delete it",
        );
    }

    fn hidden(&mut self, offset: usize) {
        let message = "this comment is hidden on a rendered page, but an agent reads it".to_owned();
        self.warn(
            Rule::HiddenComment,
            offset,
            message,
            "make it plain text, or delete it",
        );
    }
}
