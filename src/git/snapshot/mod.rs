//! What the working files are at one moment.
//!
//! A snapshot is HEAD's tree plus the paths that differ from it. It records what files hash to and
//! never their content, so taking one adds nothing to git's objects.

mod folders;
mod hash;
mod scan;
mod stat_cache;
mod status;
mod store;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::folders::Folders;
use super::Repo;
use crate::base::error::{Advice, Class, Explain, Result, Trying};
use crate::base::text::Problem;
use crate::model::session::ObjectId;

const FILE: i32 = 0o100_644;
const EXECUTABLE: i32 = 0o100_755;
const LINK: i32 = 0o120_000;
const SUBMODULE: i32 = 0o160_000;
pub const FOLDER: i32 = 0o040_000;

/// What is at a path. A submodule with uncommitted changes has the id of its own snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeEntry {
    pub mode: i32,
    pub id: ObjectId,
}

/// Paths that may differ from the base tree. `None` is a path that is gone.
type Overlay = BTreeMap<Vec<u8>, Option<TreeEntry>>;

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error("the record of the working files as they were at `enter` ({}) is gone, so what changed since cannot be told", .0.short())]
    Lost(ObjectId),
    #[error("`git {command}` printed a line that cannot be read: {line:?}")]
    Unreadable { command: &'static str, line: String },
}

impl Explain for SnapshotError {
    fn advice(&self) -> Advice {
        match self {
            Self::Lost(_) => Class::Unknown.advise(
                "snapshot_lost",
                "have a person look at `git status` and run `git plan cancel`; then enter and submit again",
            ),
            Self::Unreadable { .. } => {
                Class::Unknown.advise("program_failed", "check that `git` on PATH is git itself")
            }
        }
    }
}

pub struct Snapshot {
    id: ObjectId,
    /// `None` before the first commit.
    base: Option<ObjectId>,
    overlay: Overlay,
    /// The folders that the overlay changes, which git does not have.
    folders: Folders,
}

impl Snapshot {
    /// The working files as they are now, other than those that git ignores.
    pub fn take(repo: &Repo) -> Result<Self> {
        scan::working_files(repo)
    }

    pub fn of_commit(repo: &Repo, commit: ObjectId) -> Result<Self> {
        Ok(Self::of_tree(repo.commit(commit)?.tree))
    }

    pub fn of_tree(tree: ObjectId) -> Self {
        Self {
            id: tree,
            base: Some(tree),
            overlay: Overlay::new(),
            folders: Folders::default(),
        }
    }

    /// HEAD's files as they were when this was taken. `None` before the first commit.
    pub fn committed(&self) -> Option<Self> {
        self.base.map(Self::of_tree)
    }

    fn new(repo: &Repo, base: Option<ObjectId>, overlay: Overlay) -> Result<Self> {
        let mut folders = Folders::default();
        let id = folders.apply(repo, base, &overlay)?;
        Ok(Self {
            id,
            base,
            overlay,
            folders,
        })
    }

    /// The id of the tree that `git add -A` would make, unless a submodule has uncommitted changes.
    pub fn id(&self) -> ObjectId {
        self.id
    }

    /// The paths that differ in `other`, sorted. A rename is both of its names.
    pub fn changed_paths(&self, repo: &Repo, other: &Self) -> Result<Vec<String>> {
        folders::changed_paths(repo, self, other)
    }

    /// The file, link, submodule or folder at `path`.
    pub fn entry(&self, repo: &Repo, path: &str) -> Result<Option<TreeEntry>> {
        self.folders.entry(repo, self.id, path)
    }

    /// The bytes at `path`, or what keeps it from being a plain file of at most `limit` bytes.
    /// Content that git does not have can be read only while the working file still holds it.
    pub fn file(
        &self,
        repo: &Repo,
        path: &str,
        limit: usize,
    ) -> Result<Option<Result<Vec<u8>, Problem>>> {
        let Some(entry) = self.entry(repo, path)? else {
            return Ok(None);
        };

        let is_only_on_disk = [FILE, EXECUTABLE].contains(&entry.mode)
            && self.overlay.contains_key(path.as_bytes())
            && !repo.has_object(entry.id)?;
        let bytes = if is_only_on_disk {
            working_file(repo, path, entry.id, limit)?
        } else {
            repo.plain_file(entry.id, entry.mode, limit)?
        };
        Ok(Some(bytes.map_err(|problem| problem.within(path))))
    }
}

/// The content `id`, read from the working file at `path`.
fn working_file(
    repo: &Repo,
    path: &str,
    id: ObjectId,
    limit: usize,
) -> Result<Result<Vec<u8>, Problem>> {
    let changed = || Problem::new("it has changed, or a filter converts it", "`git add` it");
    let file = repo.root()?.join(path);
    if !file.is_file() {
        return Ok(Err(changed()));
    }

    let mut bytes = Vec::new();
    File::open(file)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .trying(|| format!("read {path}"))?;
    if bytes.len() > limit {
        return Ok(Err(super::objects::too_large(limit)));
    }
    if hash::object(repo, "blob", &bytes) == id {
        return Ok(Ok(bytes));
    }

    let with_unix_line_ends: Vec<u8> = (0..bytes.len())
        .filter(|&at| !bytes[at..].starts_with(b"\r\n"))
        .map(|at| bytes[at])
        .collect();
    if hash::object(repo, "blob", &with_unix_line_ends) == id {
        return Ok(Ok(with_unix_line_ends));
    }
    Ok(Err(changed()))
}

/// Where a path that git printed is on disk.
fn on_disk(root: &Path, path: &[u8]) -> PathBuf {
    #[cfg(unix)]
    let path = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path);
    #[cfg(not(unix))]
    let path = String::from_utf8_lossy(path).into_owned();
    root.join(path)
}
