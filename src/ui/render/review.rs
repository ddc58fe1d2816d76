//! What an approver reads before signing: the raw text, so that nothing in it can hide, and every command.

use super::{Ink, Look, diff, status};
use crate::base::text::{counted, printable, spelled_out};
use crate::model::lint::{self, LintFinding};
use crate::model::plan::{Plan, Step, StepChanges};
use crate::model::session::DecisionKind;
use crate::ops::review::{LastReview, Review};

pub fn review(look: &Look, review: &Review) -> String {
    let plan = &review.plan;
    let approved_steps = match &review.amends {
        Some(approved) => approved.steps(),
        None => &[],
    };
    let changes = StepChanges::between(approved_steps, plan.steps());

    let mut out = String::new();
    if let Some(approved) = &review.amends {
        out += &amendment(look, review, approved, &changes);
    }
    // An amendment's own changes are those since the approved revision.
    if let Some(last) = &review.last_review
        && review.amends.as_ref() != Some(&last.plan)
    {
        out += &since(look, last, plan);
    }
    if !review.threads.is_empty() {
        out += &heading(look, "Comments:");
        out += &status::comments(look, &review.threads);
    }

    if !out.is_empty() {
        out += &heading(look, "The whole plan, as it will be signed:");
    }
    for line in plan.source().lines() {
        out += &format!("{} {line}\n", look.paint(Ink::Faint, "│"));
    }
    out += &commands(look, review, approved_steps);

    out += &warnings(look, &review.lint);
    if review.amends.is_none() {
        out += &status::touched(look, &review.status.touched);
    }

    spelled_out(&out.trim_start_matches('\n').replace('\r', ""))
}

/// What changed since the revision that the approver last decided on.
fn since(look: &Look, last: &LastReview, plan: &Plan) -> String {
    let verb = match last.decision.kind {
        DecisionKind::Approved => "approved",
        DecisionKind::SentBack => "sent back",
        DecisionKind::Rejected => "rejected",
    };
    let number = last.decision.revision;
    let changes = StepChanges::between(last.plan.steps(), plan.steps());

    let mut out = heading(look, &format!("Since you {verb} revision {number}:"));
    out += &diff::step_changes(look, &changes);
    out + "\n" + &diff::words(look, last.plan.source(), plan.source())
}

/// Why the approved plan is to change, and how.
fn amendment(look: &Look, review: &Review, approved: &Plan, changes: &StepChanges) -> String {
    let mut out = look.line(
        Ink::Strong,
        format!("An amendment of \"{}\"", approved.title()),
    );
    for reason in &review.status.amendment_reasons {
        out += &look.hang(
            "Reason: ",
            &format!("{} ({})", reason.text, reason.origin()),
        );
    }

    out += &diff::step_changes(look, changes);
    out + "\n" + &diff::words(look, approved.source(), review.plan.source())
}

/// Every command that the approval lets run, under when it runs. None is ever wrapped or cut.
fn commands(look: &Look, review: &Review, approved_steps: &[Step]) -> String {
    let line = |is_new: bool, label: String, command: &str| {
        let mark = if is_new && review.amends.is_some() {
            '+'
        } else {
            ' '
        };
        let command = look.paint(Ink::Code, command.replace('\n', "\n      "));
        format!("{mark}{label:>4} {command}\n")
    };

    let mut everywhere = Vec::new();
    let mut local = Vec::new();
    for step in review.plan.steps() {
        let Some(command) = &step.verify else {
            continue;
        };
        let is_new = !approved_steps.iter().any(|old| {
            old.id == step.id && old.verify == step.verify && old.local_only == step.local_only
        });
        let group = if step.local_only {
            &mut local
        } else {
            &mut everywhere
        };
        group.push(line(is_new, format!("{}.", step.id), command));
    }

    let mut own = Vec::new();
    for command in &review.own_commands {
        let is_new = !review.status.verification.contains(command);
        own.push(line(is_new, "-".to_owned(), command));
    }

    let count = everywhere.len() + local.len() + own.len();
    if count == 0 {
        return heading(look, "It runs no commands.");
    }

    let mut lines = everywhere.iter().chain(&local).chain(&own);
    let legend = if review.amends.is_none() {
        ""
    } else if lines.any(|line| line.starts_with('+')) {
        " (+ is new or changed)"
    } else {
        " (none is new or changed)"
    };
    let mut out = heading(
        look,
        &format!("Approving lets {} run{legend}:", counted(count, "command")),
    );
    let groups = [
        (
            "When the step is handed over, at `done`, again at `complete`, and in CI:",
            everywhere,
        ),
        ("Only at `done` (`ci: no`):", local),
        ("The plan's own, at `complete`:", own),
    ];
    for (when, lines) in groups {
        if !lines.is_empty() {
            out += &look.paragraph(when);
            out += &lines.concat();
        }
    }
    out
}

fn heading(look: &Look, text: &str) -> String {
    format!("\n{}\n", look.paint(Ink::Strong, text))
}

/// Lint's findings, in brief.
pub fn warnings(look: &Look, findings: &[LintFinding]) -> String {
    lint::brief(findings)
        .iter()
        .map(|line| look.warning(&printable(line)))
        .collect()
}
