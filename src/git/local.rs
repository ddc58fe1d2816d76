//! Files under the git directory that are never pushed, such as the writers' lock.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc;
use std::time::Duration;

use tempfile::NamedTempFile;

use super::{Repo, Sharing, StoreError};
use crate::base::error::{Result, Trying};

const LOCK_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// The write survives a power cut.
    Flushed,
    /// The write does not wait for the disk.
    Unflushed,
}

/// Keeps our other writers waiting, which spares them retries. It dies with its holder.
/// Git does not heed it, so refs still move by compare-and-swap.
#[must_use]
pub struct WritersLock {
    _file: Rc<File>,
}

/// Takes the writers' lock. Whoever holds it may take it again.
pub fn lock_writers(repo: &Repo) -> Result<WritersLock> {
    if let Some(file) = repo.writers_lock.borrow().upgrade() {
        return Ok(WritersLock { _file: file });
    }

    let folder = repo.shared_dir();
    let path = folder.join("writer");
    let opened = sharing_of(repo)?.open(&path);
    let mut file = opened.trying(|| format!("write to {}", folder.display()))?;
    if file.try_lock().is_err() {
        file = wait_for_lock(file, &path)?;
    }

    let file = Rc::new(file);
    repo.writers_lock.replace(Rc::downgrade(&file));
    Ok(WritersLock { _file: file })
}

/// The system has no time limit for a lock, so another thread does the waiting.
fn wait_for_lock(file: File, path: &Path) -> Result<File> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let locked = file.lock().map(|()| file);
        let _ = sender.send(locked);
    });

    match receiver.recv_timeout(LOCK_PATIENCE) {
        Ok(locked) => locked.trying(|| format!("lock {}", path.display())),
        Err(_) => Err(StoreError::Locked(path.to_owned()).into()),
    }
}

/// Writes a file whole and durably, or not at all. One in our folders is shared as the repository
/// is; any other follows the user's umask.
pub fn write_local_file(repo: &Repo, path: &Path, bytes: &[u8]) -> Result<()> {
    let is_ours = path.starts_with(repo.own_dir()) || path.starts_with(repo.shared_dir());
    let sharing = if is_ours {
        sharing_of(repo)?
    } else {
        Sharing::Umask
    };

    let file = sharing.temp_file(path.parent().unwrap_or(path));
    replace_file(file, path, bytes, Durability::Flushed)
}

/// Writes a file whole, for the repository's owners alone. It does not wait for the disk.
pub fn write_private_file(repo: &Repo, path: &Path, bytes: &[u8]) -> Result<()> {
    write_private(repo, path, bytes, Durability::Unflushed)
}

pub(super) fn write_private(
    repo: &Repo,
    path: &Path,
    bytes: &[u8],
    durability: Durability,
) -> Result<()> {
    let file = sharing_of(repo)?.private_temp_file(path.parent().unwrap_or(path));
    replace_file(file, path, bytes, durability)
}

/// Fills the temporary `file` and renames it to `path`.
fn replace_file(
    file: io::Result<NamedTempFile>,
    path: &Path,
    bytes: &[u8],
    durability: Durability,
) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut file = file?;
        file.write_all(bytes)?;
        if durability == Durability::Flushed {
            file.as_file().sync_data()?;
        }
        file.persist(path)?;
        Ok(())
    };
    write().trying(|| format!("write {}", path.display()))
}

/// How to make files in this repository's git directory.
pub fn sharing_of(repo: &Repo) -> Result<Sharing> {
    Sharing::configured(repo.config()?)
}
