//! Steps as lines on a terminal.

use super::{Ink, Look};
use crate::base::text::{self, numbered};
use crate::model::plan::Verification;
use crate::model::session::{EvidenceKind, StepState, StepStatus};

/// The sign and the colour of a step's state.
pub fn mark(step: &StepStatus) -> (&'static str, Ink) {
    match (step.status, step.evidence.as_ref().map(|done| done.kind)) {
        (StepState::Done, Some(EvidenceKind::Verified)) => ("✓", Ink::Good),
        (StepState::Done, _) => ("✓", Ink::Warning),
        (StepState::Ready | StepState::Claimed, _) => ("▶", Ink::Code),
        (StepState::Waiting, _) => ("○", Ink::Faint),
        (StepState::Skipped, _) => ("✗", Ink::Bad),
    }
}

/// A step's state in a few words.
pub fn remark(step: &StepStatus) -> String {
    match (&step.evidence, step.status, &step.claimed_by) {
        (Some(done), ..) => done.duration_ms.map_or("asserted".to_owned(), |ms| {
            format!("verified in {}", text::duration(ms))
        }),
        _ if step.held => "being amended".to_owned(),
        (_, StepState::Claimed, Some(agent)) => format!("claimed by {agent}"),
        (_, StepState::Ready, _) => "ready".to_owned(),
        (_, StepState::Skipped, _) => "skipped".to_owned(),
        _ if step.depends_on.is_empty() => String::new(),
        _ => format!("after {}", text::listed(&step.depends_on)),
    }
}

/// A line for each step, with the remarks in a column.
pub fn table(look: &Look, steps: &[&StepStatus]) -> String {
    let digits = steps
        .iter()
        .map(|step| step.id.to_string().len())
        .max()
        .unwrap_or(1);
    let remarks: Vec<_> = steps.iter().map(|step| remark(step)).collect();
    let used = digits
        + 8
        + remarks
            .iter()
            .map(|remark| super::width(remark))
            .max()
            .unwrap_or(0)
            .min(24);
    let titles: Vec<_> = steps
        .iter()
        .map(|step| look.fit(step.title(), used))
        .collect();
    let column = titles
        .iter()
        .map(|title| super::width(title))
        .max()
        .unwrap_or(0)
        .min(72);
    let line = |((step, title), remark): ((&&StepStatus, &std::borrow::Cow<'_, str>), &String)| {
        let ((sign, ink), gap) = (
            mark(step),
            " ".repeat(column.saturating_sub(super::width(title)) + 2),
        );
        let remark = if remark.is_empty() {
            String::new()
        } else {
            gap + &look.paint(Ink::Faint, look.fit(remark, digits + 8 + column))
        };
        format!(
            "  {} {:>digits$}. {title}{remark}\n",
            look.paint(ink, sign),
            step.id
        )
    };
    steps.iter().zip(&titles).zip(&remarks).map(line).collect()
}

/// All that someone needs to do the step.
pub fn in_full(look: &Look, step: &StepStatus) -> String {
    let (sign, ink) = mark(step);
    let mut out = look.hang(
        &format!("{} {}. ", look.paint(ink, sign), step.id),
        &look.paint(Ink::Strong, step.title()),
    );
    if let Some((_, rest)) = step.description.split_once('\n') {
        out += &look.hang("    ", rest.trim_start_matches('\n'));
    }
    let label = |name: &str| look.paint(Ink::Faint, format!("    {name:<8}"));
    if !step.files.is_empty() {
        out += &look.hang(&label("files"), &step.files.join(", "));
    }
    if !step.depends_on.is_empty() {
        out += &look.hang(&label("after"), &numbered("step", &step.depends_on));
    }
    match &step.verification {
        Verification::Command(command) => {
            out + &look.hang(&label("verify"), &look.paint(Ink::Code, command))
        }
        Verification::Manual(check) => out + &look.hang(&label("check"), check),
        Verification::Unstated => out,
    }
}

/// The command that finishes the step.
pub fn done_command(step: &StepStatus) -> String {
    format!(
        "git plan done {}{}",
        step.id,
        if step.command().is_some() {
            ""
        } else {
            " --result TEXT"
        }
    )
}
