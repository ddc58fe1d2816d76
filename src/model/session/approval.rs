//! What an approval is worth.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ObjectId;

/// How many people must sign.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quorum {
    pub needed: usize,
    /// Why nobody's signature can count at present, if that is so.
    pub obstacle: Option<String>,
}

/// What checking an approval's signature found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The person that it counts for.
    Trusted(String),
    /// Why it counts for nobody.
    Untrusted(String),
}

/// How an approval counted under a policy of the past.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vote {
    pub by: String,
    /// That policy's quorum.
    pub needed: usize,
}

/// What an approval is worth today, and what it was worth before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Judgement {
    pub today: Verdict,
    /// Under the policy at its merge, if the trusted branch has all of the revision.
    pub at_merge: Option<Vote>,
    /// Under any earlier policy. Nothing proves when it was signed, so this puts nothing in force.
    pub earlier: Option<Vote>,
}

impl From<Verdict> for Judgement {
    fn from(today: Verdict) -> Self {
        Self {
            today,
            at_merge: None,
            earlier: None,
        }
    }
}

/// An approval's verdict, and the quorum that it is held to.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Count {
    pub verdict: Verdict,
    pub needed: usize,
}

impl Count {
    /// This count, or `vote` where that is worth more.
    pub fn or(&self, vote: Option<Vote>) -> Self {
        match (&self.verdict, vote) {
            (_, None) => self.clone(),
            (Verdict::Trusted(_), Some(vote)) => Self {
                verdict: self.verdict.clone(),
                needed: self.needed.min(vote.needed),
            },
            (Verdict::Untrusted(_), Some(Vote { by, needed })) => Self {
                verdict: Verdict::Trusted(by),
                needed,
            },
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Approval {
    pub by: String,
    pub commit: ObjectId,
    pub counted: bool,
    /// Why it does not count.
    pub reason: Option<String>,
    pub message: String,
    /// The plan's own commands that the approver was shown.
    pub runs: Vec<String>,
}

pub(super) fn counted(approvals: &[Approval]) -> usize {
    approvals.iter().filter(|approval| approval.counted).count()
}
