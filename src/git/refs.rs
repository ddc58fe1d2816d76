//! Moving refs, only ever by compare-and-swap, in a way that a kill cannot jam.
//!
//! Git locks a ref by creating `<ref>.lock`, and nothing in that file says whose it is. So our lock is
//! a hard link to a file of ours: if it is still there when the next of our writers has its turn, its
//! owner is dead, and no live git's lock can be mistaken for it. Where that does not apply (reftable,
//! creating and deleting refs, no hard links) `git update-ref` does the work and outlives a kill.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::deleted::last_tip_ref;
use super::{Repo, StoreError, local, reflog, sharing};
use crate::base::error::{Result, Trying};
use crate::base::text::Digest;
use crate::model::session::ObjectId;

/// How long another git may hold a ref's lock before we give up.
const PATIENCE: Duration = Duration::from_secs(2);

/// `None` is a ref that does not exist.
#[derive(Clone, Debug)]
pub struct RefUpdate {
    pub name: String,
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
}

#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Swap {
    Done,
    /// A ref was not at its `old`, and none moved.
    Lost,
}

/// Moves all of the refs, or none. It does not look for worktrees that have one checked out.
/// A session's last tip moves with its branch.
pub fn swap_refs(repo: &Repo, updates: &[RefUpdate]) -> Result<Swap> {
    let _lock = local::lock_writers(repo)?;
    heal_locks(repo);

    if let [
        RefUpdate {
            name,
            old: Some(old),
            new: Some(new),
        },
    ] = updates
        && let Some(swap) = swap_by_link(repo, name, *old, *new)?
    {
        if let (Swap::Done, Some(last)) = (swap, last_tip_ref(name))
            && !matches!(swap_by_link(repo, &last, *old, *new), Ok(Some(Swap::Done)))
        {
            // The branch has moved, so the caller must not hear of a failure.
            let _ = overwrite_ref(repo, &last, *new);
        }
        return Ok(swap);
    }
    swap_by_git(repo, updates)
}

/// Sets a ref whose old value does not matter.
pub(super) fn overwrite_ref(repo: &Repo, name: &str, new: ObjectId) -> Result<()> {
    let reflog = reflog::read_reflog(repo, Some(new))?;
    Ok(repo
        .git()
        .update_refs(&format!("update {name} {new}\n"), &reflog)?)
}

/// `None` if the move has to be left to git.
fn swap_by_link(repo: &Repo, name: &str, old: ObjectId, new: ObjectId) -> Result<Option<Swap>> {
    let storage = repo.config()?.get("extensions.refStorage");
    if storage.is_some_and(|storage| storage != "files") || is_head(repo, name) {
        return Ok(None);
    }
    let Some(identity) = reflog::reflog_identity(repo)? else {
        return Ok(None);
    };
    let reflog = reflog::read_reflog(repo, Some(new))?;

    let Some(lock) = lock_ref(repo, name, new)? else {
        return Ok(None);
    };
    if repo.tip(name)? != Some(old) {
        return Ok(Some(Swap::Lost));
    }
    let line = format!("{old} {new} {identity}\t{}\n", reflog.message);
    reflog::append_to_reflog(repo, name, &line, reflog.creates)?;
    lock.commit().trying(|| format!("move {name}"))?;
    Ok(Some(Swap::Done))
}

/// Whether `name` is checked out here, so that a move belongs in the reflog of `HEAD` too.
fn is_head(repo: &Repo, name: &str) -> bool {
    repo.raw()
        .find_reference("HEAD")
        .is_ok_and(|head| head.symbolic_target_bytes() == Some(name.as_bytes()))
}

fn swap_by_git(repo: &Repo, updates: &[RefUpdate]) -> Result<Swap> {
    let mut lines = String::new();
    for RefUpdate { name, old, new } in updates {
        let _ = match (old, new) {
            (Some(old), Some(new)) => writeln!(lines, "update {name} {new} {old}"),
            (None, Some(new)) => writeln!(lines, "create {name} {new}"),
            (Some(old), None) => writeln!(lines, "delete {name} {old}"),
            (None, None) => continue,
        };
        let _ = match (last_tip_ref(name), new) {
            (Some(last), Some(new)) => writeln!(lines, "update {last} {new}"),
            (Some(last), None) => writeln!(lines, "delete {last}"),
            (None, _) => Ok(()),
        };
    }
    let reflog = match updates {
        [only] => reflog::read_reflog(repo, only.new)?,
        _ => reflog::read_reflog(repo, None)?,
    };

    let Err(error) = repo.git().update_refs(&lines, &reflog) else {
        return Ok(Swap::Done);
    };
    for update in updates {
        if repo.tip(&update.name)? != update.old {
            return Ok(Swap::Lost);
        }
    }
    Err(error.into())
}

/// `None` if the lock cannot be a hard link here.
fn lock_ref(repo: &Repo, name: &str, new: ObjectId) -> Result<Option<RefLock>> {
    let target = repo.common_dir().join(name);
    let folder = repo.shared_dir().join("moving");
    let mut lock = RefLock {
        ours: folder.join(Digest::of(name).hex()),
        lock: None,
        target,
    };
    let sharing = sharing::sharing_of(repo)?;
    let stage = || {
        sharing.create_folder(&folder)?;
        // A link's text holds the ref's name for `heal_locks`, and costs no write to disk.
        name_link(name, &lock.ours.with_extension("name"))?;
        let mut file = File::create_new(&lock.ours)?;
        sharing.apply(&lock.ours)?;
        file.write_all(format!("{new}\n").as_bytes())?;
        file.sync_data()
    };
    if stage().is_err() {
        return Ok(None);
    }
    let (path, started) = (lock.target.with_added_extension("lock"), Instant::now());
    loop {
        match fs::hard_link(&lock.ours, &path) {
            Ok(()) => break,
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Ok(None),
            Err(_) if started.elapsed() > PATIENCE => {
                return Err(StoreError::Locked(path).into());
            }
            Err(_) => std::thread::sleep(Duration::from_millis(2)),
        }
    }
    lock.lock = Some(path);
    Ok(Some(lock))
}

/// Removes what a killed writer of ours left. The caller holds the writers' lock.
fn heal_locks(repo: &Repo) {
    let Ok(entries) = fs::read_dir(repo.shared_dir().join("moving")) else {
        return;
    };
    let paths = entries.flatten().map(|entry| entry.path());
    for (link, name) in paths.filter_map(|path| fs::read_link(&path).ok().map(|name| (path, name)))
    {
        let (ours, target) = (link.with_extension(""), repo.common_dir().join(name));
        let lock = Some(target.with_added_extension("lock")).filter(|lock| same_file(lock, &ours));
        drop(RefLock { ours, lock, target });
    }
}

struct RefLock {
    ours: PathBuf,
    /// Set while `<ref>.lock` is our file.
    lock: Option<PathBuf>,
    target: PathBuf,
}

impl RefLock {
    fn commit(mut self) -> io::Result<()> {
        self.lock
            .iter()
            .try_for_each(|lock| fs::rename(lock, &self.target))?;
        self.lock = None;
        match self.target.parent().map(File::open) {
            Some(Ok(folder)) => folder.sync_all(),
            // `git pack-refs` has already taken the ref and its folder.
            _ => Ok(()),
        }
    }
}

impl Drop for RefLock {
    fn drop(&mut self) {
        for path in self
            .lock
            .iter()
            .chain([&self.ours, &self.ours.with_extension("name")])
        {
            let _ = fs::remove_file(path);
        }
    }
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
