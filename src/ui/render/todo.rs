//! A todo list as a box on a terminal, and as HTML.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_segmentation::UnicodeSegmentation;

use super::{Ink, Look, steps, width};
use crate::base::text::{self, template};
use crate::model::session::{AgentName, Phase, Status, StepState};
use crate::model::todo::{Priority, Replaced, TodoItem, TodoList, TodoStatus};

/// Longer lines are hard to read, and would pad every other line to their length.
const WIDEST: usize = 100;
/// `│ ` and ` │`.
const BORDERS: usize = 4;

pub fn html(list: &TodoList) -> String {
    template::render(
        "todos.html",
        include_str!("../../../templates/todos.html"),
        list,
    ) + "\n"
}

struct Row<'a> {
    sign: &'static str,
    id: Cow<'a, str>,
    text: Cow<'a, str>,
    ink: Ink,
}

impl<'a> From<&'a TodoItem> for Row<'a> {
    fn from(item: &'a TodoItem) -> Self {
        let (sign, ink) = match item.status {
            TodoStatus::Completed => ("✓", Ink::Struck),
            TodoStatus::InProgress => ("▶", Ink::Strong),
            TodoStatus::Pending => ("○", Ink::Plain),
        };
        let text = match (item.omitted, item.priority) {
            (true, _) => format!("{} (omitted)", item.content).into(),
            (_, Priority::Medium) => item.content.as_str().into(),
            (_, priority) => format!("{} ({})", item.content, priority.name()).into(),
        };
        Self {
            sign,
            id: item.id.as_str().into(),
            text,
            ink,
        }
    }
}

/// One item, without the box.
pub fn line(look: &Look, item: &TodoItem) -> String {
    let Row {
        sign,
        id,
        text,
        ink,
    } = item.into();
    look.hang(
        &format!("{sign} {}  ", look.paint(Ink::Faint, id)),
        &look.paint(ink, text),
    )
}

/// The list and, while a plan is executing, its steps, which are read from `status` and never copied.
pub fn boxed(look: &Look, agent: &AgentName, list: &TodoList, status: &Status) -> String {
    let todos: Vec<Row<'_>> = list.items().iter().map(Row::from).collect();
    let mut parts = vec![(
        format!("Todos: {agent} · {} of {}", list.completed(), todos.len()),
        todos,
    )];
    if let (Phase::Executing, Some(plan), false) =
        (status.phase, &status.plan, status.steps.is_empty())
    {
        let rows = status.steps.iter().map(|step| {
            let ink = if step.status == StepState::Done {
                Ink::Struck
            } else {
                Ink::Plain
            };
            let text = if step.status == StepState::Waiting {
                step.title().into()
            } else {
                format!("{} ({})", step.title(), steps::remark(step)).into()
            };
            Row {
                sign: if step.status == StepState::Done {
                    "✓"
                } else {
                    "○"
                },
                id: step.id.to_string().into(),
                text,
                ink,
            }
        });
        parts.push((
            format!(
                "Plan: {} · {} of {}",
                plan.title, status.progress.done, status.progress.total
            ),
            rows.collect(),
        ));
    }
    let rows = || parts.iter().flat_map(|(_, rows)| rows);
    let id_column = rows().map(|row| width(&row.id)).max().unwrap_or(0).min(12);
    let wanted = rows()
        .map(|row| id_column.max(width(&row.id)) + 4 + width(&row.text))
        .chain(parts.iter().map(|(title, _)| width(title) + 2));
    let inner = wanted
        .max()
        .unwrap_or(0)
        .min(look.room(BORDERS))
        .min(WIDEST - BORDERS);
    let mut frame = Frame {
        look,
        inner,
        edge: look.paint(Ink::Faint, "│"),
        out: String::new(),
    };
    for (index, (title, rows)) in parts.iter().enumerate() {
        frame.rule(
            if index == 0 {
                ["╭", "╮"]
            } else {
                ["├", "┤"]
            },
            title,
        );
        rows.iter().for_each(|row| frame.row(row, id_column));
    }
    frame.rule(["╰", "╯"], "");
    frame.out
}

struct Frame<'a> {
    look: &'a Look,
    inner: usize,
    edge: String,
    out: String,
}

impl Frame<'_> {
    fn rule(&mut self, [left, right]: [&str; 2], title: &str) {
        let title = Look {
            color: false,
            columns: Some(self.inner),
        }
        .fit(title, 0);
        let title = if title.is_empty() {
            String::new()
        } else {
            format!(" {title} ")
        };
        let fill = "─".repeat((self.inner + 2).saturating_sub(width(&title)));
        let _ = writeln!(
            self.out,
            "{}{title}{}",
            self.look.paint(Ink::Faint, left),
            self.look.paint(Ink::Faint, fill + right)
        );
    }

    fn row(&mut self, row: &Row<'_>, id_column: usize) {
        let margin = id_column.max(width(&row.id)) + 4;
        // In a narrow box the id joins the text, which then has the width to itself.
        if margin * 2 > self.inner && margin + width(&row.text) > self.inner {
            return self.lines(
                row.sign,
                "",
                2,
                &format!("{} {}", row.id, row.text),
                row.ink,
            );
        }
        self.lines(row.sign, &row.id, margin, &row.text, row.ink);
    }

    fn lines(&mut self, sign: &str, id: &str, margin: usize, text: &str, ink: Ink) {
        let text = if text.contains('\t') {
            text.replace('\t', " ").into()
        } else {
            Cow::Borrowed(text)
        };
        let (mut rest, mut label) = (text.as_ref(), [sign, id]);
        while !rest.is_empty() {
            let line;
            (line, rest) = first_line(rest, self.inner.saturating_sub(margin));
            self.out.extend([&self.edge, " ", label[0], " "]);
            self.look.write(&mut self.out, Ink::Faint, label[1]);
            self.pad(margin - 2 - width(label[1]));
            self.look.write(&mut self.out, ink, line);
            self.pad(self.inner.saturating_sub(margin + width(line)) + 1);
            self.out.extend([&self.edge, "\n"]);
            label = [" ", ""];
        }
    }

    fn pad(&mut self, columns: usize) {
        self.out.extend(std::iter::repeat_n(' ', columns));
    }
}

/// As much of `text` as fits `room` columns, broken at a space if there is one and never inside a
/// character as people see it; and the rest.
fn first_line(text: &str, room: usize) -> (&str, &str) {
    if text.len() <= room && !text.contains('\n') {
        return (text, "");
    }
    let (mut taken, mut space) = (0, None);
    for (at, grapheme) in text.grapheme_indices(true) {
        taken += width(grapheme);
        match grapheme {
            "\n" => return (&text[..at], &text[at + 1..]),
            " " => space = Some(at),
            _ => {}
        }
        if taken > room && at > 0 {
            return space.map_or(text.split_at(at), |space| {
                (&text[..space], &text[space + 1..])
            });
        }
    }
    (text, "")
}

/// What a write did to the items that it left out.
pub fn replaced(
    Replaced {
        omitted,
        dropped,
        kept,
    }: &Replaced,
) -> String {
    let groups = [
        (omitted, "Left out, so marked completed"),
        (dropped, "Dropped, for a clean slate"),
        (kept, "Added by someone else, so kept"),
    ];
    groups
        .iter()
        .filter(|(ids, _)| !ids.is_empty())
        .map(|(ids, what)| format!("{what}: {}\n", text::listed(ids)))
        .collect()
}
