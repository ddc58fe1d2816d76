//! Records when the guard last ran, in one file for each host under the git directory.
//!
//! The file exists if this clone relies on the guard. It is empty until the guard has run.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Host;
use crate::git;
use crate::git::Repo;

pub fn path(repo: &Repo, host: &dyn Host) -> PathBuf {
    repo.shared_dir().join("hooks").join(host.name())
}

/// Does nothing in a clone that has never used `git plan`, or whose git directory is read-only.
pub fn record(repo: &Repo, host: &dyn Host) {
    if let Some(mut file) = open(repo, &path(repo, host)) {
        let _ = file.write_all(b"ran\n");
    }
}

/// Does not truncate, so that a reader never sees an empty file between two runs.
fn open(repo: &Repo, path: &Path) -> Option<File> {
    match File::options().write(true).open(path) {
        Ok(file) => Some(file),
        Err(_) if repo.shared_dir().exists() => git::sharing_of(repo).ok()?.open(path).ok(),
        Err(_) => None,
    }
}

/// When the guard last judged a call of `host`.
pub fn time(repo: &Repo, host: &dyn Host) -> Option<SystemTime> {
    let file = fs::metadata(path(repo, host)).ok()?;
    if file.len() == 0 {
        return None;
    }
    file.modified().ok()
}
