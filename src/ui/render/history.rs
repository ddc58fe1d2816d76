//! The log of a session, and the list of sessions.

use std::collections::HashMap;
use std::fmt::Write;

use super::{Ink, Look, width};
use crate::base::text::printable;
use crate::git::ListedSession;
use crate::model::session::{Brief, ObjectId, Phase, SessionName};
use crate::ops::sessions::{ForkNode, LogEntry, PlanRecord};

/// Newest first, as git shows it.
pub fn log(look: &Look, entries: &[LogEntry]) -> String {
    entries
        .iter()
        .rev()
        .map(|entry| self::entry(look, entry, 0) + "\n")
        .collect()
}

/// One event on one line, after `used` columns.
pub fn entry(look: &Look, entry: &LogEntry, used: usize) -> String {
    let remark = match (entry.counted, entry.revision) {
        (Some(false), _) => " (does not count)".to_owned(),
        (_, Some(revision)) => format!(" (revision {revision})"),
        _ => String::new(),
    };
    let ink = match entry.event {
        "approve" if entry.counted == Some(true) => Ink::Good,
        "approve" | "reject" | "cancel" => Ink::Bad,
        "submit" | "amend" | "edit" | "complete" => Ink::Strong,
        _ => Ink::Plain,
    };
    let when = entry.time.get(..16).unwrap_or_default().replace('T', " ");
    let by = if look.room(used) < 72 {
        String::new()
    } else {
        format!(
            "  {}, {when}",
            crate::base::text::shorten(&entry.author, 20)
        )
    };
    let subject = look.fit(&entry.subject, used + 9 + remark.len() + width(&by));
    format!(
        "{} {}{remark}{}",
        look.paint(Ink::Warning, entry.commit.short()),
        look.paint(ink, subject),
        look.paint(Ink::Faint, by)
    )
}

pub fn sessions(look: &Look, listed: &[ListedSession], current: Option<&SessionName>) -> String {
    let column = listed
        .iter()
        .map(|one| width(one.session.name.as_str()))
        .max()
        .unwrap_or(0)
        .min(48);
    let mut out = String::new();
    for ListedSession { session, brief } in listed {
        let ((state, ink), progress, about) = match brief {
            Ok(brief) => (state(brief), progress(brief), about(brief).to_owned()),
            Err(error) => (
                ("invalid", Ink::Bad),
                String::new(),
                printable(&error.to_string()).into_owned(),
            ),
        };
        let (star, name_ink) = if current == Some(&session.name) {
            ('*', Ink::Good)
        } else {
            (' ', Ink::Plain)
        };
        let (name, pad) = (
            look.paint(name_ink, &session.name),
            column.saturating_sub(width(session.name.as_str())),
        );
        let _ = write!(
            out,
            "{star} {name}{:pad$}  {} {progress:>7}  {}",
            "",
            look.paint(ink, format_args!("{state:<12}")),
            look.fit(&about, column + 26)
        );
        out.truncate(out.trim_end().len());
        out.push('\n');
    }
    out
}

/// Sessions that `remote` has and this clone does not.
pub fn remote_sessions(look: &Look, remote: &str, listed: &[ListedSession]) -> String {
    let heading = format!("Only on {}:\n", printable(remote));
    heading + &sessions(look, listed, None) + &sync_next(look, remote)
}

fn sync_next(look: &Look, remote: &str) -> String {
    match remote {
        "origin" => look.next("git plan sync"),
        other => look.next(&format!("git plan sync {}", printable(other))),
    }
}

fn state(brief: &Brief) -> (&'static str, Ink) {
    match (brief.phase, brief.outcome) {
        (_, Some(outcome)) => (outcome.name(), Ink::Faint),
        (Phase::Executing, _) if !brief.awaits_decision => ("executing", Ink::Good),
        (Phase::Idle, _) => ("idle", Ink::Faint),
        (phase, _) => (phase.name(), Ink::Warning),
    }
}

fn progress(brief: &Brief) -> String {
    if brief.progress.total == 0 {
        String::new()
    } else {
        format!("{}/{}", brief.progress.done, brief.progress.total)
    }
}

fn about(brief: &Brief) -> &str {
    let plan = brief.plan.as_ref().or(brief.last.as_ref());
    plan.map(|plan| plan.title.as_str())
        .or(brief.goal.as_deref())
        .unwrap_or_default()
}

/// Oldest first, with a branch of the tree wherever sessions part.
pub fn forks(look: &Look, nodes: &[ForkNode]) -> String {
    let mut children: HashMap<Option<ObjectId>, Vec<&ForkNode>> = HashMap::new();
    nodes
        .iter()
        .for_each(|node| children.entry(node.parent).or_default().push(node));
    let below = |parent| children.get(&parent).map_or(&[][..], Vec::as_slice);
    // Each node with what stands before its own line, and before the lines under it.
    let mut stack: Vec<_> = below(None)
        .iter()
        .rev()
        .map(|&root| (root, String::new(), String::new()))
        .collect();
    let mut out = String::new();
    while let Some((node, lead, margin)) = stack.pop() {
        if node.parent.is_none() && !out.is_empty() {
            out.push('\n');
        }
        let names = if node.sessions.is_empty() {
            String::new()
        } else {
            format!(" ← {}", crate::base::text::listed(&node.sessions))
        };
        let line = entry(look, &node.entry, width(&lead) + width(&names));
        let _ = writeln!(
            out,
            "{}{line}{}",
            look.paint(Ink::Faint, lead),
            look.paint(Ink::Code, names)
        );
        let next = below(Some(node.entry.commit));
        for (index, &child) in next.iter().enumerate().rev() {
            let (joint, rail) = match next.len() {
                1 => ("", ""),
                count if index + 1 == count => ("└─ ", "   "),
                _ => ("├─ ", "│  "),
            };
            stack.push((child, format!("{margin}{joint}"), format!("{margin}{rail}")));
        }
    }
    out
}

pub fn why(look: &Look, path: &str, accounts: &[PlanRecord]) -> String {
    let account = |account: &PlanRecord| {
        let signed = match account.approvers.as_slice() {
            [] => "not approved".to_owned(),
            approvers => format!("approved by {}", crate::base::text::listed(approvers)),
        };
        let place = match &account.remote {
            Some(remote) => format!(" (only on {})", printable(remote)),
            None => String::new(),
        };
        let facts = look.paint(
            Ink::Faint,
            format!(
                "session {}{place} · {} · {signed}",
                account.session, account.state
            ),
        );
        let steps = super::steps::table(look, &account.steps.iter().collect::<Vec<_>>());
        look.hang("", &look.paint(Ink::Strong, &account.plan.title))
            + &look.hang("  ", &facts)
            + &steps
    };
    if accounts.is_empty() {
        return format!("No plan names {}.\n", printable(path));
    }

    let mut parts: Vec<_> = accounts.iter().map(account).collect();
    let remote = accounts.iter().find_map(|one| one.remote.as_deref());
    parts.extend(remote.map(|remote| sync_next(look, remote)));
    parts.join("\n")
}
