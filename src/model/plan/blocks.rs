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
    pub kind: Kind,
    /// A heading's words without their markup.
    pub words: String,
    /// The code spans and code blocks inside it.
    pub code: Vec<Code>,
    /// Where the paragraphs and list items nested inside it start.
    pub nested: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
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
    let (mut depth, mut in_code) = (0, false);
    let spaced = with_plain_marker_spaces(markdown);
    for (event, span) in parser(&spaced).into_offset_iter() {
        if depth == 0 {
            let kind = match &event {
                // A list is no block of its own: its items are.
                Event::Start(Tag::List(_)) | Event::End(TagEnd::List(_)) => continue,
                Event::Start(Tag::Heading { level, .. }) => Kind::Heading(*level as usize),
                Event::Start(Tag::Item)
                    if markdown[span.clone()]
                        .trim_start()
                        .starts_with(['-', '*', '+']) =>
                {
                    Kind::Bullet
                }
                Event::Start(Tag::Item) => Kind::Numbered,
                Event::Start(Tag::CodeBlock(_)) => Kind::Code,
                _ => Kind::Other,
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
        if let (Kind::Heading(_), Event::Text(words) | Event::Code(words)) = (block.kind, &event) {
            block.words.push_str(words);
        }
        match event {
            Event::Start(tag) => {
                match tag {
                    Tag::CodeBlock(_) => block.code.push(Code {
                        span,
                        text: String::new(),
                    }),
                    Tag::Item | Tag::Paragraph if depth > 0 => block.nested.push(span.start),
                    _ => {}
                }
                in_code = matches!(tag, Tag::CodeBlock(_));
                depth += 1;
            }
            Event::End(_) => (depth, in_code) = (depth - 1, false),
            Event::Code(text) => block.code.push(Code {
                span,
                text: text.into_string(),
            }),
            Event::Text(text) if in_code => block
                .code
                .last_mut()
                .into_iter()
                .for_each(|code| code.text.push_str(&text)),
            Event::SoftBreak => block.words.push(' '),
            _ => {}
        }
    }
    blocks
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
    rest.filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))
        .map_or(line, str::trim_start)
}

/// The text of a list item's later lines, without the two spaces that hold them in the item.
pub fn outdent(item: &str) -> String {
    item.trim().replace("\n  ", "\n")
}
