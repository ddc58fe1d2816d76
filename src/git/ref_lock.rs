//! A lock on a ref that can be cleaned up after a kill.
//!
//! Git locks a ref by creating `<ref>.lock`, and nothing in that file says whose it is. So our lock is
//! a hard link to a file of ours. If it is still there when the next of our writers has its turn, its
//! owner is dead, and no live git's lock can be mistaken for it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::local::Durability;
use super::{Repo, Sharing, StoreError, sharing_of};
use crate::base::error::Result;
use crate::base::text::Digest;
use crate::model::session::ObjectId;

/// How long another git may hold a ref's lock before we give up.
const PATIENCE: Duration = Duration::from_secs(2);
const RETRY_AFTER: Duration = Duration::from_millis(2);

/// Dropping it leaves the ref where it was.
pub struct RefLock {
    /// Our file, which holds the ref's new value.
    staged: PathBuf,
    /// The ref's own file.
    target: PathBuf,
    /// Whether `<ref>.lock` is our file.
    is_held: bool,
    durability: Durability,
}

impl RefLock {
    /// Locks the ref `name` to move it to `new`. `None` if the lock cannot be a hard link here.
    pub fn take(
        repo: &Repo,
        name: &str,
        new: ObjectId,
        durability: Durability,
    ) -> Result<Option<Self>> {
        let folder = staging_folder(repo);
        let mut lock = Self {
            staged: folder.join(Digest::of(name).hex()),
            target: repo.common_dir().join(name),
            is_held: false,
            durability,
        };

        let sharing = sharing_of(repo)?;
        if sharing.create_folder(&folder).is_err() || lock.stage(sharing, name, new).is_err() {
            return Ok(None);
        }

        let path = lock_path(&lock.target);
        let started = Instant::now();
        while let Err(error) = fs::hard_link(&lock.staged, &path) {
            if error.kind() != ErrorKind::AlreadyExists {
                return Ok(None);
            }
            if started.elapsed() > PATIENCE {
                return Err(StoreError::Locked(path).into());
            }
            std::thread::sleep(RETRY_AFTER);
        }

        lock.is_held = true;
        Ok(Some(lock))
    }

    fn stage(&self, sharing: Sharing, name: &str, new: ObjectId) -> io::Result<()> {
        // A link's text holds the ref's name for `remove_stale_locks`, and costs no write to disk.
        name_link(name, &self.staged.with_extension("name"))?;

        let mut file = File::create_new(&self.staged)?;
        sharing.apply(&self.staged)?;
        file.write_all(format!("{new}\n").as_bytes())?;
        if self.durability == Durability::Flushed {
            file.sync_data()?;
        }
        Ok(())
    }

    /// Moves the ref.
    pub fn commit(mut self) -> io::Result<()> {
        fs::rename(lock_path(&self.target), &self.target)?;
        self.is_held = false;

        // The folder is gone if `git pack-refs` has already taken the ref.
        if self.durability == Durability::Flushed
            && let Some(folder) = self.target.parent()
            && let Ok(folder) = File::open(folder)
        {
            folder.sync_all()?;
        }
        Ok(())
    }
}

impl Drop for RefLock {
    fn drop(&mut self) {
        if self.is_held {
            let _ = fs::remove_file(lock_path(&self.target));
        }
        remove_staged(&self.staged);
    }
}

/// Removes what a killed writer of ours left. The caller holds the writers' lock.
pub fn remove_stale_locks(repo: &Repo) {
    let Ok(entries) = fs::read_dir(staging_folder(repo)) else {
        return;
    };

    for entry in entries.flatten() {
        let Ok(name) = fs::read_link(entry.path()) else {
            continue;
        };
        let staged = entry.path().with_extension("");
        let lock = lock_path(&repo.common_dir().join(name));

        if same_file(&lock, &staged) {
            let _ = fs::remove_file(lock);
        }
        remove_staged(&staged);
    }
}

fn remove_staged(staged: &Path) {
    let _ = fs::remove_file(staged);
    let _ = fs::remove_file(staged.with_extension("name"));
}

fn staging_folder(repo: &Repo) -> PathBuf {
    repo.shared_dir().join("moving")
}

fn lock_path(target: &Path) -> PathBuf {
    target.with_added_extension("lock")
}

#[cfg(unix)]
fn name_link(name: &str, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(name, link)
}

#[cfg(unix)]
fn same_file(one: &Path, other: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |path| fs::metadata(path).map(|file| (file.dev(), file.ino())).ok();
    identity(one).is_some_and(|one| Some(one) == identity(other))
}

#[cfg(not(unix))]
fn name_link(_: &str, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

#[cfg(not(unix))]
fn same_file(_: &Path, _: &Path) -> bool {
    false
}
