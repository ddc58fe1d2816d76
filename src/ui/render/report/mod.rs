//! Views of a verdict. All that they show may come from a pull request, so each keeps it from being
//! read as that format's own markup, or as a command by the CI runner that logs it.

mod github;
mod junit;
mod markdown;
pub mod team;
mod terminal;

pub use github::annotations;
pub use junit::junit;
pub use markdown::markdown;
pub use terminal::terminal;

use crate::base::text::{self, counted, numbered};
use crate::ops::verify::{
    Finding, PlanReport, PlanRole, StepOutcome, StepReport, Subject, VerifyReport,
};
use crate::ui::render::status::signers;

/// How many findings of one kind a person is shown. JSON and JUnit have them all.
const SHOWN: usize = 50;

/// JSON that is also safe in a log.
pub fn json(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_string_pretty(value).unwrap_or_default();
    json.replace("##[", "##\\u005b")
        .replace("##vso[", "##vso\\u005b")
        + "\n"
}

/// `text` for a log. Runners obey `::` at the start of a line, and `##[` or `##vso[` anywhere in one.
pub fn inert(text: &str) -> String {
    let text = text.replace("##[", "## [").replace("##vso[", "##vso [");
    let line = |line: &str| {
        if line.trim_start().starts_with("::") {
            line.replacen("::", ": :", 1)
        } else {
            line.to_owned()
        }
    };
    text.split_inclusive('\n').map(line).collect()
}

/// What a command printed, as lines of plain text without its colours.
pub fn output_lines(output: &str) -> Vec<String> {
    let mut pieces = output.split("\u{1B}[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c| ('\u{20}'..='\u{3F}').contains(&c));
        plain += rest
            .strip_prefix(|c: char| c.is_ascii_alphabetic())
            .unwrap_or(rest);
    }
    // A progress bar writes over its own line, and only its last state was ever to be read.
    let last = |line: &str| {
        text::printable(
            line.rsplit('\r')
                .find(|part| !part.is_empty())
                .unwrap_or_default(),
        )
        .into_owned()
    };
    plain.trim_end().lines().map(last).collect()
}

/// Any text as one printable line.
fn line(text: &str) -> String {
    text::one_line(&text::printable(text))
}

fn verdict(report: &VerifyReport) -> &'static str {
    match (report.ok, &report.subject) {
        (true, _) => "Passed",
        (false, Some(_)) => "Failed",
        (false, None) => "Cannot tell",
    }
}

/// `2 verified, 1 asserted, 1 error`, or what stands in for that.
fn tally(report: &VerifyReport) -> String {
    let totals = &report.totals;
    let steps = [
        (totals.verified, StepOutcome::Verified),
        (totals.asserted, StepOutcome::Asserted),
        (totals.skipped, StepOutcome::Skipped),
        (totals.failed, StepOutcome::Failed),
    ];
    let steps = steps
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, outcome)| format!("{count} {}", outcome.name()));
    let errors = report
        .findings
        .iter()
        .filter(|finding| finding.is_error())
        .count();
    let findings = [
        (errors, "error"),
        (report.findings.len() - errors, "warning"),
    ];
    let findings = findings
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(count, noun));
    let kind = match report.plans.as_slice() {
        _ if !report.ok => None,
        [] => Some("this change carries no plan"),
        plans if plans.iter().all(|plan| plan.role == PlanRole::Review) => {
            Some("a plan review, and it is approved")
        }
        _ => (report.plans.iter().all(|plan| plan.steps.is_empty()))
            .then_some("the plan is approved, and has no steps"),
    };
    kind.map(str::to_owned)
        .into_iter()
        .chain(steps)
        .chain(findings)
        .collect::<Vec<_>>()
        .join(", ")
}

fn subject(subject: &Subject) -> String {
    let work = if subject.uncommitted {
        " and uncommitted work"
    } else {
        ""
    };
    let shard = subject
        .shard
        .map(|shard| format!(", shard {shard}"))
        .unwrap_or_default();
    let (head, files) = (subject.head.short(), counted(subject.changed_files, "file"));
    format!(
        "{head}{work} against {} ({}): {files} changed{shard}",
        line(&subject.base),
        subject.base_commit.short()
    )
}

fn authority(plan: &PlanReport) -> String {
    let session = plan
        .session
        .as_ref()
        .map(|session| format!(" in session {session}"))
        .unwrap_or_default();
    if plan.authorised {
        format!("approved by {}{session}", signers(&plan.approvals))
    } else {
        format!("no authority{session}")
    }
}

/// The steps that are not this change's.
fn elsewhere(plan: &PlanReport) -> Option<String> {
    let parts = [
        ("delivered earlier", &plan.earlier),
        ("still to come", &plan.remaining),
    ];
    let parts = parts
        .iter()
        .filter(|(_, steps)| !steps.is_empty())
        .map(|(when, steps)| format!("{} {when}", numbered("step", steps)));
    Some(parts.collect::<Vec<_>>().join("; ")).filter(|text| plan.authorised && !text.is_empty())
}

fn remark(step: &StepReport) -> String {
    match (&step.detail, step.duration_ms) {
        (Some(detail), _) => format!(
            "{}: {}",
            step.outcome.name(),
            text::shorten(&line(detail), 200)
        ),
        (None, duration) => {
            let weak = if step.passes_on_base == Some(true) {
                ", but also passes on the base"
            } else {
                ""
            };
            format!(
                "{} in {}{weak}",
                step.outcome.name(),
                text::duration(duration.unwrap_or(0))
            )
        }
    }
}

fn statement(finding: &Finding) -> String {
    // A file's name keeps its spaces, but not its line breaks.
    let path = finding
        .path
        .as_ref()
        .map(|path| format!("{}: ", text::printable(path).replace('\n', "<U+000A>")));
    path.unwrap_or_default() + &line(&finding.message)
}

/// The findings by kind: those to show, and how many more there are.
fn groups(report: &VerifyReport) -> impl Iterator<Item = (&[Finding], usize)> {
    let groups = report
        .findings
        .chunk_by(|one, other| one.code == other.code);
    groups.map(|group| {
        (
            &group[..group.len().min(SHOWN)],
            group.len().saturating_sub(SHOWN),
        )
    })
}

fn failures(report: &VerifyReport) -> impl Iterator<Item = (&PlanReport, &StepReport)> {
    let steps = report
        .plans
        .iter()
        .flat_map(|plan| plan.steps.iter().map(move |step| (plan, step)));
    steps.filter(|(_, step)| step.outcome == StepOutcome::Failed)
}
