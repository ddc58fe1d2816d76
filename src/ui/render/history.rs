//! The log of a session, and the tree of all sessions' forks.

use std::collections::HashMap;
use std::io::{self, Write};

use super::{Ink, Look, width};
use crate::base::text;
use crate::model::session::ObjectId;
use crate::ops::sessions::{ForkNode, ForkTrees, LogEntry};

/// With fewer columns than this, a line leaves out its author and time.
const ROOM_FOR_AUTHOR: usize = 72;

/// Newest first, as git shows it.
pub fn log(look: &Look, entries: &[LogEntry]) -> String {
    let newest_first = entries.iter().rev();
    newest_first
        .map(|entry| event_line(look, entry, 0) + "\n")
        .collect()
}

/// Each tree as a paragraph.
pub fn forks(look: &Look, trees: &ForkTrees, out: &mut dyn Write) -> io::Result<()> {
    let mut gap = "";
    for nodes in trees.iter() {
        write!(out, "{gap}{}", tree(look, &nodes?))?;
        gap = "\n";
    }
    Ok(())
}

/// Oldest first, with a branch wherever sessions part.
fn tree(look: &Look, nodes: &[ForkNode]) -> String {
    let mut children: HashMap<Option<ObjectId>, Vec<&ForkNode>> = HashMap::new();
    for node in nodes {
        children.entry(node.parent).or_default().push(node);
    }

    // Each node, with what stands before its own line and before the lines under it.
    let mut stack = Vec::new();
    for root in children.remove(&None).unwrap_or_default().into_iter().rev() {
        stack.push((root, String::new(), String::new()));
    }

    let mut out = String::new();
    while let Some((node, lead, margin)) = stack.pop() {
        out += &fork_line(look, node, &lead);

        let below = children
            .remove(&Some(node.entry.commit))
            .unwrap_or_default();
        for (index, &child) in below.iter().enumerate().rev() {
            let (joint, rail) = match below.len() {
                1 => ("", ""),
                count if index + 1 == count => ("└─ ", "   "),
                _ => ("├─ ", "│  "),
            };
            stack.push((child, format!("{margin}{joint}"), format!("{margin}{rail}")));
        }
    }
    out
}

/// One event of the tree, and the sessions that end at it.
fn fork_line(look: &Look, node: &ForkNode, lead: &str) -> String {
    let names = match node.sessions.as_slice() {
        [] => String::new(),
        sessions => format!(" ← {}", text::listed(sessions)),
    };
    let event = event_line(look, &node.entry, width(lead) + width(&names));

    let lead = look.paint(Ink::Faint, lead);
    let names = look.paint(Ink::Code, names);
    format!("{lead}{event}{names}\n")
}

/// One event on one line, of which `used` columns are taken.
fn event_line(look: &Look, entry: &LogEntry, used: usize) -> String {
    let remark = match (entry.counted, entry.revision) {
        (Some(false), _) => " (does not count)".to_owned(),
        (_, Some(revision)) => format!(" (revision {revision})"),
        _ => String::new(),
    };
    let byline = if look.room(used) < ROOM_FOR_AUTHOR {
        String::new()
    } else {
        byline(entry)
    };
    let subject = look.fit(&entry.subject, used + 9 + remark.len() + width(&byline));

    let commit = look.paint(Ink::Warning, entry.commit.short());
    let subject = look.paint(event_ink(entry), subject);
    let byline = look.paint(Ink::Faint, byline);
    format!("{commit} {subject}{remark}{byline}")
}

/// The author, and the time to the minute.
fn byline(entry: &LogEntry) -> String {
    let author = text::shorten(&entry.author, 32);
    let minute = entry.time.get(..16).unwrap_or_default().replace('T', " ");
    format!("  {author}, {minute}")
}

fn event_ink(entry: &LogEntry) -> Ink {
    match &*entry.event {
        "approve" if entry.counted == Some(true) => Ink::Good,
        "approve" | "reject" | "cancel" => Ink::Bad,
        "reopen" => Ink::Warning,
        "submit" | "amend" | "edit" | "complete" => Ink::Strong,
        _ => Ink::Plain,
    }
}
