//! The verdict on a change. The field names are those of `--json`.

use schemars::JsonSchema;
use serde::Serialize;

use super::carried::{CarriedPlan, PlanRole};
use super::finding::Finding;
use super::schedule::Shard;
use super::standing::Approved;
use crate::base::error::Error;
use crate::base::text::Digest;
use crate::model::plan::{PlanId, Step, StepId, dependency_order};
use crate::model::session::{Approval, ObjectId, SessionName, StepState, StepStatus};

#[derive(Debug, Serialize, JsonSchema)]
pub struct VerifyReport {
    pub ok: bool,
    /// Whether this run saw that every check fails without the work and passes with it, that nothing
    /// else changed, and that no test was weakened.
    pub proved: bool,
    /// `None` if the change could not be judged at all.
    pub subject: Option<Subject>,
    pub plans: Vec<PlanReport>,
    /// Errors first.
    pub findings: Vec<Finding>,
    pub totals: Totals,
}

/// What was judged.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Subject {
    pub base: String,
    pub base_commit: ObjectId,
    pub head: ObjectId,
    /// Whether that includes work that is not committed.
    pub uncommitted: bool,
    pub changed_files: usize,
    pub shard: Option<Shard>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PlanReport {
    pub id: PlanId,
    pub title: String,
    pub role: PlanRole,
    pub session: Option<SessionName>,
    pub digest: Option<Digest>,
    /// Whether it may be relied on. If not, it has no approvals or steps here, and nothing of it ran.
    pub authorised: bool,
    pub approvals: Vec<Approval>,
    /// In the order of their dependencies.
    pub steps: Vec<StepReport>,
    /// The plan's own commands, if this change leaves none of its steps to come.
    pub commands: Vec<CheckReport>,
    /// The steps that the base already has.
    pub earlier: Vec<StepId>,
    /// The steps that are left for later changes.
    pub remaining: Vec<StepId>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct StepReport {
    pub id: StepId,
    pub title: String,
    /// The line of its heading in the plan's file.
    pub line: usize,
    pub depends_on: Vec<StepId>,
    #[serde(flatten)]
    pub check: CheckReport,
    /// With `--baseline`, for a verified step: whether its command passes without the work too.
    pub passes_on_base: Option<bool>,
    /// What it did on the base, if that was neither a pass nor a failure.
    pub unknown_on_base: Option<String>,
}

/// What came of a step, or of one of the plan's own commands.
#[derive(Debug, Serialize, JsonSchema)]
pub struct CheckReport {
    pub command: Option<String>,
    pub outcome: StepOutcome,
    /// How it failed: `check_failed`, `check_timed_out` or `no_tests_ran`.
    pub code: Option<&'static str>,
    /// Why it failed or was skipped, or who asserted what.
    pub detail: Option<String>,
    pub duration_ms: Option<u64>,
    /// The end of what a failed command printed.
    pub output: Option<String>,
    /// Whether its command is ours to run.
    #[serde(skip)]
    pub(super) is_due: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum StepOutcome {
    /// Its approved command passed, here and now.
    Verified,
    /// It has no command, and somebody says that it is done.
    Asserted,
    /// Nothing here shows that it is done.
    Skipped,
    Failed,
}

/// Of the steps and the plans' own commands together.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Totals {
    pub verified: usize,
    pub asserted: usize,
    pub skipped: usize,
    pub failed: usize,
}

impl VerifyReport {
    pub(super) fn new(
        subject: Option<Subject>,
        plans: Vec<PlanReport>,
        mut findings: Vec<Finding>,
        is_proved: bool,
    ) -> Self {
        let mut totals = Totals::default();
        for check in plans.iter().flat_map(PlanReport::checks) {
            match check.outcome {
                StepOutcome::Verified => totals.verified += 1,
                StepOutcome::Asserted => totals.asserted += 1,
                StepOutcome::Skipped => totals.skipped += 1,
                StepOutcome::Failed => totals.failed += 1,
            }
        }

        findings.sort_by_key(|finding| (finding.severity, finding.code));
        let ok = totals.failed == 0 && !findings.iter().any(Finding::is_error);
        Self {
            ok,
            proved: ok && is_proved,
            subject,
            plans,
            findings,
            totals,
        }
    }

    /// The report of a change that cannot be judged. It replaces report files that may show an earlier pass.
    pub fn undecided(error: &Error) -> Self {
        Self::new(None, Vec::new(), vec![error.into()], false)
    }
}

impl From<&CarriedPlan> for PlanReport {
    fn from(carried: &CarriedPlan) -> Self {
        let mut report = Self {
            id: carried.id.clone(),
            title: carried.id.to_string(),
            role: carried.role,
            session: None,
            digest: None,
            authorised: false,
            approvals: Vec::new(),
            steps: Vec::new(),
            commands: Vec::new(),
            earlier: carried.earlier.iter().copied().collect(),
            remaining: Vec::new(),
        };

        if let Some(standing) = &carried.standing {
            report.title = standing.revision.title.as_str().to_owned();
            report.session = Some(standing.session.clone());
            report.digest = Some(standing.revision.target.digest);
        }
        if let Some(approved) = carried.approved() {
            report.authorised = true;
            report.approvals = approved.approvals.clone();
            if carried.role == PlanRole::Delivery {
                report.add_steps(carried, approved);
                report.add_own_commands(carried);
            }
        }
        report
    }
}

impl PlanReport {
    /// Those of its steps, and then its own.
    pub fn checks(&self) -> impl Iterator<Item = &CheckReport> {
        let of_steps = self.steps.iter().map(|step| &step.check);
        of_steps.chain(&self.commands)
    }

    pub(super) fn checks_mut(&mut self) -> impl Iterator<Item = &mut CheckReport> {
        let of_steps = self.steps.iter_mut().map(|step| &mut step.check);
        of_steps.chain(&mut self.commands)
    }

    /// They are about the finished work, so they wait for the change that brings the last step.
    fn add_own_commands(&mut self, carried: &CarriedPlan) {
        if let Some(standing) = &carried.standing
            && self.remaining.is_empty()
        {
            let commands = standing.own_commands.iter();
            self.commands = commands.map(|command| CheckReport::due(command)).collect();
        }
    }

    fn add_steps(&mut self, carried: &CarriedPlan, approved: &Approved) {
        for step in dependency_order(approved.plan.steps()).unwrap_or_default() {
            let status = approved.steps.iter().find(|status| status.id == step.id);
            let was_skipped = status.is_some_and(|status| status.status == StepState::Skipped);

            if carried.steps.contains(&step.id) {
                self.steps
                    .push(StepReport::new(step, CheckReport::delivered(step, status)));
            } else if carried.earlier.contains(&step.id) {
                continue;
            } else if was_skipped {
                let check = CheckReport::skipped(
                    step.verify.as_deref(),
                    "the plan was completed without it",
                );
                self.steps.push(StepReport::new(step, check));
            } else {
                self.remaining.push(step.id);
            }
        }
    }
}

impl StepReport {
    fn new(step: &Step, check: CheckReport) -> Self {
        Self {
            id: step.id,
            title: step.title().to_owned(),
            line: step.line,
            depends_on: step.depends_on.clone(),
            check,
            passes_on_base: None,
            unknown_on_base: None,
        }
    }
}

impl CheckReport {
    fn skipped(command: Option<&str>, why: &str) -> Self {
        Self {
            command: command.map(str::to_owned),
            outcome: StepOutcome::Skipped,
            code: None,
            detail: Some(why.to_owned()),
            duration_ms: None,
            output: None,
            is_due: false,
        }
    }

    fn due(command: &str) -> Self {
        Self {
            is_due: true,
            ..Self::skipped(Some(command), "commands were not run")
        }
    }

    /// As `step` stands before any command has run.
    fn delivered(step: &Step, status: Option<&StepStatus>) -> Self {
        if let Some(command) = &step.verify {
            if step.local_only {
                return Self::skipped(Some(command), "the plan marks its command `ci: no`");
            }
            return Self::due(command);
        }

        let Some(evidence) = status.and_then(|status| status.evidence.as_ref()) else {
            return Self::skipped(None, "it has no command, and nobody has asserted it");
        };
        let said = [evidence.by.as_deref(), evidence.result.as_deref()];
        let said: Vec<_> = said.into_iter().flatten().collect();
        Self {
            outcome: StepOutcome::Asserted,
            ..Self::skipped(None, &said.join(": "))
        }
    }
}
