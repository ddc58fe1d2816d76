//! The one reader: a Markdown text as lines, each knowing what the parser made of it.
//!
//! The parser says what is code, a comment, a heading or a table. Nesting is left to indentation,
//! because people indent lists as they look right, and not as CommonMark counts.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::marks::{Checkbox, Label};
use crate::model::plan::{Section, blocks};

/// The level of a bold line such as `**Step 1: Do it**`, which serves as a heading.
pub const BOLD: usize = 7;
/// The heading that Cursor appends to a plan, whether or not the plan left a fence open.
const APPENDED: &str = "\n### To-dos\n";

pub struct Document<'a> {
    pub lines: Vec<Line<'a>>,
    pub headings: Vec<Heading<'a>>,
    pub code: Vec<CodeBlock>,
}

#[derive(Default)]
pub struct Line<'a> {
    pub text: &'a str,
    /// Counted from the top of the file.
    pub number: usize,
    offset: usize,
    pub kind: Kind,
    /// The heading that this is, or is under.
    pub heading: Option<usize>,
    /// The inline code that starts here, with its place in `text`.
    pub spans: Vec<(Range<usize>, String)>,
    pub links: Vec<String>,
    /// The checkbox that the line starts with, even if it is code.
    pub checkbox: Option<Checkbox<'a>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Prose,
    Heading,
    /// Part of the code block with this index.
    Code(usize),
    Comment,
    /// A table's row below its header.
    Row,
    /// A line across the page, or under a heading.
    Rule,
}

pub struct Heading<'a> {
    pub level: usize,
    /// As written, with its markup.
    pub text: &'a str,
    pub label: Option<Label>,
    pub parent: Option<usize>,
    /// From its own line to the next heading that is not below it.
    pub lines: Range<usize>,
}

pub struct CodeBlock {
    pub language: String,
    pub text: String,
}

impl<'a> Document<'a> {
    /// Reads `text`, which starts on line `first_line` of its file.
    pub fn read(text: &'a str, first_line: usize) -> Self {
        let mut end = 0;
        let lines = text.split('\n').zip(first_line..).map(|(text, number)| {
            let offset = end;
            end += text.len() + 1;
            Line {
                text,
                number,
                offset,
                checkbox: Checkbox::on(text),
                ..Line::default()
            }
        });
        let mut document = Self {
            lines: lines.collect(),
            headings: Vec::new(),
            code: Vec::new(),
        };
        let is_checklist = |rest: &str| rest.lines().all(|line| !line.starts_with(['`', '#']));
        let cut = text
            .rfind(APPENDED)
            .filter(|at| is_checklist(&text[at + APPENDED.len()..]));
        let cut = cut.map_or(text.len(), |at| at + 1);
        document.classify(&text[..cut], 0);
        document.classify(&text[cut..], cut);
        document.nest_headings();
        document
    }

    fn classify(&mut self, text: &str, offset: usize) {
        let (mut in_code, mut items) = (false, 0);
        for (event, span) in blocks::parser(text).into_offset_iter() {
            let place = span.start + offset..span.end + offset;
            match event {
                Event::Start(Tag::Item) => items += 1,
                Event::End(TagEnd::Item) => items -= 1,
                // Inside a list, four more spaces are far more often careless than meant as code.
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
                    if items > 0 && self.lines[self.line_at(place.start)].is_item() => {}
                Event::Start(Tag::CodeBlock(kind)) => {
                    self.mark(place, Kind::Code(self.code.len()));
                    let language = if let CodeBlockKind::Fenced(info) = kind {
                        info
                    } else {
                        "".into()
                    };
                    self.code.push(CodeBlock {
                        language: language.to_lowercase(),
                        text: String::new(),
                    });
                    in_code = true;
                }
                Event::End(TagEnd::CodeBlock) => in_code = false,
                Event::Text(code) if in_code => {
                    self.code
                        .last_mut()
                        .into_iter()
                        .for_each(|block| block.text.push_str(&code));
                }
                Event::Start(Tag::HtmlBlock) if text[span].trim_start().starts_with("<!--") => {
                    self.mark(place, Kind::Comment);
                }
                Event::Start(Tag::TableRow) => self.mark(place, Kind::Row),
                Event::Rule => self.mark(place, Kind::Rule),
                Event::Start(Tag::Heading { level, .. }) => self.heading(level as usize, place),
                Event::Start(Tag::Link { dest_url, .. }) => {
                    let index = self.line_at(place.start);
                    self.lines[index].links.push(dest_url.into_string());
                }
                Event::Code(code) => {
                    let index = self.line_at(place.start);
                    let line = &mut self.lines[index];
                    let within =
                        place.start - line.offset..(place.end - line.offset).min(line.text.len());
                    line.spans.push((within, code.into_string()));
                }
                _ => {}
            }
        }
    }

    fn line_at(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.offset <= offset) - 1
    }

    fn lines_of(&self, place: Range<usize>) -> Range<usize> {
        self.line_at(place.start)..self.line_at(place.end.saturating_sub(1).max(place.start)) + 1
    }

    fn mark(&mut self, place: Range<usize>, kind: Kind) {
        let lines = self.lines_of(place);
        self.lines[lines]
            .iter_mut()
            .for_each(|line| line.kind = kind);
    }

    fn heading(&mut self, level: usize, place: Range<usize>) {
        let lines = self.lines_of(place);
        let (line, underlined) = (&self.lines[lines.start], lines.len() > 1);
        // A paragraph with a rule right under it is a heading only by accident.
        if line.is_item()
            || line.checkbox.is_some() && underlined
            || line.text.starts_with('>')
            || lines.len() > 2
        {
            return;
        }
        let text = line.text.trim().trim_start_matches('#').trim_start();
        let text = text
            .trim_end_matches('#')
            .strip_suffix(' ')
            .unwrap_or(text)
            .trim_end();
        self.lines[lines.end - 1].kind = Kind::Rule;
        self.lines[lines.start].kind = Kind::Heading;
        self.headings.push(Heading {
            level,
            text,
            label: Label::of(text),
            parent: None,
            lines,
        });
    }

    fn nest_headings(&mut self) {
        let bold = self
            .lines
            .iter()
            .enumerate()
            .filter(|(_, line)| line.is_prose() && line.text.starts_with("**"));
        self.headings.extend(bold.filter_map(|(index, line)| {
            let label = Label::of(line.text).filter(|label| !label.word.is_empty())?;
            let (text, lines) = (line.text.trim_end(), index..index + 1);
            Some(Heading {
                level: BOLD,
                text,
                label: Some(label),
                parent: None,
                lines,
            })
        }));
        self.headings.sort_by_key(|heading| heading.lines.start);
        let mut open: Vec<usize> = Vec::new();
        for index in 0..self.headings.len() {
            let (level, start) = (self.headings[index].level, self.headings[index].lines.start);
            while let Some(ended) = open.pop_if(|above| self.headings[*above].level >= level) {
                self.headings[ended].lines.end = start;
            }
            self.headings[index].parent = open.last().copied();
            self.headings[index].lines.end = self.lines.len();
            self.lines[start].heading = Some(index);
            open.push(index);
        }
        let mut current = None;
        for line in &mut self.lines {
            current = line.heading.or(current);
            line.heading = current;
        }
    }

    /// The first heading, if it is at the top level.
    pub fn title(&self) -> Option<&Heading<'a>> {
        self.headings
            .iter()
            .find(|heading| heading.level == 1 && !heading.text.is_empty())
    }

    /// The heading with this index and those above it, nearest first, without the title.
    pub fn trail(&self, heading: Option<usize>) -> impl Iterator<Item = &Heading<'a>> {
        std::iter::successors(heading, |&index| self.headings[index].parent)
            .filter(|&index| index > 0 || self.headings[index].level > 1)
            .map(|index| &self.headings[index])
    }

    /// The lines that start with a checkbox and have text after it, outside code and comments.
    pub fn checkboxes(&self) -> impl Iterator<Item = (usize, &Checkbox<'a>)> {
        let live = self
            .lines
            .iter()
            .enumerate()
            .filter(|(_, line)| line.is_prose() && !line.is_quoted());
        live.filter_map(|(index, line)| {
            Some((
                index,
                line.checkbox
                    .as_ref()
                    .filter(|mark| !mark.text.is_empty())?,
            ))
        })
    }
}

impl Heading<'_> {
    pub fn opens_steps(&self) -> bool {
        self.section() == Some(Section::Steps)
    }

    pub fn opens_file_list(&self) -> bool {
        matches!(
            self.section(),
            Some(Section::FilesToCreate | Section::FilesToModify)
        )
    }

    /// The section of our own format that this would open.
    fn section(&self) -> Option<Section> {
        Section::named(self.text.trim_matches(['*', '_', '`']))
    }
}

impl Line<'_> {
    pub fn is_prose(&self) -> bool {
        self.kind == Kind::Prose
    }

    /// Whether it is anything that a reader takes as words: not code or a comment.
    pub fn is_words(&self) -> bool {
        matches!(self.kind, Kind::Prose | Kind::Heading | Kind::Row)
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn is_quoted(&self) -> bool {
        self.text.trim_start().starts_with('>')
    }

    pub fn is_item(&self) -> bool {
        blocks::after_marker(self.text).len() < self.text.trim_start().len()
    }

    pub fn indent(&self) -> usize {
        self.text
            .bytes()
            .map_while(|byte| [(b' ', 1), (b'\t', 4)].iter().find(|space| space.0 == byte))
            .map(|space| space.1)
            .sum()
    }

    /// The line without its inline code.
    pub fn prose(&self) -> String {
        let mut prose = String::new();
        let mut from = 0;
        for (place, _) in &self.spans {
            prose.extend([&self.text[from..place.start], " "]);
            from = place.end;
        }
        prose + &self.text[from..]
    }
}
