//! A plan's Markdown on a terminal, with each step's progress at its heading.

use std::collections::HashMap;

use anstyle::Style;
use pulldown_cmark::{Event, Tag, TagEnd};

use super::{Ink, Look, status, steps};
use crate::base::text;
use crate::model::plan::blocks;
use crate::model::session::StepStatus;
use crate::ops::sessions::Shown;

/// Nesting deeper than this is not indented further, or a hostile plan would be all margin.
const MAX_INDENTS: usize = 12;

pub fn plan(look: &Look, shown: &Shown) -> String {
    let state = shown.status.last.as_ref().map_or_else(
        || status::phase(look, shown.status.phase),
        |last| last.outcome.name().to_owned(),
    );
    let facts = look.paint(
        Ink::Faint,
        format!("{} · revision {} · ", shown.id, shown.revision),
    );
    let mut out =
        look.hang("", &look.paint(Ink::Strong, &shown.title)) + &look.hang("", &(facts + &state));
    if shown
        .status
        .amendment
        .as_ref()
        .is_some_and(|amendment| amendment.digest != shown.digest)
    {
        out += &look.warning("an amendment is open; `git plan diff` shows it");
    }
    let progress = shown
        .plan
        .steps()
        .iter()
        .zip(&shown.steps)
        .map(|(step, status)| (step.span.start, status))
        .collect();
    let mut page = Page {
        look,
        progress,
        out,
        line: String::new(),
        margins: Vec::new(),
        styles: Vec::new(),
        numbers: Vec::new(),
        gap: true,
    };
    let mut events = blocks::parser(&shown.markdown).into_offset_iter();
    while let Some((event, span)) = events.next() {
        match event {
            // A table is aligned better by its author than by wrapping.
            Event::Start(Tag::Table(_)) => {
                page.verbatim(&shown.markdown[span], Ink::Plain);
                events.find(|(event, _)| *event == Event::End(TagEnd::Table));
                page.gap = true;
            }
            Event::Start(Tag::CodeBlock(_)) => {
                let code = events.by_ref().map_while(|(event, _)| {
                    if let Event::Text(text) = event {
                        Some(text.into_string())
                    } else {
                        None
                    }
                });
                page.verbatim(
                    &textwrap::indent(&code.collect::<String>(), "  "),
                    Ink::Code,
                );
                page.gap = true;
            }
            Event::Start(tag) => page.open(tag, span.start),
            Event::End(tag) => page.close(tag),
            other => page.leaf(other),
        }
    }
    page.flush();
    page.out
}

struct Page<'a> {
    look: &'a Look,
    /// By where the step's heading starts.
    progress: HashMap<usize, &'a StepStatus>,
    out: String,
    /// The paragraph so far.
    line: String,
    /// For each open quote or item, what goes before its first line and before the others.
    margins: Vec<(Option<String>, String)>,
    /// For each open span, its style and the text that follows it.
    styles: Vec<(Style, String)>,
    /// For each open list, its next number.
    numbers: Vec<Option<u64>>,
    /// Whether a blank line is due.
    gap: bool,
}

impl Page<'_> {
    fn style(&self) -> Style {
        self.styles.last().map_or(Style::new(), |(style, _)| *style)
    }

    fn open(&mut self, tag: Tag<'_>, at: usize) {
        let (style, look) = (self.style(), self.look);
        match tag {
            Tag::Heading { level, .. } => {
                self.gap = true;
                let step = self.progress.get(&at);
                self.line = match step.map(|step| steps::mark(step)) {
                    Some((sign, ink)) => look.paint(ink, sign) + " ",
                    None if look.color => String::new(),
                    None => "#".repeat(level as usize) + " ",
                };
                let remark = step
                    .map(|step| steps::remark(step))
                    .filter(|remark| !remark.is_empty());
                let style = if (level as usize) < 3 {
                    style.bold().underline()
                } else {
                    style.bold()
                };
                self.styles.push((
                    style,
                    remark
                        .map(|remark| format!("  ({remark})"))
                        .unwrap_or_default(),
                ));
            }
            Tag::Strong => self.styles.push((style.bold(), String::new())),
            Tag::Emphasis => self.styles.push((style.italic(), String::new())),
            Tag::Strikethrough => self.styles.push((style.strikethrough(), String::new())),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => self
                .styles
                .push((style.underline(), format!(" <{dest_url}>"))),
            Tag::List(first) => {
                self.flush();
                self.numbers.push(first);
            }
            Tag::Item => {
                let number = self
                    .numbers
                    .last_mut()
                    .and_then(Option::as_mut)
                    .map(|next| std::mem::replace(next, *next + 1));
                let marker = number.map_or("• ".to_owned(), |number| format!("{number}. "));
                self.margins
                    .push((Some(marker.clone()), " ".repeat(super::width(&marker))));
            }
            Tag::BlockQuote(_) => {
                self.flush();
                self.margins.push((None, "│ ".to_owned()));
            }
            _ => self.flush(),
        }
    }

    fn close(&mut self, tag: TagEnd) {
        let is_span = matches!(
            tag,
            TagEnd::Strong
                | TagEnd::Emphasis
                | TagEnd::Strikethrough
                | TagEnd::Link
                | TagEnd::Image
        );
        if let Some((_, after)) = self
            .styles
            .pop_if(|_| is_span || matches!(tag, TagEnd::Heading(_)))
        {
            self.write(Ink::Faint.style(), &after);
        }
        if is_span {
            return;
        }
        self.flush();
        match tag {
            TagEnd::Item | TagEnd::BlockQuote(_) => drop(self.margins.pop()),
            TagEnd::List(_) => drop(self.numbers.pop()),
            _ => {}
        }
        self.gap |= tag != TagEnd::Item && (self.numbers.is_empty() || tag == TagEnd::Paragraph);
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
            Event::Rule => {
                self.verbatim("────────", Ink::Faint);
                self.gap = true;
            }
            _ => {}
        }
    }

    /// Markdown decodes `&#27;` into a real escape, so checking the source was not enough.
    fn write(&mut self, style: Style, text: &str) {
        if !text.is_empty() {
            self.line += &self.look.styled(style, text::printable(text));
        }
    }

    fn flush(&mut self) {
        let paragraph = std::mem::take(&mut self.line);
        if !paragraph.is_empty() {
            let used = self
                .margins
                .iter()
                .rev()
                .take(MAX_INDENTS)
                .map(|(_, margin)| super::width(margin))
                .sum();
            self.look
                .wrap(&paragraph, used)
                .iter()
                .for_each(|line| self.emit(line));
        }
    }

    fn verbatim(&mut self, text: &str, ink: Ink) {
        self.flush();
        text.lines()
            .for_each(|line| self.emit(&self.look.paint(ink, line)));
    }

    fn emit(&mut self, line: &str) {
        if std::mem::take(&mut self.gap) {
            self.out.push('\n');
        }
        let outer = self.margins.len().saturating_sub(MAX_INDENTS);
        for (first, others) in &mut self.margins[outer..] {
            self.out += first.take().as_ref().unwrap_or(others);
        }
        self.out.extend([line, "\n"]);
    }
}
