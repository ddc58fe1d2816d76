//! The blocks of a Markdown body that can carry a plan's structure. Only those at the top level do:
//! whatever is quoted, nested or fenced is text.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// The Markdown that plans are written in, for reading and for showing alike.
pub fn parser(markdown: &str) -> Parser<'_> {
    Parser::new_ext(
        markdown,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS,
    )
}

#[derive(Debug)]
pub struct Block {
    pub span: Range<usize>,
    pub kind: BlockKind,
    /// A heading's words without their markup.
    pub words: String,
    /// The code spans and code blocks inside it.
    pub code: Vec<Code>,
    /// Where the paragraphs and list items nested inside it start.
    pub nested: Vec<usize>,
}

impl Block {
    pub fn heading_level(&self) -> Option<usize> {
        match self.kind {
            BlockKind::Heading(level) => Some(level),
            _ => None,
        }
    }

    pub fn is_list_item(&self) -> bool {
        matches!(self.kind, BlockKind::Bullet | BlockKind::Numbered)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Heading(usize),
    Bullet,
    Numbered,
    Code,
    Other,
}

#[derive(Clone, Debug)]
pub struct Code {
    pub span: Range<usize>,
    pub text: String,
}

pub fn read(markdown: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut depth = 0;
    let mut in_code = false;

    let spaced = with_plain_marker_spaces(markdown);
    for (event, span) in parser(&spaced).into_offset_iter() {
        if depth == 0 {
            let Some(kind) = kind_opened_by(&event, &spaced[span.clone()]) else {
                continue;
            };
            blocks.push(Block {
                span: span.clone(),
                kind,
                words: String::new(),
                code: Vec::new(),
                nested: Vec::new(),
            });
        }
        let Some(block) = blocks.last_mut() else {
            continue;
        };

        if let Event::Text(words) | Event::Code(words) = &event
            && block.heading_level().is_some()
        {
            block.words.push_str(words);
        }

        match event {
            Event::Start(tag) => {
                in_code = matches!(tag, Tag::CodeBlock(_));
                if in_code {
                    let text = String::new();
                    block.code.push(Code { span, text });
                } else if depth > 0 && matches!(tag, Tag::Item | Tag::Paragraph) {
                    block.nested.push(span.start);
                }
                depth += 1;
            }
            Event::End(_) => {
                in_code = false;
                depth -= 1;
            }
            Event::Code(text) => {
                let text = text.into_string();
                block.code.push(Code { span, text });
            }
            Event::Text(text) if in_code => {
                if let Some(code) = block.code.last_mut() {
                    code.text.push_str(&text);
                }
            }
            Event::SoftBreak => block.words.push(' '),
            _ => {}
        }
    }
    blocks
}

/// The kind of block that a top-level `event` starts. A list is no block of its own: its items are.
fn kind_opened_by(event: &Event<'_>, source: &str) -> Option<BlockKind> {
    let has_bullet = source.trim_start().starts_with(['-', '*', '+']);

    match event {
        Event::Start(Tag::List(_)) | Event::End(TagEnd::List(_)) => None,
        Event::Start(Tag::Heading { level, .. }) => Some(BlockKind::Heading(*level as usize)),
        Event::Start(Tag::Item) if has_bullet => Some(BlockKind::Bullet),
        Event::Start(Tag::Item) => Some(BlockKind::Numbered),
        Event::Start(Tag::CodeBlock(_)) => Some(BlockKind::Code),
        _ => Some(BlockKind::Other),
    }
}

/// Text pasted from a page has no-break spaces after its `#` and `-`, where Markdown wants plain ones.
/// Two spaces take the same two bytes, so every offset holds.
fn with_plain_marker_spaces(markdown: &str) -> Cow<'_, str> {
    if !markdown.contains('\u{A0}') {
        return Cow::Borrowed(markdown);
    }
    let lines = markdown
        .split_inclusive('\n')
        .map(|line| match line.split_once('\u{A0}') {
            Some((marker, rest))
                if !marker.is_empty() && marker.chars().all(|c| "#-*+".contains(c)) =>
            {
                format!("{marker}  {rest}")
            }
            _ => line.to_owned(),
        });
    Cow::Owned(lines.collect())
}

/// `line` without its indentation and its bullet or number, if it has one.
pub fn after_marker(line: &str) -> &str {
    let line = line.trim_start();
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if after_digits.len() < line.len() {
        after_digits.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+'])
    };

    match rest {
        Some(rest) if rest.is_empty() || rest.starts_with(char::is_whitespace) => rest.trim_start(),
        _ => line,
    }
}

/// The text of a list item's later lines, without the two spaces that hold them in the item.
pub fn outdent(item: &str) -> String {
    item.trim().replace("\n  ", "\n")
}
