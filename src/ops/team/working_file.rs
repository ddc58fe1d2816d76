//! Writes a file that is meant to be committed.

use std::fs;
use std::path::Path;

use crate::base::error::Result;
use crate::base::text::Problem;
use crate::git::{self, Repo};
use crate::ops::work;

/// Writes `path`, from the worktree's root. A checkout may hold links, and none is followed.
pub fn write_working_file(repo: &Repo, path: &str, text: &str) -> Result<()> {
    let root = repo.root()?;
    let folders = Path::new(path).ancestors().skip(1);
    for folder in folders.filter(|folder| *folder != "") {
        if fs::symlink_metadata(root.join(folder)).is_ok_and(|found| !found.is_dir()) {
            let folder = folder.display();
            let message = format!("cannot write {path}: {folder} is a link or a file");
            return Err(Problem::new(message, "make it a folder").into());
        }
    }

    let file = root.join(path);
    git::write_local_file(repo, &file, text.as_bytes())?;
    work::note_own_file(repo, &file)
}
