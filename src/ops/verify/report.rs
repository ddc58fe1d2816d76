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
    pub command: Option<String>,
    pub outcome: StepOutcome,
    /// Why it failed or was skipped, or who asserted what.
    pub detail: Option<String>,
    pub duration_ms: Option<u64>,
    /// The end of what a failed command printed.
    pub output: Option<String>,
    /// With `--baseline`, for a verified step.
    pub passes_on_base: Option<bool>,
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
    ) -> Self {
        let mut totals = Totals::default();
        for step in plans.iter().flat_map(|plan| &plan.steps) {
            match step.outcome {
                StepOutcome::Verified => totals.verified += 1,
                StepOutcome::Asserted => totals.asserted += 1,
                StepOutcome::Skipped => totals.skipped += 1,
                StepOutcome::Failed => totals.failed += 1,
            }
        }

        findings.sort_by_key(|finding| (finding.severity, finding.code));
        Self {
            ok: totals.failed == 0 && !findings.iter().any(Finding::is_error),
            subject,
            plans,
            findings,
            totals,
        }
    }

    /// The report of a change that cannot be judged. It replaces report files that may show an earlier pass.
    pub fn undecided(error: &Error) -> Self {
        Self::new(None, Vec::new(), vec![error.into()])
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
            }
        }
        report
    }
}

impl PlanReport {
    fn add_steps(&mut self, carried: &CarriedPlan, approved: &Approved) {
        for step in dependency_order(approved.plan.steps()).unwrap_or_default() {
            let status = approved.steps.iter().find(|status| status.id == step.id);
            let was_skipped = status.is_some_and(|status| status.status == StepState::Skipped);

            if carried.steps.contains(&step.id) {
                self.steps.push(StepReport::delivered(step, status));
            } else if carried.earlier.contains(&step.id) {
                continue;
            } else if was_skipped {
                let why = "the plan was completed without it";
                self.steps.push(StepReport::skipped(step, why));
            } else {
                self.remaining.push(step.id);
            }
        }
    }
}

impl StepReport {
    fn skipped(step: &Step, why: &str) -> Self {
        Self {
            id: step.id,
            title: step.title().to_owned(),
            line: step.line,
            depends_on: step.depends_on.clone(),
            command: step.verify.clone(),
            outcome: StepOutcome::Skipped,
            detail: Some(why.to_owned()),
            duration_ms: None,
            output: None,
            passes_on_base: None,
            is_due: false,
        }
    }

    /// As it stands before any command has run.
    fn delivered(step: &Step, status: Option<&StepStatus>) -> Self {
        if step.verify.is_some() {
            if step.local_only {
                return Self::skipped(step, "the plan marks its command `ci: no`");
            }
            return Self {
                is_due: true,
                ..Self::skipped(step, "commands were not run")
            };
        }

        let Some(evidence) = status.and_then(|status| status.evidence.as_ref()) else {
            return Self::skipped(step, "it has no command, and nobody has asserted it");
        };
        let said = [evidence.by.as_deref(), evidence.result.as_deref()];
        let said: Vec<_> = said.into_iter().flatten().collect();
        Self {
            outcome: StepOutcome::Asserted,
            ..Self::skipped(step, &said.join(": "))
        }
    }
}
