//! What files hashed to when they were last read, so that one that has not changed is not read again.
//! It may be deleted at any time.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::status::Unwatched;
use crate::base::text::Digest;
use crate::git::{Repo, write_private_file};
use crate::model::session::ObjectId;

/// What changes whenever a file does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    inode: u64,
    modified: SystemTime,
    changed: Duration,
}

impl Stamp {
    pub fn at(path: &Path) -> Option<Self> {
        Self::of(&fs::metadata(path).ok()?)
    }

    pub fn of(metadata: &Metadata) -> Option<Self> {
        let modified = metadata.modified().ok()?;

        #[cfg(unix)]
        let (inode, changed) = {
            use std::os::unix::fs::MetadataExt;
            let seconds = metadata.ctime().try_into().ok()?;
            let nanoseconds = metadata.ctime_nsec().try_into().ok()?;
            (metadata.ino(), Duration::new(seconds, nanoseconds))
        };
        #[cfg(not(unix))]
        let (inode, changed) = (0, modified.duration_since(UNIX_EPOCH).ok()?);

        Some(Self {
            size: metadata.len(),
            inode,
            modified,
            changed,
        })
    }

    /// Whether any write from now on gives another stamp. One in the same tick of the clock does not.
    pub fn is_settled(&self) -> bool {
        let tick = if self.changed.subsec_nanos() == 0 {
            Duration::from_secs(2)
        } else {
            Duration::from_millis(20)
        };
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        now.is_ok_and(|now| self.changed + tick < now)
    }
}

/// All that a file's id depends on.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    pub stamp: Stamp,
    /// The settings and attribute files that say how git converts it.
    pub rules: Digest,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct StatCache {
    /// The stamp of the index, and its entries that `git status` passes over.
    pub unwatched: Option<(Stamp, Vec<Unwatched>)>,
    pub files: BTreeMap<Vec<u8>, (Inputs, ObjectId)>,
    /// Those of submodules and nested repositories.
    pub nested: BTreeMap<Vec<u8>, StatCache>,
}

impl StatCache {
    pub fn load(repo: &Repo) -> Self {
        let bytes = fs::read(path(repo)).unwrap_or_default();
        match bytes.split_first_chunk() {
            Some((sum, content)) if *sum == checksum(content) => {
                postcard::from_bytes(content).unwrap_or_default()
            }
            _ => Self::default(),
        }
    }

    /// A cache that cannot be written only costs time.
    pub fn save(&self, repo: &Repo) {
        if let Ok(content) = postcard::to_stdvec(self) {
            let bytes = [&checksum(&content), content.as_slice()].concat();
            let _ = write_private_file(repo, &path(repo), &bytes);
        }
    }
}

fn path(repo: &Repo) -> PathBuf {
    repo.own_dir().join("hashes")
}

/// Covers the build too, since another may lay the values out differently.
fn checksum(content: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(env!("GIT_PLAN_BUILD").as_bytes());
    hasher.update(content);
    hasher.finalize().to_le_bytes()
}
