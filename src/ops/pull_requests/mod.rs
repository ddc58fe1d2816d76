//! Reviewing plans in pull requests, on any forge. What is said there is brought into the session, which
//! stays the only record.

mod change_requests;
mod comments;
mod delegate;
mod description;
mod error;
mod propose;
mod pull;
mod remote;
mod work_report;

pub use propose::{Proposed, PullRequestAction, propose};
pub use pull::{PullOptions, PulledReview, pull_review};
