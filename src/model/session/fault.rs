//! What makes a history invalid.

use super::ObjectId;
use crate::base::text::{Digest, Problem};
use crate::model::plan::{PlanId, StepId};

/// The newest storage format that this version reads.
pub const NEWEST_FORMAT: u32 = 2;

/// Why a commit cannot follow the ones before it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("it is in storage format {0}, and this version reads up to format {NEWEST_FORMAT}")]
    Format(u32),
    #[error("`{0}` is not an event that this version knows")]
    UnknownEvent(String),
    #[error("{0}")]
    Malformed(String),
    #[error("`{event}` cannot happen {when}")]
    Order {
        event: &'static str,
        when: &'static str,
    },
    #[error("it names the plan {named}, but the live plan is {live}")]
    OtherPlan { named: PlanId, live: PlanId },
    #[error("it names the digest {}, which is not that of the plan", .0.short())]
    OtherDigest(Digest),
    #[error("the plan id {0} was used before in this session")]
    IdUsedTwice(PlanId),
    #[error("it names step {0}, which that revision does not have")]
    UnknownStep(StepId),
    #[error("its plan is not valid: {0}")]
    InvalidPlan(Box<Problem>),
    #[error("it is a merge that hides this session's event {} behind its second parent", .0.short())]
    HiddenEvents(ObjectId),
    #[error("no `start` event comes before it")]
    NoStart,
}
