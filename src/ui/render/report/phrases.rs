//! The words that every view of a verdict shares, and which findings and failures a person is shown.

use super::untrusted::printable_line;
use crate::base::text::{self, counted, numbered};
use crate::ops::verify::{
    CheckReport, Finding, PlanReport, PlanRole, StepOutcome, StepReport, Subject, VerifyReport,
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

/// Such as `2 verified, 1 warning`. If the change fails, the causes come first: `1 error (2 verified)`.
pub fn tally(report: &VerifyReport) -> String {
    let totals = &report.totals;
    let errors = report.findings.iter().filter(|finding| finding.is_error());
    let errors = errors.count();
    let warnings = report.findings.len() - errors;

    let mut causes = Vec::new();
    for (count, noun) in [(totals.failed, "failing command"), (errors, "error")] {
        if count > 0 {
            causes.push(counted(count, noun));
        }
    }

    let mut rest = Vec::from_iter(why_no_steps(report).map(str::to_owned));
    for (count, outcome) in [
        (totals.verified, StepOutcome::Verified),
        (totals.asserted, StepOutcome::Asserted),
        (totals.skipped, StepOutcome::Skipped),
    ] {
        if count > 0 {
            rest.push(format!("{count} {outcome}"));
        }
    }
    if warnings > 0 {
        rest.push(counted(warnings, "warning"));
    }

    if causes.is_empty() || rest.is_empty() {
        return [causes, rest].concat().join(", ");
    }
    format!("{} ({})", causes.join(", "), rest.join(", "))
}

/// Why a change passes with no step to show for it.
fn why_no_steps(report: &VerifyReport) -> Option<&'static str> {
    let plans = &report.plans;
    if !report.ok || plans.iter().any(|plan| plan.checks().next().is_some()) {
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

/// A step, or one of the plan's own commands, as a line of a report.
pub struct Row<'a> {
    pub step: Option<&'a StepReport>,
    pub check: &'a CheckReport,
}

pub fn rows(plan: &PlanReport) -> impl Iterator<Item = Row<'_>> {
    let steps = plan.steps.iter().map(Some).chain(std::iter::repeat(None));
    steps
        .zip(plan.checks())
        .map(|(step, check)| Row { step, check })
}

impl Row<'_> {
    /// A step's number and title, or else the command.
    pub fn label(&self) -> String {
        match self.step {
            Some(step) => format!("{}. {}", step.id, step.title),
            None => format!("$ {}", printable_line(self.command())),
        }
    }

    pub fn command(&self) -> &str {
        self.check.command.as_deref().unwrap_or_default()
    }

    pub fn output(&self) -> &str {
        self.check.output.as_deref().unwrap_or_default()
    }

    /// The outcome, with its cause or its duration.
    pub fn result(&self) -> String {
        let outcome = self.check.outcome;
        if let Some(detail) = &self.check.detail {
            return format!("{outcome}: {}", text::shorten(&printable_line(detail), 200));
        }

        let duration = text::duration(self.check.duration_ms.unwrap_or(0));
        let on_base = self.step.map(on_base).unwrap_or_default();
        format!("{outcome} in {duration}{on_base}")
    }
}

fn on_base(step: &StepReport) -> String {
    match (step.passes_on_base, &step.unknown_on_base) {
        (Some(true), _) => ", but also passes on the base".to_owned(),
        (Some(false), _) => ", red → green".to_owned(),
        (None, Some(what)) => format!("; on the base it {}", printable_line(what)),
        (None, None) => String::new(),
    }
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

/// The failed commands to show.
pub fn failures(report: &VerifyReport) -> Vec<(&PlanReport, Row<'_>)> {
    let mut failures = Vec::new();
    for plan in &report.plans {
        let failed = rows(plan).filter(|row| row.check.outcome == StepOutcome::Failed);
        failures.extend(failed.map(|row| (plan, row)));
    }

    failures.truncate(SHOWN);
    failures
}
