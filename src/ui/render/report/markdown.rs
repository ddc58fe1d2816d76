//! The verdict as a job's summary.

use super::{
    SHOWN, authority, elsewhere, failures, groups, line, output_lines, remark, statement, subject,
    tally, verdict,
};
use crate::base::text::shorten;
use crate::model::plan::write::fence;
use crate::ops::verify::{PlanReport, StepOutcome, VerifyReport};

pub fn markdown(report: &VerifyReport) -> String {
    let sign = if report.ok { "✅" } else { "❌" };
    let mut parts = vec![format!(
        "## {sign} {}: {}\n",
        verdict(report),
        tally(report)
    )];
    parts.extend(
        report
            .subject
            .iter()
            .map(|judged| escaped(&subject(judged)) + "\n"),
    );
    for (shown, more) in groups(report) {
        let label = if shown.iter().any(|finding| finding.is_error()) {
            "Error"
        } else {
            "Warning"
        };
        let mut list: String = shown
            .iter()
            .map(|finding| format!("- **{label}:** {}\n", escaped(&statement(finding))))
            .collect();
        list.extend((more > 0).then(|| format!("- and {more} more\n")));
        list.extend(
            shown
                .first()
                .map(|finding| format!("\n{}\n", with_code(&finding.hint))),
        );
        parts.push(list);
    }
    parts.extend(report.plans.iter().map(plan));
    for (_, step) in failures(report).take(SHOWN) {
        let command = shorten(step.command.as_deref().unwrap_or_default(), 2000);
        let output = output_lines(step.output.as_deref().unwrap_or_default()).join("\n");
        parts.push(format!(
            "#### Step {} failed\n\n{}\n",
            step.id,
            fence("text", format!("$ {command}\n{output}").trim_end())
        ));
    }
    parts.join("\n")
}

fn plan(plan: &PlanReport) -> String {
    let facts = [Some(authority(plan)), elsewhere(plan)]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("; ");
    let mut out = format!("### {}\n\n{}\n", escaped(&plan.title), escaped(&facts));
    if !plan.steps.is_empty() {
        out += "\n| | Step | Command | Result |\n| --- | --- | --- | --- |\n";
    }
    for step in &plan.steps {
        let sign = match step.outcome {
            StepOutcome::Verified => "✅",
            StepOutcome::Asserted => "💬",
            StepOutcome::Skipped => "⏭️",
            StepOutcome::Failed => "❌",
        };
        let cell = |text: &str| escaped(&shorten(text, 200));
        let command = step
            .command
            .as_ref()
            .map(|command| format!("<code>{}</code>", cell(command)))
            .unwrap_or_default();
        out += &format!(
            "| {sign} | {}. {} | {command} | {} |\n",
            step.id,
            cell(&step.title),
            cell(&remark(step))
        );
    }
    out
}

/// One line that is only text. A zero-width space keeps a forge from making links and mentions of it.
fn escaped(text: &str) -> String {
    let mut out = String::new();
    for c in line(text).chars() {
        if "\\`*_[]<>&|~#!$".contains(c) {
            out.push('\\');
        }
        out.push(c);
    }
    let out = out
        .replace("://", ":\u{200B}//")
        .replace("ww.", "ww\u{200B}.")
        .replace('@', "@\u{200B}");
    // At the start of a line, these would begin a list or underline a heading.
    if out.starts_with(['-', '+', '=']) {
        format!("\\{out}")
    } else {
        out
    }
}

/// A hint, whose commands are in backticks.
fn with_code(hint: &str) -> String {
    let pieces = hint.split('`').enumerate().map(|(at, piece)| match at % 2 {
        0 => piece.split(' ').map(escaped).collect::<Vec<_>>().join(" "),
        _ => format!("`{}`", line(piece)),
    });
    format!("> Hint: {}", pieces.collect::<String>())
}
