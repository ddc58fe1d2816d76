//! What an approver reads before signing: the raw text, so that nothing in it can hide, and every command.

use super::{Ink, Look, diff, status};
use crate::base::text::{counted, printable, spelled_out};
use crate::model::lint::{self, LintFinding};
use crate::model::plan::{Plan, StepChanges};
use crate::ops::review::Review;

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
        out += &heading(look, "The whole plan, as it will be signed:");
    }
    for line in plan.source().lines() {
        out += &format!("{} {line}\n", look.paint(Ink::Faint, "│"));
    }
    out += &new_commands(look, review, &changes);

    if !review.status.comments.is_empty() {
        out += &heading(look, "Open comments:");
        out += &status::comments(look, &review.status.comments);
    }
    out += &warnings(look, &review.lint);
    if review.amends.is_none() {
        out += &status::touched(look, &review.status.touched);
    }

    spelled_out(&out.replace('\r', ""))
}

/// Why the approved plan is to change, and how.
fn amendment(look: &Look, review: &Review, approved: &Plan, changes: &StepChanges) -> String {
    let mut out = look.line(
        Ink::Strong,
        format!("An amendment of \"{}\"", approved.title()),
    );
    if !review.reason.is_empty() {
        out += &look.hang("Reason: ", &review.reason);
    }

    out += &diff::step_changes(look, changes);
    out + "\n" + &diff::words(look, approved.source(), review.plan.source())
}

/// The commands of the added and changed steps. They are never wrapped or cut.
fn new_commands(look: &Look, review: &Review, changes: &StepChanges) -> String {
    let mut lines = Vec::new();
    for step in review.plan.steps() {
        let is_new = changes.added.contains(&step.id) || changes.changed.contains(&step.id);
        if is_new && let Some(command) = &step.verify {
            let command = look.paint(Ink::Code, command.replace('\n', "\n      "));
            lines.push(format!("{:>4}. {command}\n", step.id));
        }
    }

    let title = match (lines.len(), &review.amends) {
        (0, None) => "It runs no commands.".to_owned(),
        (0, Some(_)) => "It runs no new commands.".to_owned(),
        (count, _) => format!("Approving lets {} run:", counted(count, "command")),
    };
    heading(look, &title) + &lines.concat()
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
