//! Setting a team up, and changing who is on it. These write working files: nothing counts until it is merged.

mod edit;
mod found;
mod keys;
mod revoke;
mod roster;
mod signers;

use std::fs;
use std::path::Path;

pub use found::{Ci, TeamFiles, TeamSetup, UNSET_SOURCE, set_up_team};
pub use keys::{create_key, key_choices, use_key};
pub use revoke::revoke_own_keys;
pub use roster::{Member, Membership, Roster, add_approver, list_approvers, remove_approver};
pub use signers::{AllowedSigners, write_allowed_signers};

use super::Workspace;
use crate::base::error::Result;
use crate::base::text::Problem;
use crate::git;

/// Writes `path`, from the worktree's root. A checkout may hold links, and none is followed.
pub(crate) fn write_working_file(workspace: &Workspace, path: &str, text: &str) -> Result<()> {
    let root = workspace.repo.root()?;
    let is_not_a_folder =
        |folder: &&Path| fs::symlink_metadata(root.join(folder)).is_ok_and(|found| !found.is_dir());
    match Path::new(path)
        .ancestors()
        .skip(1)
        .filter(|folder| *folder != "")
        .find(is_not_a_folder)
    {
        Some(folder) => {
            let message = format!(
                "cannot write {path}: {} is a link or a file",
                folder.display()
            );
            Err(Problem::new(message, "make it a folder").into())
        }
        None => git::write_local_file(&workspace.repo, &root.join(path), text.as_bytes()),
    }
}
