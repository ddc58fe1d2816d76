//! Colour and width on a terminal.

use std::borrow::Cow;
use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// What a piece of text is, which decides its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Plain,
    Strong,
    Faint,
    Good,
    Warning,
    Bad,
    Code,
    Struck,
}

impl Ink {
    pub(super) fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Warning => AnsiColor::Yellow.on_default(),
            Self::Bad => AnsiColor::Red.on_default(),
            Self::Code => AnsiColor::Cyan.on_default(),
            Self::Struck => Style::new().strikethrough(),
        }
    }
}

/// The default is plain text that is never cut or wrapped, as a pipe or a model should get it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    pub color: bool,
    /// The columns of the terminal, if there is one.
    pub columns: Option<usize>,
    /// Whether a person reads it, and not an agent. The next step differs.
    pub for_person: bool,
}

/// The columns that `text`, which has no colour in it, takes.
pub fn width(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.width()
    }
}

/// The [`width`] of the widest of `texts`.
pub fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    let widths = texts.into_iter().map(|text| width(text.as_ref()));
    widths.max().unwrap_or(0)
}

impl Look {
    pub fn paint(&self, ink: Ink, text: impl Display) -> String {
        self.styled(ink.style(), text)
    }

    /// [`Look::paint`], and the end of the line.
    pub fn line(&self, ink: Ink, text: impl Display) -> String {
        self.paint(ink, text) + "\n"
    }

    /// [`Look::paint`] without an allocation, for long lists.
    pub(super) fn write(&self, out: &mut String, ink: Ink, text: &str) {
        if self.color && ink != Ink::Plain {
            out.push_str(&self.paint(ink, text))
        } else {
            out.push_str(text)
        }
    }

    pub(super) fn styled(&self, style: Style, text: impl Display) -> String {
        if self.color {
            format!("{style}{text}{style:#}")
        } else {
            text.to_string()
        }
    }

    /// The columns left after `used`, and never so few that nothing can be read.
    pub fn room(&self, used: usize) -> usize {
        match self.columns {
            Some(columns) => columns.saturating_sub(used).max(8),
            None => usize::MAX,
        }
    }

    /// The first line of `text`, cut to what is left after `used` columns.
    pub fn fit<'a>(&self, text: &'a str, used: usize) -> Cow<'a, str> {
        let line = text.lines().next().unwrap_or_default();
        let room = self.room(used);
        if self.columns.is_none() || (!line.contains('\t') && width(line) <= room) {
            return Cow::Borrowed(line);
        }

        let line = line.replace('\t', " ");
        let mut taken = 0;
        for (at, grapheme) in line.grapheme_indices(true) {
            taken += width(grapheme);
            if taken >= room {
                return Cow::Owned(format!("{}…", &line[..at]));
            }
        }
        Cow::Owned(line)
    }

    /// `text` in lines that fit after `used` columns. Colour in it takes no room.
    pub fn wrap(&self, text: &str, used: usize) -> Vec<String> {
        if self.columns.is_none() {
            return text.split('\n').map(str::to_owned).collect();
        }

        let text = text.replace('\t', "    ");
        let options = textwrap::Options::new(self.room(used))
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let lines = textwrap::wrap(&text, options);
        lines.into_iter().map(Cow::into_owned).collect()
    }

    /// `text` wrapped to the whole width.
    pub fn paragraph(&self, text: &str) -> String {
        self.hang("", text)
    }

    /// `text` wrapped, with `label` before its first line and as many spaces before the others.
    pub fn hang(&self, label: &str, text: &str) -> String {
        let used = textwrap::core::display_width(label);
        let indent = " ".repeat(used);

        let mut out = String::new();
        for (index, line) in self.wrap(text, used).iter().enumerate() {
            let lead = if index == 0 { label } else { &indent };
            out += format!("{lead}{line}").trim_end();
            out.push('\n');
        }
        out
    }

    /// A line that says what to run next.
    pub fn next(&self, command: &str) -> String {
        self.paint(Ink::Faint, "Next:") + " " + &self.line(Ink::Code, command)
    }

    pub fn warning(&self, text: &str) -> String {
        self.hang(&self.paint(Ink::Warning, "warning: "), text)
    }
}
