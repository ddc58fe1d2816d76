//! The verdict as GitHub Actions annotations, which show beside the files of a pull request.

use super::{SHOWN, failures, groups, line, output_lines, remark};
use crate::base::text::printable;
use crate::ops::verify::VerifyReport;

const OUTPUT_LINES: usize = 20;

pub fn annotations(report: &VerifyReport) -> String {
    let steps = failures(report).take(SHOWN).map(|(plan, step)| {
        let lines = output_lines(step.output.as_deref().unwrap_or_default());
        let output = lines[lines.len().saturating_sub(OUTPUT_LINES)..].join("\n");
        let (file, title) = (plan.id.path(), format!("Step {}: {}", step.id, step.title));
        let properties = [
            ("file", &*file),
            ("line", &step.line.to_string()),
            ("title", &title),
        ];
        command(
            "error",
            &properties,
            format!("{}\n{output}", remark(step)).trim_end(),
        )
    });
    let findings = groups(report).flat_map(|(shown, _)| shown).map(|finding| {
        let title = format!("git plan: {}", finding.code);
        let properties = Vec::from_iter(
            finding
                .path
                .as_deref()
                .map(|path| ("file", path))
                .into_iter()
                .chain([("title", &*title)]),
        );
        let level = if finding.is_error() {
            "error"
        } else {
            "warning"
        };
        command(
            level,
            &properties,
            &format!("{}\nhint: {}", line(&finding.message), line(&finding.hint)),
        )
    });
    steps.chain(findings).collect()
}

fn command(level: &str, properties: &[(&str, &str)], message: &str) -> String {
    let property = |(name, value): &(&str, &str)| {
        format!(
            "{name}={}",
            data(value).replace(':', "%3A").replace(',', "%2C")
        )
    };
    format!(
        "::{level} {}::{}\n",
        properties
            .iter()
            .map(property)
            .collect::<Vec<_>>()
            .join(","),
        data(message)
    )
}

fn data(text: &str) -> String {
    super::inert(&printable(text))
        .replace('%', "%25")
        .replace('\n', "%0A")
}
