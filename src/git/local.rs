//! Files under the git directory that are never pushed: the current session and the writers' lock.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc;
use std::time::Duration;

use super::{Repo, Sharing, StoreError, sharing};
use crate::base::error::{Result, Trying};
use crate::base::text::Problem;
use crate::model::session::SessionName;

const LOCK_PATIENCE: Duration = Duration::from_secs(60);

/// Keeps our other writers waiting, which spares them retries. It dies with its holder.
/// Git does not heed it, so refs still move by compare-and-swap.
#[must_use]
pub struct Lock {
    _file: Rc<File>,
}

/// Takes the writers' lock. Whoever holds it may take it again.
pub fn lock_writers(repo: &Repo) -> Result<Lock> {
    if let Some(file) = repo.held.borrow().upgrade() {
        return Ok(Lock { _file: file });
    }
    let path = repo.shared_dir().join("writer");
    let file = sharing::sharing_of(repo)?.open(&path);
    let mut file = file.trying(|| format!("write to {}", repo.shared_dir().display()))?;
    if file.try_lock().is_err() {
        let (locked, wait) = mpsc::channel();
        std::thread::spawn(move || locked.send(file.lock().map(|()| file)).ok());
        let waited = wait
            .recv_timeout(LOCK_PATIENCE)
            .map_err(|_| StoreError::Locked(path.clone()))?;
        file = waited.trying(|| format!("lock {}", path.display()))?;
    }
    let file = Rc::new(file);
    repo.held.replace(Rc::downgrade(&file));
    Ok(Lock { _file: file })
}

/// The name that this worktree last switched to. Its branch may have gone since.
pub fn current_session_name(repo: &Repo) -> Result<Option<SessionName>> {
    let path = repo.own_dir().join("current");
    let name = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.trying(|| format!("read {}", path.display()))?,
    };
    let unreadable = |_| {
        Problem::new(
            "it does not name a session",
            "`git plan switch NAME` or `git plan switch --none` writes it anew",
        )
    };
    Ok(Some(name.trim().parse().map_err(unreadable).map_err(
        |problem| problem.within(path.display().to_string()),
    )?))
}

pub fn set_current_session(repo: &Repo, session: Option<&SessionName>) -> Result<()> {
    let path = repo.own_dir().join("current");
    match session {
        Some(session) => write_local_file(repo, &path, format!("{session}\n").as_bytes()),
        None => match fs::remove_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.trying(|| format!("remove {}", path.display())),
        },
    }
}

/// Writes a file whole and durably, or not at all. One in our folders is shared as the repository
/// is; any other follows the user's umask.
pub fn write_local_file(repo: &Repo, path: &Path, bytes: &[u8]) -> Result<()> {
    let is_ours = path.starts_with(repo.own_dir()) || path.starts_with(repo.shared_dir());
    let sharing = if is_ours {
        sharing::sharing_of(repo)?
    } else {
        Sharing::Umask
    };

    let write = || {
        let mut file = sharing.temp_file(path.parent().unwrap_or(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_data()?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().trying(|| format!("write {}", path.display()))
}

/// Writes a file whole, for the repository's owners alone. It does not wait for the disk.
pub fn write_private_file(repo: &Repo, path: &Path, bytes: &[u8]) -> Result<()> {
    let sharing = sharing::sharing_of(repo)?;
    let write = || -> std::io::Result<()> {
        let mut file = sharing.private_temp_file(path.parent().unwrap_or(path))?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    write().trying(|| format!("write {}", path.display()))
}
