//! The verdict as GitHub Actions annotations, which show beside the files of a pull request.

use super::phrases::{Row, failures, finding_groups};
use super::untrusted::{inert, last_output_lines, printable_line};
use crate::base::text::printable;
use crate::ops::verify::{Finding, PlanReport, VerifyReport};

/// How much of a failed command's output is shown.
const OUTPUT_LINES: usize = 20;

pub fn annotations(report: &VerifyReport) -> String {
    let mut out = String::new();
    for (plan, row) in failures(report) {
        out += &failure(plan, &row);
    }
    for group in finding_groups(report) {
        out.extend(group.shown.iter().map(finding));
    }
    out
}

fn failure(plan: &PlanReport, row: &Row<'_>) -> String {
    let mut properties = vec![property("file", &plan.id.path())];
    match row.step {
        Some(step) => {
            properties.push(property("line", &step.line.to_string()));
            properties.push(property(
                "title",
                &format!("Step {}: {}", step.id, step.title),
            ));
        }
        None => properties.push(property("title", &row.label())),
    }

    let output = last_output_lines(row.output(), OUTPUT_LINES).join("\n");
    let message = format!("{}\n{output}", row.result());
    annotation("error", &properties, message.trim_end())
}

fn finding(finding: &Finding) -> String {
    let mut properties = Vec::new();
    if let Some(path) = &finding.path {
        properties.push(property("file", path));
    }
    properties.push(property("title", &format!("git plan: {}", finding.code)));

    let level = if finding.is_error() {
        "error"
    } else {
        "warning"
    };
    let message = printable_line(&finding.message);
    let hint = printable_line(&finding.hint);
    annotation(level, &properties, &format!("{message}\nhint: {hint}"))
}

fn annotation(level: &str, properties: &[String], message: &str) -> String {
    format!("::{level} {}::{}\n", properties.join(","), escaped(message))
}

fn property(name: &str, value: &str) -> String {
    let value = escaped(value).replace(':', "%3A").replace(',', "%2C");
    format!("{name}={value}")
}

/// The runner decodes only these few escapes, so general percent-encoding would show as it is.
fn escaped(text: &str) -> String {
    inert(&printable(text))
        .replace('%', "%25")
        .replace('\n', "%0A")
}
