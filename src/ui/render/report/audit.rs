//! An audit, on a terminal or as Markdown.

use super::markdown::escaped;
use super::untrusted::{inert, printable_line};
use crate::base::text::{counted, shorten};
use crate::ops::verify::{Audit, AuditVerdict, AuditedChange};
use crate::ui::render::{Ink, Look};

/// The columns before a change's title: its commit and its verdict.
const INDENT: usize = 21;
const LONGEST_CELL: usize = 500;

pub fn terminal(look: &Look, audit: &Audit) -> String {
    let mut out = String::new();
    for change in &audit.changes {
        let ink = match change.verdict {
            AuditVerdict::Approved => Ink::Good,
            AuditVerdict::Unplanned => Ink::Faint,
            AuditVerdict::Failed => Ink::Bad,
        };
        let verdict = look.paint(ink, format!("{:<9}", change.verdict.to_string()));
        let title = printable_line(&title(change));
        let title = look.fit(&title, INDENT);
        out += &format!("{}  {verdict}  {title}\n", change.commit.short());

        let details = printable_line(&details(change));
        if !details.is_empty() {
            out += &look.hang(&" ".repeat(INDENT), &look.paint(Ink::Faint, details));
        }
    }
    if !out.is_empty() {
        out.push('\n');
    }

    let ink = if audit.ok { Ink::Good } else { Ink::Bad };
    out += &look.hang(
        &look.paint(ink, format!("{}: ", verdict(audit))),
        &tally(audit),
    );
    inert(&out)
}

pub fn markdown(audit: &Audit) -> String {
    let cell = |text: &str| escaped(&shorten(text, LONGEST_CELL));

    let mut out = format!("## Audit of {}\n\n", cell(&audit.range));
    out += &format!("**{}:** {}\n", verdict(audit), tally(audit));
    if audit.changes.is_empty() {
        return out;
    }

    out += "\n| Commit | Change | Plan | Approved by | Verdict |\n";
    out += "| --- | --- | --- | --- | --- |\n";
    for change in &audit.changes {
        let mut verdict = match &change.reason {
            Some(reason) => format!("{}: {reason}", change.verdict),
            None => change.verdict.to_string(),
        };
        if change.grouped_by_guess {
            verdict += &format!(" ({})", guess(change));
        }
        out += &format!(
            "| {} | {} | {} | {} | {} |\n",
            change.commit.short(),
            cell(&change.subject),
            cell(&plan_titles(change)),
            cell(&change.approved_by.join(", ")),
            cell(&verdict),
        );
    }
    out
}

fn plan_titles(change: &AuditedChange) -> String {
    let titles: Vec<_> = change
        .plans
        .iter()
        .map(|plan| plan.title.as_str())
        .collect();
    titles.join("; ")
}

fn title(change: &AuditedChange) -> String {
    if change.plans.is_empty() {
        return change.subject.clone();
    }
    plan_titles(change)
}

fn details(change: &AuditedChange) -> String {
    let mut parts = Vec::new();
    if change.verdict == AuditVerdict::Approved {
        parts.push(format!("by {}", change.approved_by.join(", ")));
    }
    parts.extend(change.reason.clone());
    if change.grouped_by_guess {
        parts.push(guess(change));
    } else if change.commits.len() > 1 {
        parts.push(counted(change.commits.len(), "commit"));
    }
    parts.join("; ")
}

fn guess(change: &AuditedChange) -> String {
    let commits = counted(change.commits.len(), "commit");
    format!("{commits}, grouped by a guess")
}

fn verdict(audit: &Audit) -> &'static str {
    if audit.ok { "Passed" } else { "Failed" }
}

/// Such as `5 changes (3 approved, 2 unplanned)`.
fn tally(audit: &Audit) -> String {
    use AuditVerdict::{Approved, Failed, Unplanned};

    let mut counts = Vec::new();
    for verdict in [Approved, Unplanned, Failed] {
        let changes = audit.changes.iter();
        match changes.filter(|change| change.verdict == verdict).count() {
            0 => {}
            count => counts.push(format!("{count} {verdict}")),
        }
    }

    let total = counted(audit.changes.len(), "change");
    if counts.is_empty() {
        return total;
    }
    format!("{total} ({})", counts.join(", "))
}
