//! Approvers' keys and signatures. Git makes a signature; only the trusted keys judge it.

mod approver_key;
mod verify;

pub use approver_key::{ApproverKey, KeyError};
pub use verify::{Signature, judge};
