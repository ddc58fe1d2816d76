//! Deciding on a plan, commenting on it, and waiting for the decision.

mod comments;
mod decide;
mod wait;

pub use comments::{Commenting, comment};
pub use decide::{
    Approving, ForgeApproval, Review, approve, approve_for, prepare_review, reject, request_changes,
};
pub use wait::{Decision, Waited, wait_for_decision};
