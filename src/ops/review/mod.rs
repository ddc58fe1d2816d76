//! Deciding on a plan, and waiting for the decision.

mod decide;
mod wait;

pub use decide::{
    Approving, Review, approve, approve_for, comment, prepare_review, reject, request_changes,
};
pub use wait::{Decision, Waited, wait_for_decision};
