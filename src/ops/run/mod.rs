//! Having agents carry out an approved plan, with nobody beside them.
//!
//! The `coordinator` claims steps and gives each to a `job`, which has a worktree to itself, so that
//! the user's files are never taken for an agent's. The job starts the agent, judges and checks what
//! it did, and lands a commit on the `branch`.
//!
//! A kill can come at any moment. While an agent works, a note in its worktree says whose work the
//! files are; at all other times the work is `kept` under a ref, until its step is recorded. The next
//! run reads both, and takes over the claims that carry its name.

mod agent;
mod branch;
mod context;
mod coordinator;
mod error;
mod events;
mod failure;
mod job;
mod judge;
mod kept;
mod options;
mod preview;
mod prompt;
mod python;
mod schedule;
mod stages;
mod summary;
mod variables;
mod worktree;

pub use agent::Agent;
pub use events::{RunEvent, RunObserver, Stage};
pub use judge::off_limits;
pub use options::{Publishing, RunOptions};
pub use preview::{Preview, preview};
pub use stages::run_plan;
pub use summary::{RunOutcome, RunSummary, Wait, Waiting};
