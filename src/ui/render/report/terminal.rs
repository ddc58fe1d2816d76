//! The verdict on a terminal, or in a job's log.

use super::phrases::{self, FindingGroup};
use super::untrusted::{inert, last_output_lines, printable_line};
use crate::ops::verify::{PlanReport, StepOutcome, StepReport, VerifyReport};
use crate::ui::render::{Ink, Look, width};

/// How much of a failed command's output is shown.
const OUTPUT_LINES: usize = 30;

pub fn terminal(look: &Look, report: &VerifyReport) -> String {
    let mut parts = Vec::new();
    if let Some(subject) = &report.subject {
        parts.push(look.hang("", &look.paint(Ink::Faint, phrases::subject(subject))));
    }
    parts.extend(report.plans.iter().map(|one| plan(look, one)));
    parts.extend(phrases::finding_groups(report).map(|group| findings(look, group)));

    let ink = if report.ok { Ink::Good } else { Ink::Bad };
    let verdict = look.paint(ink, format!("{}: ", phrases::verdict(report)));
    parts.push(look.hang(&verdict, &phrases::tally(report)));

    inert(&parts.join("\n"))
}

fn plan(look: &Look, plan: &PlanReport) -> String {
    let ink = if plan.authorised {
        Ink::Faint
    } else {
        Ink::Bad
    };

    let mut out = look.hang("", &look.paint(Ink::Strong, &plan.title));
    out += &look.hang("  ", &look.paint(ink, phrases::authority(plan)));
    out += &step_table(look, &plan.steps);
    if let Some(other_steps) = phrases::other_steps(plan) {
        out += &look.hang("  ", &look.paint(Ink::Faint, other_steps));
    }
    out
}

fn step_table(look: &Look, steps: &[StepReport]) -> String {
    let highest = steps.iter().map(|step| step.id).max();
    let digits = highest.map_or(1, |id| id.to_string().len());
    let titles: Vec<_> = steps
        .iter()
        .map(|step| look.fit(&step.title, digits + 32))
        .collect();
    let widest = titles.iter().map(|title| width(title)).max();
    let column = widest.unwrap_or(0).min(72);

    let mut out = String::new();
    for (step, title) in steps.iter().zip(titles) {
        let (sign, ink) = mark(step.outcome);
        let sign = look.paint(ink, sign);
        let gap = " ".repeat(column.saturating_sub(width(&title)) + 2);
        let start = format!("  {sign} {:>digits$}. {title}{gap}", step.id);

        out += &look.hang(&start, &look.paint(Ink::Faint, phrases::step_result(step)));
        out += &failure(look, step);
    }
    out
}

fn mark(outcome: StepOutcome) -> (&'static str, Ink) {
    match outcome {
        StepOutcome::Verified => ("✓", Ink::Good),
        StepOutcome::Asserted => ("~", Ink::Warning),
        StepOutcome::Skipped => ("○", Ink::Faint),
        StepOutcome::Failed => ("✗", Ink::Bad),
    }
}

fn failure(look: &Look, step: &StepReport) -> String {
    let (Some(command), Some(output)) = (&step.command, &step.output) else {
        return String::new();
    };

    let mut out = String::new();
    for line in command.lines() {
        out += &format!("      {}\n", look.paint(Ink::Code, format!("$ {line}")));
    }
    for line in last_output_lines(output, OUTPUT_LINES) {
        out += &format!("      {} {line}\n", look.paint(Ink::Faint, "│"));
    }
    out
}

fn findings(look: &Look, group: FindingGroup<'_>) -> String {
    let label = if group.is_error {
        look.paint(Ink::Bad, "error: ")
    } else {
        look.paint(Ink::Warning, "warning: ")
    };

    let mut out = String::new();
    for finding in group.shown {
        out += &look.hang(&label, &phrases::statement(finding));
    }
    if group.hidden > 0 {
        out += &format!("… and {} more; `--json` has them all\n", group.hidden);
    }
    out + &look.hang(
        &look.paint(Ink::Faint, "hint: "),
        &printable_line(group.hint),
    )
}
