//! A plan's Markdown on a terminal, with each step's progress at its heading.

use std::collections::HashMap;

use anstyle::Style;
use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};

use super::{Ink, Look, state, steps, width};
use crate::base::text;
use crate::model::plan::blocks;
use crate::model::session::StepStatus;
use crate::ops::sessions::Shown;

/// Nesting deeper than this is not indented further, or a hostile plan would be all margin.
const MAX_INDENTS: usize = 12;

pub fn plan(look: &Look, shown: &Shown) -> String {
    let mut page = TerminalPage::new(look, shown);

    let mut events = blocks::parser(&shown.markdown).into_offset_iter();
    while let Some((event, span)) = events.next() {
        match event {
            // A table is aligned better by its author than by wrapping.
            Event::Start(Tag::Table(_)) => {
                page.block(&shown.markdown[span], Ink::Plain);
                events.find(|(event, _)| *event == Event::End(TagEnd::Table));
            }
            Event::Start(Tag::CodeBlock(_)) => {
                let mut code = String::new();
                while let Some((Event::Text(text), _)) = events.next() {
                    code += &text;
                }
                page.block(&textwrap::indent(&code, "  "), Ink::Code);
            }
            Event::Start(tag) => page.open(tag, span.start),
            Event::End(tag) => page.close(tag),
            other => page.leaf(other),
        }
    }

    page.flush();
    header(look, shown) + &page.out
}

/// The plan's title, id, revision and state.
fn header(look: &Look, shown: &Shown) -> String {
    let status = &shown.status;
    let facts = format!("{} · revision {} · ", shown.id, shown.revision);
    let state = match &status.last {
        Some(last) => last.outcome.name().to_owned(),
        None => state::painted_phase(look, status.phase),
    };

    let mut out = look.paragraph(&look.paint(Ink::Strong, &shown.title));
    out += &look.paragraph(&(look.paint(Ink::Faint, facts) + &state));
    if let Some(amendment) = &status.amendment
        && amendment.digest != shown.digest
    {
        out += &look.warning("an amendment is open; `git plan diff` shows it");
    }
    out
}

struct TerminalPage<'a> {
    look: &'a Look,
    /// Each step, by where its heading starts.
    steps: HashMap<usize, &'a StepStatus>,
    out: String,
    /// The paragraph so far.
    line: String,
    /// One for each open quote or item.
    margins: Vec<Margin>,
    /// For each open span or heading, its style and the text that follows it.
    styles: Vec<(Style, String)>,
    /// For each open list, its next number.
    numbers: Vec<Option<u64>>,
    /// Whether a blank line is due.
    gap: bool,
}

/// What stands before the lines of a quote or an item.
struct Margin {
    /// An item's bullet or number, until its first line is written.
    marker: Option<String>,
    indent: String,
}

impl<'a> TerminalPage<'a> {
    fn new(look: &'a Look, shown: &'a Shown) -> Self {
        let starts = shown.plan.steps().iter().map(|step| step.span.start);
        Self {
            look,
            steps: starts.zip(&shown.steps).collect(),
            out: String::new(),
            line: String::new(),
            margins: Vec::new(),
            styles: Vec::new(),
            numbers: Vec::new(),
            gap: true,
        }
    }

    fn style(&self) -> Style {
        self.styles.last().map_or(Style::new(), |(style, _)| *style)
    }

    fn open(&mut self, tag: Tag<'_>, at: usize) {
        let style = self.style();
        match tag {
            Tag::Heading { level, .. } => self.open_heading(level, at),
            Tag::Strong => self.styles.push((style.bold(), String::new())),
            Tag::Emphasis => self.styles.push((style.italic(), String::new())),
            Tag::Strikethrough => self.styles.push((style.strikethrough(), String::new())),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                let address = format!(" <{dest_url}>");
                self.styles.push((style.underline(), address));
            }
            Tag::List(first) => {
                self.flush();
                self.numbers.push(first);
            }
            Tag::Item => self.open_item(),
            Tag::BlockQuote(_) => {
                self.flush();
                self.margins.push(Margin {
                    marker: None,
                    indent: "│ ".to_owned(),
                });
            }
            _ => self.flush(),
        }
    }

    fn open_heading(&mut self, level: HeadingLevel, at: usize) {
        let step = self.steps.get(&at).copied();
        self.gap = true;
        self.line = match step {
            Some(step) => steps::sign(self.look, step) + " ",
            None if self.look.color => String::new(),
            None => "#".repeat(level as usize) + " ",
        };

        let mut style = self.style().bold();
        if level <= HeadingLevel::H2 {
            style = style.underline();
        }
        let remark = match step.map(steps::remark) {
            Some(remark) if !remark.is_empty() => format!("  ({remark})"),
            _ => String::new(),
        };
        self.styles.push((style, remark));
    }

    fn open_item(&mut self) {
        let mut marker = "• ".to_owned();
        if let Some(Some(number)) = self.numbers.last_mut() {
            marker = format!("{number}. ");
            *number += 1;
        }

        self.margins.push(Margin {
            indent: " ".repeat(width(&marker)),
            marker: Some(marker),
        });
    }

    fn close(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong
            | TagEnd::Emphasis
            | TagEnd::Strikethrough
            | TagEnd::Link
            | TagEnd::Image => self.close_style(),
            TagEnd::Heading(_) => {
                self.close_style();
                self.close_block(tag);
            }
            _ => self.close_block(tag),
        }
    }

    fn close_style(&mut self) {
        if let Some((_, after)) = self.styles.pop() {
            self.write(Ink::Faint.style(), &after);
        }
    }

    fn close_block(&mut self, tag: TagEnd) {
        self.flush();
        if matches!(tag, TagEnd::Item | TagEnd::BlockQuote(_)) {
            self.margins.pop();
        }
        if matches!(tag, TagEnd::List(_)) {
            self.numbers.pop();
        }

        // Within a list, only a paragraph has a blank line after it.
        let is_in_list = tag == TagEnd::Item || !self.numbers.is_empty();
        if tag == TagEnd::Paragraph || !is_in_list {
            self.gap = true;
        }
    }

    fn leaf(&mut self, event: Event<'_>) {
        match event {
            Event::Text(text) => self.write(self.style(), &text),
            Event::Code(code) if self.look.color => self.write(Ink::Code.style(), &code),
            Event::Code(code) => self.write(Style::new(), &format!("`{code}`")),
            Event::Html(html) => self.verbatim(&html, Ink::Faint),
            Event::InlineHtml(html) => self.write(Ink::Faint.style(), &html),
            Event::SoftBreak if self.look.columns.is_some() => self.line.push(' '),
            Event::SoftBreak | Event::HardBreak => self.line.push('\n'),
            Event::TaskListMarker(done) => self.line.push_str(if done { "[x] " } else { "[ ] " }),
            Event::Rule => self.block("────────", Ink::Faint),
            _ => {}
        }
    }

    /// Markdown decodes `&#27;` into a real escape, so checking the source was not enough.
    fn write(&mut self, style: Style, text: &str) {
        if !text.is_empty() {
            self.line += &self.look.styled(style, text::printable(text));
        }
    }

    /// Wraps the paragraph so far, and writes it out.
    fn flush(&mut self) {
        let paragraph = std::mem::take(&mut self.line);
        if paragraph.is_empty() {
            return;
        }

        let margins = self.margins.iter().rev().take(MAX_INDENTS);
        let used = margins.map(|margin| width(&margin.indent)).sum();
        for line in self.look.wrap(&paragraph, used) {
            self.emit(&line);
        }
    }

    /// Writes `text` unwrapped, with a blank line after it.
    fn block(&mut self, text: &str, ink: Ink) {
        self.verbatim(text, ink);
        self.gap = true;
    }

    fn verbatim(&mut self, text: &str, ink: Ink) {
        self.flush();
        for line in text.lines() {
            self.emit(&self.look.paint(ink, line));
        }
    }

    fn emit(&mut self, line: &str) {
        if self.gap {
            self.out.push('\n');
            self.gap = false;
        }

        let hidden = self.margins.len().saturating_sub(MAX_INDENTS);
        for margin in &mut self.margins[hidden..] {
            let marker = margin.marker.take();
            self.out += marker.as_ref().unwrap_or(&margin.indent);
        }
        self.out.extend([line, "\n"]);
    }
}
