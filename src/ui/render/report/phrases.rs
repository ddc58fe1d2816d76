//! The words that every view of a verdict shares, and which findings and failures a person is shown.

use super::untrusted::printable_line;
use crate::base::text::{self, counted, numbered};
use crate::ops::verify::{
    Finding, PlanReport, PlanRole, StepOutcome, StepReport, Subject, VerifyReport,
};
use crate::ui::render::status::signers;

/// How many failures, or findings of one kind, a person is shown. JSON and JUnit have them all.
const SHOWN: usize = 50;

pub fn verdict(report: &VerifyReport) -> &'static str {
    if report.ok {
        "Passed"
    } else if report.subject.is_some() {
        "Failed"
    } else {
        "Cannot tell"
    }
}

/// Such as `2 verified, 1 asserted, 1 error`.
pub fn tally(report: &VerifyReport) -> String {
    let mut parts = Vec::new();
    if let Some(reason) = why_no_steps(report) {
        parts.push(reason.to_owned());
    }

    let totals = &report.totals;
    for (count, outcome) in [
        (totals.verified, StepOutcome::Verified),
        (totals.asserted, StepOutcome::Asserted),
        (totals.skipped, StepOutcome::Skipped),
        (totals.failed, StepOutcome::Failed),
    ] {
        if count > 0 {
            parts.push(format!("{count} {outcome}"));
        }
    }

    let errors = report
        .findings
        .iter()
        .filter(|finding| finding.is_error())
        .count();
    let warnings = report.findings.len() - errors;
    if errors > 0 {
        parts.push(counted(errors, "error"));
    }
    if warnings > 0 {
        parts.push(counted(warnings, "warning"));
    }
    parts.join(", ")
}

/// Why a change passes with no step to show for it.
fn why_no_steps(report: &VerifyReport) -> Option<&'static str> {
    let plans = &report.plans;
    if !report.ok || plans.iter().any(|plan| !plan.steps.is_empty()) {
        None
    } else if plans.is_empty() {
        Some("this change carries no plan")
    } else if plans.iter().all(|plan| plan.role == PlanRole::Review) {
        Some("a plan review, and it is approved")
    } else {
        Some("the plan is approved, and has no steps")
    }
}

/// What was judged, and against what.
pub fn subject(subject: &Subject) -> String {
    let mut out = subject.head.short();
    if subject.uncommitted {
        out += " and uncommitted work";
    }

    let base = printable_line(&subject.base);
    let base_commit = subject.base_commit.short();
    let files = counted(subject.changed_files, "file");
    out += &format!(" against {base} ({base_commit}): {files} changed");

    if let Some(shard) = subject.shard {
        out += &format!(", shard {shard}");
    }
    out
}

/// Who approved the plan, and where.
pub fn authority(plan: &PlanReport) -> String {
    let who = if plan.authorised {
        format!("approved by {}", signers(&plan.approvals))
    } else {
        "no authority".to_owned()
    };

    match &plan.session {
        Some(session) => format!("{who} in session {session}"),
        None => who,
    }
}

/// The steps that are not this change's.
pub fn other_steps(plan: &PlanReport) -> Option<String> {
    let mut parts = Vec::new();
    if !plan.earlier.is_empty() {
        parts.push(numbered("step", &plan.earlier) + " delivered earlier");
    }
    if !plan.remaining.is_empty() {
        parts.push(numbered("step", &plan.remaining) + " still to come");
    }

    if !plan.authorised || parts.is_empty() {
        return None;
    }
    Some(parts.join("; "))
}

/// A step's outcome, with its cause or its duration.
pub fn step_result(step: &StepReport) -> String {
    let outcome = step.outcome;
    if let Some(detail) = &step.detail {
        return format!("{outcome}: {}", text::shorten(&printable_line(detail), 200));
    }

    let duration = text::duration(step.duration_ms.unwrap_or(0));
    let mut out = format!("{outcome} in {duration}");
    if step.passes_on_base == Some(true) {
        out += ", but also passes on the base";
    }
    out
}

/// A finding's message, after its path if it has one.
pub fn statement(finding: &Finding) -> String {
    let message = printable_line(&finding.message);
    let Some(path) = &finding.path else {
        return message;
    };

    // A file's name keeps its spaces, but not its line breaks.
    let path = text::printable(path).replace('\n', "<U+000A>");
    format!("{path}: {message}")
}

/// Findings of one kind. They share a severity and a hint.
pub struct FindingGroup<'a> {
    pub shown: &'a [Finding],
    /// How many more there are.
    pub hidden: usize,
    pub is_error: bool,
    pub hint: &'a str,
}

pub fn finding_groups(report: &VerifyReport) -> impl Iterator<Item = FindingGroup<'_>> {
    let groups = report
        .findings
        .chunk_by(|one, other| one.code == other.code);
    groups.map(|group| FindingGroup {
        shown: &group[..group.len().min(SHOWN)],
        hidden: group.len().saturating_sub(SHOWN),
        is_error: group[0].is_error(),
        hint: &group[0].hint,
    })
}

/// The failed steps to show.
pub fn failures(report: &VerifyReport) -> Vec<(&PlanReport, &StepReport)> {
    let mut failures = Vec::new();
    for plan in &report.plans {
        let failed = plan
            .steps
            .iter()
            .filter(|step| step.outcome == StepOutcome::Failed);
        failures.extend(failed.map(|step| (plan, step)));
    }

    failures.truncate(SHOWN);
    failures
}
