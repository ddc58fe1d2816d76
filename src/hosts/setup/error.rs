//! Why a host's files cannot be edited.

use std::path::PathBuf;

use crate::base::error::{Advice, Class, Explain};

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("cannot edit {}: {why}", .path.display())]
    Unreadable { path: PathBuf, why: String },
    #[error("{} leads out of the worktree, to {}", .path.display(), .target.display())]
    LeavesWorktree { path: PathBuf, target: PathBuf },
}

impl Explain for SetupError {
    fn advice(&self) -> Advice {
        match self {
            Self::Unreadable { .. } => Class::Input.advise(
                "bad_host_file",
                "mend that file and try again; nothing was changed",
            ),
            Self::LeavesWorktree { .. } => Class::Refused.advise(
                "link_leaves_worktree",
                "replace the link with a file and try again; nothing was changed",
            ),
        }
    }
}
