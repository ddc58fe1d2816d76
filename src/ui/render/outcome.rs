//! What a command says when it has done something.

use super::status::{self, next_command};
use super::{Ink, Look, steps};
use crate::base::text::{counted, numbered};
use crate::model::session::{Phase, Status, StepState};
use crate::ops::planning::Submitted;
use crate::ops::review::{Decision, Waited};
use crate::ops::work::{Finished, Next};

/// `sentence`, then the next command.
pub fn said(look: &Look, sentence: &str, status: &Status) -> String {
    look.hang("", sentence) + &look.next(&next_command(status))
}

fn session(status: &Status) -> &str {
    status.session.as_ref().map_or("", |name| name.as_str())
}

fn title(status: &Status) -> &str {
    let plan = status
        .plan
        .as_ref()
        .or(status.last.as_ref().map(|last| &last.plan));
    plan.map_or("", |plan| plan.title.as_str())
}

pub fn entered(look: &Look, status: &Status, scope_binds: bool) -> String {
    let mut sentence = format!(
        "Entered plan mode in session {}. Agents may read, but not write.",
        look.paint(Ink::Strong, session(status))
    );
    if !status.scope.is_empty() && !scope_binds {
        sentence +=
            "\nThe scope names no path that exists, so it only advises: reading is not limited.";
    }
    said(look, &sentence, status)
}

pub fn submitted(
    look: &Look,
    Submitted {
        status,
        changed,
        stored,
        ..
    }: &Submitted,
) -> String {
    let (title, steps) = (
        look.paint(Ink::Strong, stored.title()),
        counted(stored.steps().len(), "step"),
    );
    let revision = status
        .amendment
        .as_ref()
        .or(status.plan.as_ref())
        .map_or(1, |plan| plan.revision);
    let sentence = match (changed, status.phase) {
        (false, _) => format!("Nothing changed: that is already the plan \"{title}\"."),
        (_, Phase::Executing) => format!(
            "Proposed revision {revision} of \"{title}\". The approved one holds until a person signs it."
        ),
        _ => format!("Submitted \"{title}\": revision {revision}, {steps}."),
    };
    let touched = if status.phase == Phase::Pending {
        status::touched(look, &status.touched)
    } else {
        String::new()
    };
    touched + &said(look, &sentence, status)
}

pub fn approved(look: &Look, status: &Status) -> String {
    let sentence = match &status.reason {
        Some(reason) => format!("Signed \"{}\". It now has {reason}.", title(status)),
        None => format!(
            "{} \"{}\", signed by {}.",
            look.paint(Ink::Good, "Approved"),
            title(status),
            status::signers(&status.approvals)
        ),
    };
    said(look, &sentence, status)
}

pub fn rejected(look: &Look, status: &Status) -> String {
    let sentence = match &status.last {
        Some(last) => format!(
            "Rejected \"{}\". Do not implement it. {}",
            last.plan.title, last.message
        ),
        None => amendment_rejected(status),
    };
    said(look, &sentence, status)
}

/// Who rejected the amendment and why, and which revision holds.
pub fn amendment_rejected(status: &Status) -> String {
    let title = title(status);
    match &status.rejected_amendment {
        Some(rejected) => format!(
            "The amendment was rejected ({}). Revision {} of \"{title}\" stands as it was approved.",
            status::rejection(rejected),
            rejected.holds
        ),
        None => format!("The amendment was withdrawn. \"{title}\" stands as it was approved."),
    }
}

pub fn completed(look: &Look, status: &Status) -> String {
    let steps = status.last.as_ref().map_or(&[][..], |last| &last.steps);
    let verified = steps
        .iter()
        .filter(|step| {
            step.evidence
                .as_ref()
                .is_some_and(|done| done.output.is_some())
        })
        .count();
    let skipped = steps
        .iter()
        .filter(|step| step.status == StepState::Skipped)
        .count();
    let tally = [
        (verified, "verified"),
        (steps.len() - verified - skipped, "asserted"),
        (skipped, "skipped"),
    ];
    let tally: Vec<_> = tally
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, word)| format!("{count} {word}"))
        .collect();
    let tally = if tally.is_empty() {
        String::new()
    } else {
        format!(": {}", tally.join(", "))
    };
    look.hang(
        "",
        &format!(
            "{} \"{}\"{tally}.",
            look.paint(Ink::Good, "Completed"),
            title(status)
        ),
    )
}

pub fn finished(
    look: &Look,
    Finished {
        status,
        step,
        unblocked,
    }: &Finished,
) -> String {
    let mut out = steps::table(look, status.step(*step).as_slice());
    if !unblocked.is_empty() {
        out += &format!("That unblocks {}:\n", numbered("step", unblocked));
        out += &steps::table(
            look,
            &unblocked
                .iter()
                .filter_map(|&id| status.step(id))
                .take(10)
                .collect::<Vec<_>>(),
        );
    }
    format!(
        "{out}{}\n{}",
        status::bar(look, status.progress),
        look.next(&next_command(status))
    )
}

pub fn next(look: &Look, next: &Next) -> String {
    match next.steps.first() {
        Some(first) => {
            next.steps
                .iter()
                .map(|step| steps::in_full(look, step) + "\n")
                .collect::<String>()
                + &look.next(&steps::done_command(first))
        }
        None if next.progress.done == next.progress.total => {
            format!(
                "No step is left.\n{}",
                look.next("git plan complete -m SUMMARY")
            )
        }
        None => format!(
            "No step is ready: the rest are claimed, being amended, or wait for those.\n{}",
            look.next("git plan status")
        ),
    }
}

pub fn waited(look: &Look, Waited { status, decision }: &Waited) -> String {
    let comments: String = status
        .comments
        .iter()
        .map(|comment| look.hang("  ", &status::comment(comment)))
        .collect();
    match decision {
        Decision::Approved => {
            comments
                + &status
                    .continuation
                    .as_ref()
                    .map_or_else(|| approved(look, status), |prompt| format!("{prompt}\n"))
        }
        Decision::Rejected => comments + &rejected(look, status),
        Decision::ChangesRequested => format!(
            "Changes were requested. Revise the plan and submit it again.\n{comments}{}",
            look.next("git plan submit FILE")
        ),
        Decision::Cancelled => said(
            look,
            &format!("\"{}\" was closed. Do not implement it.", title(status)),
            status,
        ),
        Decision::Undecided => format!(
            "Nobody has decided yet.\n{comments}{}",
            look.next("git plan wait")
        ),
    }
}
