//! Proof that a change is the plan that people approved.
//!
//! All that a change brings is untrusted: its files, its receipts and the sessions that they name. Only
//! the base is believed. Judging reads git objects and no cache, and is over before any command runs.

mod attach;
mod carried;
mod change;
mod drift;
mod error;
mod finding;
mod forks;
mod judge;
mod report;
mod run;
mod schedule;
mod sessions;
mod standing;

pub(super) use crate::model::receipt::Receipt;
pub use attach::{Attached, attach};
pub use drift::CI_FILES;
pub use error::VerifyError;
pub use finding::Finding;
pub use judge::{VerifyRequest, verify_change};
pub use report::{PlanReport, PlanRole, StepOutcome, StepReport, Subject, VerifyReport};
pub use run::{Observer, RunOptions};
pub use schedule::Shard;
