//! The verdict on a terminal, or in a job's log.

use super::phrases::{self, FindingGroup};
use super::untrusted::{inert, last_output_lines, printable_line};
use crate::model::session::PROVED;
use crate::ops::verify::{CheckReport, PlanReport, Restored, StepOutcome, VerifyReport};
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
    let mut last = look.hang(&verdict, &phrases::tally(report));
    if report.proved {
        last += &look.hang("", PROVED);
    }
    parts.push(last);

    inert(&parts.join("\n"))
}

/// What `verify --restore` answers.
pub fn restored(look: &Look, restored: &Restored) -> String {
    if !restored.restored {
        return "No working files are set aside.\n".to_owned();
    }

    let mut out = "Your working files are back.\n".to_owned();
    if let Some(edits) = &restored.edits {
        let edits = edits.display();
        out += &look.warning(&format!(
            "what was written in their place is kept in {edits}"
        ));
    }
    out
}

fn plan(look: &Look, plan: &PlanReport) -> String {
    let ink = if plan.authorised {
        Ink::Faint
    } else {
        Ink::Bad
    };

    let mut out = look.hang("", &look.paint(Ink::Strong, &plan.title));
    out += &look.hang("  ", &look.paint(ink, phrases::authority(plan)));
    out += &table(look, plan);
    if let Some(other_steps) = phrases::other_steps(plan) {
        out += &look.hang("  ", &look.paint(Ink::Faint, other_steps));
    }
    out
}

fn table(look: &Look, plan: &PlanReport) -> String {
    let highest = plan.steps.iter().map(|step| step.id).max();
    let digits = highest.map_or(1, |id| id.to_string().len());
    let labels: Vec<_> = phrases::rows(plan)
        .map(|row| match row.step {
            Some(step) => format!(
                "{:>digits$}. {}",
                step.id,
                look.fit(&step.title, digits + 32)
            ),
            None => look.fit(&row.label(), 30).to_string(),
        })
        .collect();
    let widest = labels.iter().map(|label| width(label)).max();
    let column = widest.unwrap_or(0).min(digits + 74);

    let mut out = String::new();
    for (row, label) in phrases::rows(plan).zip(labels) {
        let (sign, ink) = mark(row.check.outcome);
        let sign = look.paint(ink, sign);
        let gap = " ".repeat(column.saturating_sub(width(&label)) + 2);
        let start = format!("  {sign} {label}{gap}");

        out += &look.hang(&start, &look.paint(Ink::Faint, row.result()));
        out += &failure(look, row.check);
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

fn failure(look: &Look, check: &CheckReport) -> String {
    let (Some(command), Some(output)) = (&check.command, &check.output) else {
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
