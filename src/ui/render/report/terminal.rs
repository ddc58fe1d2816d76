//! The verdict on a terminal, or in a job's log.

use super::{
    authority, elsewhere, groups, inert, line, output_lines, remark, statement, subject, tally,
    verdict,
};
use crate::ops::verify::{Finding, PlanReport, StepOutcome, StepReport, VerifyReport};
use crate::ui::render::{Ink, Look, width};

/// How much of a failed command's output is shown.
const OUTPUT_LINES: usize = 30;

pub fn terminal(look: &Look, report: &VerifyReport) -> String {
    let mut parts: Vec<_> = report
        .subject
        .iter()
        .map(|judged| look.hang("", &look.paint(Ink::Faint, subject(judged))))
        .collect();
    parts.extend(report.plans.iter().map(|one| plan(look, one)));
    parts.extend(groups(report).map(|(shown, more)| findings(look, shown, more)));
    let ink = if report.ok { Ink::Good } else { Ink::Bad };
    parts.push(look.hang(
        &look.paint(ink, format!("{}: ", verdict(report))),
        &tally(report),
    ));
    inert(&parts.join("\n"))
}

fn plan(look: &Look, plan: &PlanReport) -> String {
    let mut out = look.hang("", &look.paint(Ink::Strong, &plan.title));
    out += &look.hang(
        "  ",
        &look.paint(
            if plan.authorised {
                Ink::Faint
            } else {
                Ink::Bad
            },
            authority(plan),
        ),
    );
    let digits = plan
        .steps
        .iter()
        .map(|step| step.id.to_string().len())
        .max()
        .unwrap_or(1);
    let titles: Vec<_> = plan
        .steps
        .iter()
        .map(|step| look.fit(&step.title, digits + 32))
        .collect();
    let column = titles
        .iter()
        .map(|title| width(title))
        .max()
        .unwrap_or(0)
        .min(72);
    for (step, title) in plan.steps.iter().zip(titles) {
        let (sign, ink) = mark(step.outcome);
        let gap = " ".repeat(column.saturating_sub(width(&title)) + 2);
        let start = format!(
            "  {} {:>digits$}. {title}{gap}",
            look.paint(ink, sign),
            step.id
        );
        out += &look.hang(&start, &look.paint(Ink::Faint, remark(step)));
        out += &failure(look, step);
    }
    out + &elsewhere(plan)
        .map(|text| look.hang("  ", &look.paint(Ink::Faint, text)))
        .unwrap_or_default()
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
    let command = command
        .lines()
        .map(|line| format!("      {}\n", look.paint(Ink::Code, format!("$ {line}"))));
    let lines = output_lines(output);
    let shown = &lines[lines.len().saturating_sub(OUTPUT_LINES)..];
    command
        .chain(
            shown
                .iter()
                .map(|line| format!("      {} {line}\n", look.paint(Ink::Faint, "│"))),
        )
        .collect()
}

fn findings(look: &Look, shown: &[Finding], more: usize) -> String {
    let label = |finding: &Finding| match finding.is_error() {
        true => look.paint(Ink::Bad, "error: "),
        false => look.paint(Ink::Warning, "warning: "),
    };
    let mut out: String = shown
        .iter()
        .map(|finding| look.hang(&label(finding), &statement(finding)))
        .collect();
    if more > 0 {
        out += &format!("… and {more} more; `--json` has them all\n");
    }
    out.extend(
        shown
            .first()
            .map(|finding| look.hang(&look.paint(Ink::Faint, "hint: "), &line(&finding.hint))),
    );
    out
}
