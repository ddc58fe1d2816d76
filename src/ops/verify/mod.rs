//! Proof that a change is the plan that people approved.
//!
//! All that a change brings is untrusted: its files, its receipts and the sessions that they name.
//! Only the base is believed. Judging reads git objects and no cache, and ends before any command runs.
//!
//! `judge` takes a change through these stages, and none imports a later one:
//!
//! 1. `change`: the base, and the paths that differ from it.
//! 2. `standing` and `sessions`: what a session says of a plan, and which copy of it to ask.
//! 3. `forks`: whether another line of that session took the approval back.
//! 4. `delivery` and `carried`: which steps the change delivers, and whether it may.
//! 5. `drift`: whether the changed paths are the planned ones.
//! 6. `report`, then `schedule` and `run`: the verdict, and the commands that complete it.
//! 7. `swap` and `baseline`: the same commands without the work.
//! 8. `proof`: weakened tests, and whether all of it adds up to a proof.

mod attach;
mod baseline;
mod carried;
mod change;
mod delivery;
mod drift;
mod error;
mod finding;
mod forks;
mod judge;
mod proof;
mod report;
mod run;
mod schedule;
mod sessions;
mod standing;
mod swap;

pub use attach::{Attached, attach};
pub use carried::PlanRole;
pub use drift::{CI_FILES, GITLAB_JOB};
pub use finding::Finding;
pub use judge::{VerifyRequest, verify_change};
pub use report::{CheckReport, PlanReport, StepOutcome, StepReport, Subject, VerifyReport};
pub use run::{Observer, RunOptions};
pub use schedule::Shard;
pub use swap::{Restored, restore};
