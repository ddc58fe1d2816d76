//! Setting a team up, and changing who is on it. These write working files: nothing counts until it is merged.

mod edit;
mod found;
mod revoke;
mod roster;

use std::fs;
use std::path::Path;

pub use found::{Ci, Founded, Founding, UNSET_SOURCE};
pub use revoke::revoke_own_keys;
pub use roster::{Member, Roster, Standing};

use super::Workspace;
use crate::base::error::Result;
use crate::base::text::Problem;

impl Workspace {
    /// Writes `path`, from the worktree's root. A checkout may hold links, and none is followed.
    pub(crate) fn write_working_file(&self, path: &str, text: &str) -> Result<()> {
        let root = self.repo.root()?;
        let is_not_a_folder = |folder: &&Path| {
            fs::symlink_metadata(root.join(folder)).is_ok_and(|found| !found.is_dir())
        };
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
            None => self.repo.write_local(&root.join(path), text.as_bytes()),
        }
    }
}
