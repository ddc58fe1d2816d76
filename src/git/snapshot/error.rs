//! What can go wrong with a snapshot.

use crate::base::error::{Advice, Class, Explain};
use crate::model::session::ObjectId;

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error("the record of the working files as they were at `enter` ({}) is gone, so what changed since cannot be told", .0.short())]
    Lost(ObjectId),
    #[error("`git {command}` printed a line that cannot be read: {line:?}")]
    Unreadable { command: &'static str, line: String },
}

impl Explain for SnapshotError {
    fn advice(&self) -> Advice {
        match self {
            Self::Lost(_) => Class::Unknown.advise(
                "snapshot_lost",
                "have a person look at `git status` and run `git plan cancel`; \
                 then enter and submit again",
            ),
            Self::Unreadable { .. } => {
                Class::Unknown.advise("program_failed", "check that `git` on PATH is git itself")
            }
        }
    }
}
