//! What an approver reads before signing: the raw text, so that nothing in it can hide, and every command.

use super::{Ink, Look, diff, status};
use crate::base::text::{counted, spelled_out};
use crate::model::lint::{self, Finding};
use crate::model::plan::{Step, StepChanges};
use crate::ops::Review;

pub fn review(
    look: &Look,
    Review {
        status,
        plan,
        amends,
        reason,
        lint,
    }: &Review,
) -> String {
    let heading = |text: &str| format!("\n{}\n", look.paint(Ink::Strong, text));
    let changes = StepChanges::between(
        amends.as_ref().map_or(&[], |approved| approved.steps()),
        plan.steps(),
    );
    let mut out = match amends {
        Some(approved) => {
            let what = format!("An amendment of \"{}\"", approved.title());
            let reason = if reason.is_empty() {
                String::new()
            } else {
                look.hang("Reason: ", reason)
            };
            format!(
                "{}\n{reason}{}\n{}",
                look.paint(Ink::Strong, what),
                diff::step_changes(look, &changes),
                diff::words(look, approved.source(), plan.source())
            )
        }
        None => plan
            .source()
            .lines()
            .map(|line| format!("{} {line}\n", look.paint(Ink::Faint, "│")))
            .collect(),
    };
    let is_new =
        |step: &&Step| changes.added.contains(&step.id) || changes.changed.contains(&step.id);
    let commands: Vec<_> = plan
        .steps()
        .iter()
        .filter(is_new)
        .filter_map(|step| Some((step.id, step.verify.as_ref()?)))
        .collect();
    out += &match (commands.len(), amends) {
        (0, None) => heading("It runs no commands."),
        (0, Some(_)) => heading("It runs no new commands."),
        (count, _) => heading(&format!(
            "Approving lets {} run:",
            counted(count, "command")
        )),
    };
    for (step, command) in commands {
        // Never wrapped or cut: the approver sees exactly these characters.
        out += &format!(
            "{step:>4}. {}\n",
            look.paint(Ink::Code, command.replace('\n', "\n      "))
        );
    }
    if !status.comments.is_empty() {
        out += &heading("Open comments:");
        out.extend(
            status
                .comments
                .iter()
                .map(|comment| look.hang("  ", &status::comment(comment))),
        );
    }
    out += &warnings(look, lint);
    if amends.is_none() {
        out += &status::touched(look, &status.touched);
    }
    spelled_out(&out.replace('\r', ""))
}

/// Lint's findings, in brief.
pub fn warnings(look: &Look, findings: &[Finding]) -> String {
    lint::brief(findings)
        .iter()
        .map(|line| look.warning(&crate::base::text::printable(line)))
        .collect()
}
