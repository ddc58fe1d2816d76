//! The trusted branch, and who it says may approve.

mod approvers;
mod branch;
mod former_keys;
mod judge;
mod past;
mod today;

pub(super) use approvers::SharedPolicy;
pub use approvers::Trusted;
pub(super) use branch::TRUSTED_REF;
pub use former_keys::{own_keys, set_former_keys};
pub(super) use judge::judge_approval;
pub use today::{for_display, past_policies, trusted, trusted_at};
