//! A plan's body as HTML in which nothing acts and nothing hides.
//!
//! HTML is shown as text, and images are not loaded. Whatever else Markdown would leave unshown (a link's
//! target, a definition, a fence's label, a cell too many) is caught by one rule: source that no event
//! accounts for is printed where it stands.

#[cfg(test)]
mod tests;

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, LinkType, Tag, TagEnd, html};

use crate::base::text::{self, Lines};
use crate::model::plan::{Plan, StepId, blocks, write};

/// A step, or a top-level block that is in none.
pub(super) struct HtmlPart {
    pub step: Option<StepId>,
    /// The line of the file that it starts on.
    pub line: usize,
    pub html: String,
}

pub(super) fn parts(plan: &Plan) -> Vec<HtmlPart> {
    let body = plan.body();
    let mut writer = Writer {
        body,
        lines: Lines::new(body, plan.draft().body_line()),
        events: Vec::new(),
        shown: 0,
        closers: Vec::new(),
        heading: 1,
        in_step: false,
        label_due: false,
    };

    let mut parts: Vec<HtmlPart> = Vec::new();
    let mut steps = plan.steps().iter().peekable();
    for (event, span) in blocks::parser(body).into_offset_iter() {
        if writer.closers.is_empty() {
            while steps.next_if(|step| step.span.end <= span.start).is_some() {}
            let step = steps
                .peek()
                .filter(|step| step.span.start < span.end)
                .map(|step| step.id);
            if step.is_none() || parts.last().is_none_or(|part| part.step != step) {
                writer.flush(&mut parts);
                parts.push(HtmlPart {
                    step,
                    line: writer.line(span.start),
                    html: String::new(),
                });
            }
            writer.in_step = step.is_some();
        }
        writer.take(event, span);
    }

    writer.reveal(body.len());
    if parts.is_empty() {
        parts.push(HtmlPart {
            step: None,
            line: writer.line(0),
            html: String::new(),
        });
    }
    writer.flush(&mut parts);

    // The page has the title already.
    let first_heading = body.lines().next().and_then(|line| line.strip_prefix("# "));
    if first_heading == Some(plan.title().as_str()) && parts.len() > 1 {
        parts[0].html.clear();
    }
    parts
}

struct Writer<'a> {
    body: &'a str,
    lines: Lines<'a>,
    events: Vec<Event<'a>>,
    /// How much of the body has been accounted for.
    shown: usize,
    /// What ends each element that is open.
    closers: Vec<Event<'a>>,
    /// The level of the last heading. The page's title is level 1.
    heading: usize,
    in_step: bool,
    /// Whether the next text starts with the name of a step's field.
    label_due: bool,
}

impl<'a> Writer<'a> {
    fn take(&mut self, event: Event<'a>, span: Range<usize>) {
        match event {
            Event::Start(tag) => self.open(tag, span),
            Event::End(end) => self.close(end, span.end),
            leaf => {
                self.reveal(span.start);
                self.shown = self.shown.max(span.end);
                self.leaf(leaf);
            }
        }
    }

    fn open(&mut self, tag: Tag<'a>, span: Range<usize>) {
        self.reveal(span.start);
        let source = &self.body[span.clone()];
        let element = |writer: &Self, name: &str, class: &str| {
            let line = writer.line(span.start);
            let class = if class.is_empty() {
                String::new()
            } else {
                format!(" class=\"{class}\"")
            };
            (
                markup(format!("<{name}{class} data-line=\"{line}\">")),
                markup(format!("</{name}>")),
            )
        };

        let (opener, closer) = match tag {
            Tag::Paragraph => element(self, "p", ""),
            Tag::Heading { level, .. } => {
                let level = self.level(level);
                element(self, &format!("h{level}"), "")
            }
            Tag::HtmlBlock => element(self, "pre", "unrendered"),
            Tag::CodeBlock(_) => element(self, "pre", ""),
            Tag::Item => {
                self.shown = self
                    .shown
                    .max(span.end - blocks::after_marker(source).len());
                self.label_due = self.in_step && self.closers.len() == 1 && write::is_field(source);
                element(self, "li", if self.label_due { "field" } else { "" })
            }
            Tag::Link {
                link_type,
                dest_url,
                ..
            } if link_type == LinkType::Email || is_followable(&dest_url) => {
                let link = Tag::Link {
                    link_type,
                    dest_url,
                    title: "".into(),
                    id: "".into(),
                };
                (Event::Start(link), Event::End(TagEnd::Link))
            }
            Tag::Link { .. } => (markup("<span>".into()), markup("</span>".into())),
            Tag::Image { .. } => (
                markup("<span class=\"image\">".into()),
                markup("</span>".into()),
            ),
            tag => (Event::Start(tag.clone()), Event::End(tag.to_end())),
        };

        self.events.push(opener);
        self.closers.push(closer);
    }

    fn close(&mut self, end: TagEnd, until: usize) {
        let closer = self.closers.pop();
        match end {
            TagEnd::Link | TagEnd::Image => {
                self.events.extend(closer);
                self.reveal(until);
            }
            TagEnd::TableRow if !self.unshown(until).is_empty() => {
                self.events.push(markup("<td>".into()));
                self.reveal(until);
                self.events.push(markup("</td>".into()));
                self.events.extend(closer);
            }
            _ => {
                self.reveal(until);
                self.events.extend(closer);
            }
        }
    }

    fn leaf(&mut self, event: Event<'a>) {
        let label_due = std::mem::take(&mut self.label_due);
        match event {
            Event::Text(words) => match words.split_once(':').filter(|_| label_due) {
                Some((label, value)) => {
                    self.wrapped("span", "label", label);
                    self.text(value);
                }
                None => self.text(&words),
            },
            Event::Code(code) => self
                .events
                .push(Event::Code(text::spelled_out(&code).into())),
            Event::Html(html) => self.text(&html),
            Event::InlineHtml(html) => self.wrapped("code", "unrendered", &html),
            Event::TaskListMarker(ticked) => self.text(if ticked { "☑ " } else { "☐ " }),
            event => self.events.push(event),
        }
    }

    /// An entity can spell a character that the file itself may not hold.
    fn text(&mut self, words: &str) {
        let words = text::spelled_out(&text::printable(&words.replace("\r\n", "\n")));
        self.events.push(Event::Text(words.into()));
    }

    fn wrapped(&mut self, name: &str, class: &str, words: &str) {
        self.events
            .push(markup(format!("<{name} class=\"{class}\">")));
        self.text(words);
        self.events.push(markup(format!("</{name}>")));
    }

    /// The source up to `until` that nothing has shown, unless that is only Markdown's own punctuation.
    fn unshown(&self, until: usize) -> &'a str {
        let gap = self.body.get(self.shown..until).unwrap_or_default();
        let is_markup = gap
            .chars()
            .all(|c| c.is_ascii_punctuation() || c.is_whitespace());
        if is_markup {
            ""
        } else {
            gap.trim_matches(|c: char| c.is_whitespace() || "`~|".contains(c))
        }
    }

    fn reveal(&mut self, until: usize) {
        let gap = self.unshown(until);
        if !gap.is_empty() {
            self.wrapped("span", "aside", gap.strip_prefix(']').unwrap_or(gap));
        }
        self.shown = self.shown.max(until);
    }

    /// Under the page's title, and skipping no level, so that a screen reader's outline holds together.
    fn level(&mut self, written: HeadingLevel) -> usize {
        self.heading = (written as usize).clamp(2, self.heading + 1);
        self.heading
    }

    fn line(&self, offset: usize) -> usize {
        self.lines.place(offset).line
    }

    /// Writes the events so far into the last of `parts`.
    fn flush(&mut self, parts: &mut [HtmlPart]) {
        if let Some(part) = parts.last_mut() {
            html::push_html(&mut part.html, self.events.drain(..));
        }
    }
}

fn markup<'a>(html: String) -> Event<'a> {
    Event::InlineHtml(html.into())
}

fn is_followable(url: &str) -> bool {
    url.split_once(':').is_some_and(|(scheme, _)| {
        ["http", "https", "mailto"]
            .iter()
            .any(|known| scheme.eq_ignore_ascii_case(known))
    })
}
