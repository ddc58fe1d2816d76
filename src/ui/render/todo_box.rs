//! A box of titled sections on a terminal. Each row has a sign, an id and wrapped text.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;

use super::{Ink, Look, widest, width};

/// Longer lines are hard to read, and would pad every other line to their length.
const MAX_WIDTH: usize = 100;
/// A longer id does not widen the column of ids.
const MAX_ID_COLUMN: usize = 12;
/// The columns of `│ ` and ` │`.
const BORDERS: usize = 4;
/// The columns of a sign and the space after it.
const SIGN: usize = 2;

pub struct BoxSection<'a> {
    pub title: String,
    pub rows: Vec<BoxRow<'a>>,
}

pub struct BoxRow<'a> {
    pub sign: &'static str,
    pub id: Cow<'a, str>,
    pub text: Cow<'a, str>,
    pub ink: Ink,
}

impl BoxRow<'_> {
    /// The columns before the text.
    fn margin(&self, id_column: usize) -> usize {
        SIGN + id_column.max(width(&self.id)) + 2
    }
}

pub fn draw(look: &Look, sections: &[BoxSection<'_>]) -> String {
    let rows = sections.iter().flat_map(|section| &section.rows);
    let id_column = widest(rows.clone().map(|row| &row.id)).min(MAX_ID_COLUMN);

    let mut wanted = widest(sections.iter().map(|section| &section.title)) + 2;
    for row in rows {
        wanted = wanted.max(row.margin(id_column) + width(&row.text));
    }

    let mut frame = BoxFrame {
        look,
        inner: wanted.min(look.room(BORDERS)).min(MAX_WIDTH - BORDERS),
        edge: look.paint(Ink::Faint, "│"),
        out: String::new(),
    };
    let mut corners = ["╭", "╮"];
    for section in sections {
        frame.rule(corners, &section.title);
        corners = ["├", "┤"];
        for row in &section.rows {
            frame.row(row, id_column);
        }
    }
    frame.rule(["╰", "╯"], "");
    frame.out
}

struct BoxFrame<'a> {
    look: &'a Look,
    /// The columns between the borders.
    inner: usize,
    edge: String,
    out: String,
}

impl BoxFrame<'_> {
    fn rule(&mut self, [left, right]: [&str; 2], title: &str) {
        let inside = Look {
            columns: Some(self.inner),
            ..Look::default()
        };
        let title = match inside.fit(title, 0).as_ref() {
            "" => String::new(),
            title => format!(" {title} "),
        };
        let fill = "─".repeat((self.inner + 2).saturating_sub(width(&title)));

        self.out += &self.look.paint(Ink::Faint, left);
        self.out += &title;
        self.out += &self.look.line(Ink::Faint, fill + right);
    }

    fn row(&mut self, row: &BoxRow<'_>, id_column: usize) {
        let margin = row.margin(id_column);
        let is_cramped = margin * 2 > self.inner && margin + width(&row.text) > self.inner;
        if !is_cramped {
            return self.wrapped(row, margin);
        }

        // In a narrow box the id joins the text, which can then use the whole width.
        let joined = BoxRow {
            id: "".into(),
            text: format!("{} {}", row.id, row.text).into(),
            ..*row
        };
        self.wrapped(&joined, SIGN);
    }

    /// Writes `row` on as many lines as it needs, with its text `margin` columns in.
    fn wrapped(&mut self, row: &BoxRow<'_>, margin: usize) {
        let mut text = Cow::Borrowed(row.text.as_ref());
        if text.contains('\t') {
            text = text.replace('\t', " ").into();
        }

        let room = self.inner.saturating_sub(margin);
        let mut sign = row.sign;
        let mut id = row.id.as_ref();
        let mut rest = text.as_ref();
        while !rest.is_empty() {
            let (line, after) = split_first_line(rest, room);

            self.out.extend([&self.edge, " ", sign, " "]);
            self.look.write(&mut self.out, Ink::Faint, id);
            self.pad(margin - SIGN - width(id));
            self.look.write(&mut self.out, row.ink, line);
            self.pad(room.saturating_sub(width(line)) + 1);
            self.out.extend([&self.edge, "\n"]);

            sign = " ";
            id = "";
            rest = after;
        }
    }

    fn pad(&mut self, columns: usize) {
        self.out.extend(std::iter::repeat_n(' ', columns));
    }
}

/// As much of `text` as fits `room` columns, and the rest. It breaks at a space if there is one,
/// and never inside a grapheme.
fn split_first_line(text: &str, room: usize) -> (&str, &str) {
    if text.len() <= room && !text.contains('\n') {
        return (text, "");
    }

    let mut taken = 0;
    let mut last_space = None;
    for (at, grapheme) in text.grapheme_indices(true) {
        if grapheme == "\n" {
            return (&text[..at], &text[at + 1..]);
        }
        if grapheme == " " {
            last_space = Some(at);
        }

        taken += width(grapheme);
        if taken > room && at > 0 {
            return match last_space {
                Some(space) => (&text[..space], &text[space + 1..]),
                None => text.split_at(at),
            };
        }
    }
    (text, "")
}
