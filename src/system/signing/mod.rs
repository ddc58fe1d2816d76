//! Approvers' keys and signatures. Git makes a signature; only the trusted keys judge it.

mod approver_key;
mod token;
mod verify;

pub use approver_key::{ApproverKey, KeyError};
pub use token::random_token;
pub use verify::{Signature, judge};
