//! What can happen in a session. Each event is one commit.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AgentName, ObjectId, SessionName};
use crate::base::text::Digest;
use crate::model::plan::{Plan, PlanId, StepId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// `name` tells a merged session from an ordinary branch that only inherits its commits.
    Start {
        session: String,
        name: Option<SessionName>,
    },
    /// `tree` is the working files, for `submit` to compare with.
    Enter {
        goal: String,
        scope: Vec<String>,
        tree: Option<ObjectId>,
    },
    /// A revision that voids all approvals before it.
    Submit {
        plan: Target,
        touched: Touched,
    },
    /// A revision that leaves the approved one in force until it is approved itself.
    Amend {
        plan: Target,
        reason: String,
        step: Option<StepId>,
    },
    /// `login` is whom a delegate signs for.
    Approve {
        plan: Target,
        message: String,
        login: Option<String>,
    },
    /// With `restores`, only the amendment is rejected, and the file goes back to that revision.
    Reject {
        plan: Target,
        message: String,
        restores: Option<Digest>,
    },
    RequestChanges {
        plan: Target,
        message: String,
    },
    Comment(Comment),
    Cancel {
        plan: Option<Target>,
        message: String,
    },
    Step {
        plan: Target,
        step: StepId,
        evidence: Evidence,
    },
    Claim {
        plan: Target,
        step: StepId,
        agent: AgentName,
    },
    Release {
        plan: Target,
        step: StepId,
    },
    Complete {
        plan: Target,
        summary: String,
        deviations: Vec<String>,
        skipped: Vec<StepId>,
    },
    Note {
        role: Role,
        text: String,
    },
    Compact {
        summary: String,
    },
}

impl Event {
    /// The value of its `Plan-Event` trailer.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Start { .. } => "start",
            Self::Enter { .. } => "enter",
            Self::Submit { .. } => "submit",
            Self::Amend { .. } => "amend",
            Self::Approve { .. } => "approve",
            Self::Reject { .. } => "reject",
            Self::RequestChanges { .. } => "request-changes",
            Self::Comment(_) => "comment",
            Self::Cancel { .. } => "cancel",
            Self::Step { .. } => "step",
            Self::Claim { .. } => "claim",
            Self::Release { .. } => "release",
            Self::Complete { .. } => "complete",
            Self::Note { .. } => "note",
            Self::Compact { .. } => "compact",
        }
    }

    /// The revision that it is about.
    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Submit { plan, .. }
            | Self::Amend { plan, .. }
            | Self::Approve { plan, .. }
            | Self::Reject { plan, .. }
            | Self::RequestChanges { plan, .. }
            | Self::Step { plan, .. }
            | Self::Claim { plan, .. }
            | Self::Release { plan, .. }
            | Self::Complete { plan, .. } => Some(plan),
            Self::Cancel { plan, .. } | Self::Comment(Comment { plan, .. }) => plan.as_ref(),
            Self::Start { .. } | Self::Enter { .. } | Self::Note { .. } | Self::Compact { .. } => {
                None
            }
        }
    }

    /// The revision that it rejects, or asks to have changed.
    pub fn objects_to(&self) -> Option<&Target> {
        let is_objection = matches!(self, Self::Reject { .. } | Self::RequestChanges { .. });

        self.target().filter(|_| is_objection)
    }

    /// The step that it is about.
    pub fn step(&self) -> Option<StepId> {
        match self {
            Self::Step { step, .. } | Self::Claim { step, .. } | Self::Release { step, .. } => {
                Some(*step)
            }
            Self::Amend { step, .. } | Self::Comment(Comment { step, .. }) => *step,
            _ => None,
        }
    }

    /// What its author wrote, which may be nothing.
    pub fn text(&self) -> &str {
        match self {
            Self::Enter { goal: text, .. }
            | Self::Amend { reason: text, .. }
            | Self::Approve { message: text, .. }
            | Self::Reject { message: text, .. }
            | Self::RequestChanges { message: text, .. }
            | Self::Cancel { message: text, .. }
            | Self::Comment(Comment { text, .. })
            | Self::Step {
                evidence: Evidence { result: text, .. },
                ..
            }
            | Self::Complete { summary: text, .. }
            | Self::Note { text, .. }
            | Self::Compact { summary: text } => text,
            Self::Start { .. }
            | Self::Submit { .. }
            | Self::Claim { .. }
            | Self::Release { .. } => "",
        }
    }
}

/// One revision of one plan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub id: PlanId,
    pub digest: Digest,
}

impl From<&Plan> for Target {
    fn from(plan: &Plan) -> Self {
        Self {
            id: plan.id().clone(),
            digest: plan.digest(),
        }
    }
}

/// Working files that changed between `enter` and `submit`, when none should have.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Touched {
    pub count: usize,
    /// The first [`Touched::LISTED`] of them.
    pub paths: Vec<String>,
}

impl Touched {
    pub const LISTED: usize = 100;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Comment {
    pub text: String,
    pub plan: Option<Target>,
    pub step: Option<StepId>,
    /// A line of the plan's file.
    pub line: Option<u32>,
    /// Who wrote it, if it was brought in from elsewhere.
    pub login: Option<String>,
    /// Its id there, so that it is brought in once.
    pub source: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Evidence {
    /// What whoever finished the step says of it. Only a claim.
    pub result: String,
    /// Present if the step's command ran and passed.
    pub run: Option<Run>,
    /// The working files.
    pub tree: Option<ObjectId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub duration_ms: u64,
    pub output: Digest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}

impl std::str::FromStr for Role {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let mut roles = [Self::User, Self::Assistant].into_iter();
        roles
            .find(|role| role.name().eq_ignore_ascii_case(name))
            .ok_or("a role is `user` or `assistant`")
    }
}
