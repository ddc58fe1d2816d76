//! A session's state as every surface shows it. The field names are those of `--json`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AgentName, Approval, Commit, Evidence, ObjectId, Revision, SessionName, Touched};
use crate::base::text::Digest;
use crate::model::plan::{PlanId, StepId, Title, Verification};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    #[default]
    Idle,
    Drafting,
    Pending,
    Executing,
}

impl Phase {
    pub fn mode(self) -> Mode {
        if matches!(self, Self::Drafting | Self::Pending) {
            Mode::Plan
        } else {
            Mode::Default
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Drafting => "drafting",
            Self::Pending => "pending",
            Self::Executing => "executing",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Default,
    Plan,
}

/// The default is the status of a worktree with no session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Status {
    pub session: Option<SessionName>,
    pub tip: Option<ObjectId>,
    pub mode: Mode,
    pub phase: Phase,
    pub goal: Option<String>,
    pub scope: Vec<String>,
    /// The revision in force, or else the latest.
    pub plan: Option<PlanRef>,
    pub approvals: Vec<Approval>,
    /// Why the plan, or its amendment, is not approved yet.
    pub reason: Option<String>,
    pub amendment: Option<PlanRef>,
    pub amendment_approvals: Vec<Approval>,
    /// The amendment that was turned down, until the next revision.
    pub rejected_amendment: Option<RejectedAmendment>,
    /// Whether the latest revision was sent back.
    pub changes_requested: bool,
    /// The prompt that sets an agent to work, while it waits to be taken up.
    pub continuation: Option<String>,
    pub steps: Vec<StepStatus>,
    pub progress: Progress,
    /// The newest comments that no revision has answered yet.
    pub comments: Vec<OpenComment>,
    /// How many there are in all.
    pub open_comments: usize,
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RejectedAmendment {
    pub amendment: PlanRef,
    pub by: String,
    pub commit: ObjectId,
    /// Why it was rejected.
    pub message: String,
    /// The number of the revision that stays in force.
    pub holds: u32,
}

/// The few facts that the guard and a list of sessions need.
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
    pub awaits_decision: bool,
    pub continuation_waits: bool,
    /// Whether the plan is in force only by the policy at its merge, and so covers no new work.
    pub only_shipped: bool,
    /// How the last plan closed, while the session is idle.
    pub outcome: Option<Outcome>,
    pub last: Option<PlanRef>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PlanRef {
    pub id: PlanId,
    pub title: Title,
    pub digest: Digest,
    pub revision: u32,
}

impl From<&Revision> for PlanRef {
    fn from(
        Revision {
            target,
            title,
            number,
            ..
        }: &Revision,
    ) -> Self {
        Self {
            id: target.id.clone(),
            title: title.clone(),
            digest: target.digest,
            revision: *number,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StepStatus {
    pub id: StepId,
    pub description: String,
    pub files: Vec<String>,
    pub depends_on: Vec<StepId>,
    /// The command, or `manual:` and the check, or nothing.
    pub verification: Verification,
    pub status: StepState,
    pub evidence: Option<StepEvidence>,
    pub claimed_by: Option<AgentName>,
    /// Whether an open amendment changes or removes it, so that it cannot be done meanwhile.
    pub held: bool,
}

impl StepStatus {
    pub fn title(&self) -> &str {
        self.description.lines().next().unwrap_or_default().trim()
    }

    /// Its command, if it has one.
    pub fn command(&self) -> Option<&str> {
        match &self.verification {
            Verification::Command(command) => Some(command),
            Verification::Manual(_) | Verification::Unstated => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StepState {
    Waiting,
    Ready,
    Claimed,
    Done,
    /// Only in a completed plan: it was closed without this step.
    Skipped,
}

/// The evidence that a step is done.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StepEvidence {
    pub kind: EvidenceKind,
    /// What whoever finished the step said of it.
    pub result: Option<String>,
    pub by: Option<String>,
    pub commit: Option<ObjectId>,
    pub duration_ms: Option<u64>,
    /// The digest of the command's output.
    pub output: Option<Digest>,
    pub tree: Option<ObjectId>,
}

impl StepEvidence {
    pub(super) fn recorded(commit: &Commit, evidence: &Evidence) -> Self {
        Self {
            kind: if evidence.run.is_some() {
                EvidenceKind::Verified
            } else {
                EvidenceKind::Asserted
            },
            result: Some(evidence.result.clone()).filter(|result| !result.is_empty()),
            by: Some(commit.author.clone()),
            commit: Some(commit.id),
            duration_ms: evidence.run.map(|run| run.duration_ms),
            output: evidence.run.map(|run| run.output),
            tree: evidence.tree,
        }
    }

    pub(super) fn before_import() -> Self {
        let result = Some("done before import".to_owned());
        Self {
            kind: EvidenceKind::Asserted,
            result,
            by: None,
            commit: None,
            duration_ms: None,
            output: None,
            tree: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EvidenceKind {
    /// The approved command passed.
    Verified,
    /// Somebody said so.
    Asserted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

impl Progress {
    pub(super) fn of(steps: &[StepStatus]) -> Self {
        Self {
            done: steps
                .iter()
                .filter(|step| step.status == StepState::Done)
                .count(),
            total: steps.len(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OpenComment {
    pub by: String,
    pub commit: ObjectId,
    pub text: String,
    pub step: Option<StepId>,
    pub line: Option<u32>,
}

/// A plan that is no longer live.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Closed {
    pub plan: PlanRef,
    pub outcome: Outcome,
    /// Whether enough trusted people had signed the revision that it closed on.
    pub authorised: bool,
    /// Whether that holds only by an earlier policy or key. No merge proves that they signed in time.
    pub earlier_policy: bool,
    pub approvals: Vec<Approval>,
    /// The summary, or the reason for the rejection or cancellation.
    pub message: String,
    pub deviations: Vec<String>,
    pub steps: Vec<StepStatus>,
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Completed,
    /// Completed, but not by a revision that enough trusted people had signed.
    Unauthorised,
    Rejected,
    Cancelled,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Unauthorised => "unauthorised",
            Self::Rejected => "rejected",
            Self::Cancelled => "cancelled",
        }
    }
}
