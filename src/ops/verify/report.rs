//! The verdict on a change. The field names are those of `--json`.

use schemars::JsonSchema;
use serde::Serialize;

use super::carried::CarriedPlan;
use super::{Finding, Shard};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PlanRole {
    /// The change carries out steps of the plan.
    Delivery,
    /// The change holds only the plan's text.
    Review,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StepOutcome {
    /// Its approved command passed, here and now.
    Verified,
    /// It has no command, and somebody says that it is done.
    Asserted,
    /// Nothing here shows that it is done.
    Skipped,
    Failed,
}

impl StepOutcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Verified => "verified",
            Self::Asserted => "asserted",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
        }
    }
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
        let count = |outcome| {
            plans
                .iter()
                .flat_map(|plan| &plan.steps)
                .filter(|step| step.outcome == outcome)
                .count()
        };
        let totals = Totals {
            verified: count(StepOutcome::Verified),
            asserted: count(StepOutcome::Asserted),
            skipped: count(StepOutcome::Skipped),
            failed: count(StepOutcome::Failed),
        };
        findings.sort_by_key(|finding| (finding.severity, finding.code));
        let ok = totals.failed == 0 && !findings.iter().any(Finding::is_error);
        Self {
            ok,
            subject,
            plans,
            findings,
            totals,
        }
    }

    /// For report files, which must never be left to show an earlier pass.
    pub fn undecided(error: &Error) -> Self {
        Self::new(None, Vec::new(), vec![error.into()])
    }
}

impl From<&CarriedPlan> for PlanReport {
    fn from(carried: &CarriedPlan) -> Self {
        let revision = carried.standing.as_ref().map(|standing| &standing.revision);
        let mut report = Self {
            id: carried.id.clone(),
            title: revision
                .map_or(carried.id.as_str(), |revision| revision.title.as_str())
                .to_owned(),
            role: carried.role,
            session: carried
                .standing
                .as_ref()
                .map(|standing| standing.session.clone()),
            digest: revision.map(|revision| revision.target.digest),
            authorised: carried.approved().is_some(),
            approvals: carried
                .approved()
                .map(|approved| approved.approvals.clone())
                .unwrap_or_default(),
            steps: Vec::new(),
            earlier: carried.earlier.iter().copied().collect(),
            remaining: Vec::new(),
        };
        let Some(approved) = carried
            .approved()
            .filter(|_| carried.role == PlanRole::Delivery)
        else {
            return report;
        };
        for step in dependency_order(approved.plan.steps()).unwrap_or_default() {
            let status = approved.steps.iter().find(|status| status.id == step.id);
            match status.map(|status| status.status) {
                _ if carried.steps.contains(&step.id) => {
                    report.steps.push(StepReport::delivered(step, status))
                }
                _ if carried.earlier.contains(&step.id) => {}
                Some(StepState::Skipped) => report.steps.push(StepReport::skipped(
                    step,
                    "the plan was completed without it",
                )),
                _ => report.remaining.push(step.id),
            }
        }
        report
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
        match (
            &step.verify,
            status.and_then(|status| status.evidence.as_ref()),
        ) {
            (Some(_), _) if step.local_only => {
                Self::skipped(step, "the plan marks its command `ci: no`")
            }
            (Some(_), _) => Self {
                is_due: true,
                ..Self::skipped(step, "commands were not run")
            },
            (None, None) => Self::skipped(step, "it has no command, and nobody has asserted it"),
            (None, Some(done)) => {
                let said = [done.by.as_deref(), done.result.as_deref()]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>();
                Self {
                    outcome: StepOutcome::Asserted,
                    ..Self::skipped(step, &said.join(": "))
                }
            }
        }
    }
}
