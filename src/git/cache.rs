//! Files that only save time. Each is keyed by what it was computed from and checksummed, so one that
//! is stale, torn, corrupt or missing is simply not used; and failing to write one is no failure.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Repo, Sharing, sharing};
use crate::base::text::Digest;

/// Cached values are laid out as their types are, so no other build may read them.
const BUILD: &str = env!("GIT_PLAN_BUILD");
/// A section's length and its checksum.
const HEADER: usize = 8;

/// A file of sections, so that a reader decodes only the one that it needs.
pub(super) struct Cache {
    path: PathBuf,
    key: Vec<u8>,
    sharing: Sharing,
}

pub(super) fn open_cache(repo: &Repo, name: &str, inputs: Digest) -> Cache {
    let path = repo
        .shared_dir()
        .join("cache")
        .join(&Digest::of(name).hex()[..32]);
    Cache {
        path,
        key: [BUILD.as_bytes(), inputs.as_bytes(), name.as_bytes()].concat(),
        sharing: sharing::sharing_of(repo).unwrap_or_default(),
    }
}

impl Cache {
    /// The section at `index`, if it is whole and was written under the same key.
    pub(super) fn read<T: DeserializeOwned>(&self, index: usize) -> Option<T> {
        let mut file = File::open(&self.path).ok()?;
        let (mut length, mut checksum) = ([0; 4], [0; 4]);
        for _ in 0..=index {
            file.seek(SeekFrom::Current(u32::from_le_bytes(length).into()))
                .ok()?;
            file.read_exact(&mut length)
                .and_then(|()| file.read_exact(&mut checksum))
                .ok()?;
        }
        let length = u32::from_le_bytes(length);
        let mut bytes = Vec::with_capacity(length.min(1 << 22) as usize);
        file.take(length.into()).read_to_end(&mut bytes).ok()?;
        let (key, value) = bytes.split_at_checked(self.key.len())?;
        (key == self.key && crc32fast::hash(&bytes).to_le_bytes() == checksum)
            .then(|| postcard::from_bytes(value).ok())?
    }

    pub(super) fn section(&self, value: &impl Serialize) -> Vec<u8> {
        let mut bytes = postcard::to_extend(value, [&[0; HEADER], &self.key[..]].concat())
            .unwrap_or_else(|_| vec![0; HEADER]);
        let (header, content) = bytes.split_at_mut(HEADER);
        header.copy_from_slice(
            &[
                (content.len() as u32).to_le_bytes(),
                crc32fast::hash(content).to_le_bytes(),
            ]
            .concat(),
        );
        bytes
    }

    /// Writes in place: truncating or renaming would make some file systems flush to disk.
    pub(super) fn write(&self, sections: &[Vec<u8>]) {
        let file = self.sharing.open(&self.path);
        let bytes = sections.concat();
        let _ = file.and_then(|mut file| {
            file.write_all(&bytes)
                .and_then(|()| file.set_len(bytes.len() as u64))
        });
    }
}
