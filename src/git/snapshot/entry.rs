//! What is at a path, in a snapshot and on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::model::session::ObjectId;

pub const FILE: i32 = 0o100_644;
pub const EXECUTABLE: i32 = 0o100_755;
pub const LINK: i32 = 0o120_000;
pub const SUBMODULE: i32 = 0o160_000;
pub const FOLDER: i32 = 0o040_000;

/// What is at a path. A submodule with uncommitted changes has the id of its own snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeEntry {
    pub mode: i32,
    pub id: ObjectId,
}

/// Paths that may differ from the base tree. `None` is a path that is gone.
pub type Overlay = BTreeMap<Vec<u8>, Option<TreeEntry>>;

/// Where a path that git printed is on disk.
pub fn on_disk(root: &Path, path: &[u8]) -> PathBuf {
    #[cfg(unix)]
    let path = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path);
    #[cfg(not(unix))]
    let path = String::from_utf8_lossy(path).into_owned();
    root.join(path)
}
