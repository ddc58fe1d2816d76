//! Records when the guard last ran, in one file for each host under the git directory.
//!
//! The file exists if this clone relies on the guard. It is empty until the guard has run.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Host;
use crate::git::Repo;

pub fn path(repo: &Repo, host: &dyn Host) -> PathBuf {
    repo.shared_dir().join("hooks").join(host.name())
}

/// Does nothing in a clone that has never used `git plan`, or whose git directory is read-only.
pub fn record(repo: &Repo, host: &dyn Host) {
    let path = path(repo, host);
    if touch(&path).is_err()
        && let Some(dir) = path.parent()
        && fs::create_dir(dir).is_ok()
    {
        let _ = touch(&path);
    }
}

/// Does not truncate, so that a reader never sees an empty file between two runs.
fn touch(path: &Path) -> io::Result<()> {
    let mut file = File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)?;
    file.write_all(b"ran\n")
}

/// When the guard last judged a call of `host`.
pub fn time(repo: &Repo, host: &dyn Host) -> Option<SystemTime> {
    let file = fs::metadata(path(repo, host)).ok()?;
    if file.len() == 0 {
        return None;
    }
    file.modified().ok()
}
