//! A session's state as every surface shows it. The field names are those of `--json`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AmendmentReason, Approval, Closed, Mode, ObjectId, Outcome, Phase, PlanRef, Progress,
    RejectedAmendment, Remark, SessionName, StepState, StepStatus, Thread, Touched,
};
use crate::model::plan::StepId;

/// The default is the status of a worktree with no session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Status {
    pub session: Option<SessionName>,
    /// The code branch that the session is bound to in this clone.
    pub branch: Option<String>,
    pub tip: Option<ObjectId>,
    pub mode: Mode,
    pub phase: Phase,
    pub goal: Option<String>,
    pub scope: Vec<String>,
    /// Whether an agent has taken part since `enter`.
    pub has_agent: bool,
    /// The revision in force, or else the latest.
    pub plan: Option<PlanRef>,
    pub approvals: Vec<Approval>,
    /// Why the plan, or its amendment, is not approved yet.
    pub reason: Option<String>,
    pub amendment: Option<PlanRef>,
    pub amendment_approvals: Vec<Approval>,
    /// Why the amendment was proposed: one for each change that it has gathered, oldest first.
    pub amendment_reasons: Vec<AmendmentReason>,
    /// The amendment that was turned down, until the next revision.
    pub rejected_amendment: Option<RejectedAmendment>,
    /// Whether the latest revision was sent back.
    pub changes_requested: bool,
    /// The prompt that sets an agent to work, while it waits to be taken up.
    pub continuation: Option<String>,
    pub steps: Vec<StepStatus>,
    pub progress: Progress,
    /// The plan's own commands, which `complete` runs after those of the steps.
    pub verification: Vec<String>,
    /// The files that changed since `enter` and that the plan in force does not cover.
    pub drift: Vec<String>,
    /// The unresolved threads, oldest first: the newest 100, and all that need a reply.
    pub comments: Vec<Thread>,
    /// How many there are in all.
    pub open_comments: usize,
    /// What approvers have said with their signatures, on any revision of the live plan.
    pub remarks: Vec<Remark>,
    pub touched: Touched,
    /// The plan that closed last, while the session is idle.
    pub last: Option<Closed>,
}

impl Status {
    pub fn step(&self, id: StepId) -> Option<&StepStatus> {
        self.steps.iter().find(|step| step.id == id)
    }

    pub fn ready(&self) -> impl Iterator<Item = &StepStatus> {
        self.steps
            .iter()
            .filter(|step| step.status == StepState::Ready)
    }

    /// Whether it is a person's turn.
    pub fn awaits_decision(&self) -> bool {
        self.phase == Phase::Pending || (self.amendment.is_some() && !self.changes_requested)
    }
}

/// The few facts that the guard, a prompt and a list of sessions need.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Brief {
    pub tip: ObjectId,
    /// When the tip was written, in seconds since 1970.
    pub time: i64,
    pub phase: Phase,
    pub goal: Option<String>,
    pub scope: Vec<String>,
    pub plan: Option<PlanRef>,
    pub progress: Progress,
    pub has_amendment: bool,
    pub awaits_decision: bool,
    pub continuation_waits: bool,
    /// Whether the plan is in force only by the policy at its merge, and so covers no new work.
    pub only_shipped: bool,
    /// How the last plan closed, while the session is idle.
    pub outcome: Option<Outcome>,
    pub last: Option<PlanRef>,
}
