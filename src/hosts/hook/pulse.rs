//! One file per host under the git directory. That it exists says that this clone relies on the
//! guard; its time says when the guard last ran, and it is empty until then.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use super::Host;
use crate::git::Repo;

pub fn path(repo: &Repo, host: Host) -> PathBuf {
    repo.shared_dir().join("hooks").join(host.name())
}

/// Does nothing in a clone that has never used `git plan`, or whose git directory is read-only.
pub(super) fn record(repo: &Repo, host: Host) {
    let path = path(repo, host);
    let open = || {
        File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(&path)
    };
    let file = open().or_else(|_| {
        path.parent()
            .map_or(Ok(()), fs::create_dir)
            .and_then(|()| open())
    });
    let _ = file.and_then(|mut file| file.write_all(b"ran\n"));
}

/// When the guard last judged a call of `host`.
pub fn last(repo: &Repo, host: Host) -> Option<SystemTime> {
    fs::metadata(path(repo, host))
        .ok()
        .filter(|file| file.len() > 0)?
        .modified()
        .ok()
}
