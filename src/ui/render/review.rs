//! What an approver reads before signing: the raw text, so that nothing in it can hide, and every command.

use super::{Ink, Look, diff, status};
use crate::base::text::{counted, spelled_out};
use crate::model::lint::{self, LintFinding};
use crate::model::plan::{Step, StepChanges};
use crate::ops::review::Review;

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
    let mut out = String::new();
    if let Some(approved) = amends {
        let what = format!("An amendment of \"{}\"", approved.title());
        out += &format!("{}\n", look.paint(Ink::Strong, what));
        if !reason.is_empty() {
            out += &look.hang("Reason: ", reason);
        }
        out += &format!("{}\n", diff::step_changes(look, &changes));
        out += &diff::words(look, approved.source(), plan.source());
        out += &heading("The whole plan, as it will be signed:");
    }
    for line in plan.source().lines() {
        out += &format!("{} {line}\n", look.paint(Ink::Faint, "│"));
    }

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
pub fn warnings(look: &Look, findings: &[LintFinding]) -> String {
    lint::brief(findings)
        .iter()
        .map(|line| look.warning(&crate::base::text::printable(line)))
        .collect()
}
