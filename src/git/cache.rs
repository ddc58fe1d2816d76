//! Files that only save time. Each is keyed by what it was computed from and checksummed, so one that
//! is stale, torn, corrupt or missing is simply not used. A failure to write one is ignored.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Repo, Sharing, sharing_of};
use crate::base::text::Digest;

/// Cached values are laid out as their types are, so no other build may read them.
const BUILD: &str = env!("GIT_PLAN_BUILD");
/// A section's length and its checksum.
const HEADER: usize = 8;
/// The most memory that a length, which may be damaged, reserves in advance.
const MAX_RESERVED: u32 = 1 << 22;

/// A file of sections, so that a reader decodes only the one that it needs.
pub(super) struct Cache {
    path: PathBuf,
    key: Vec<u8>,
    sharing: Sharing,
}

impl Cache {
    /// The cache called `name`, for values that were computed from `inputs`.
    pub(super) fn new(repo: &Repo, name: &str, inputs: Digest) -> Self {
        let folder = repo.shared_dir().join("cache");
        Self {
            path: folder.join(&Digest::of(name).hex()[..32]),
            key: [BUILD.as_bytes(), inputs.as_bytes(), name.as_bytes()].concat(),
            sharing: sharing_of(repo).unwrap_or_default(),
        }
    }

    /// The section at `index`, if it is whole and was written under the same key.
    pub(super) fn read<T: DeserializeOwned>(&self, index: usize) -> Option<T> {
        let (checksum, content) = self.read_section(index).ok()?;
        if crc32fast::hash(&content) != checksum {
            return None;
        }

        let value = content.strip_prefix(self.key.as_slice())?;
        postcard::from_bytes(value).ok()
    }

    /// A section's checksum and content. A small one takes a single read.
    fn read_section(&self, index: usize) -> io::Result<(u32, Vec<u8>)> {
        let mut file = BufReader::new(File::open(&self.path)?);
        for _ in 0..index {
            let length = read_number(&mut file)?;
            let _checksum = read_number(&mut file)?;
            file.seek_relative(length.into())?;
        }

        let length = read_number(&mut file)?;
        let checksum = read_number(&mut file)?;
        let mut content = Vec::with_capacity(length.min(MAX_RESERVED) as usize);
        file.take(length.into()).read_to_end(&mut content)?;
        Ok((checksum, content))
    }

    /// `value` as a section to write. One that cannot be encoded is left empty.
    pub(super) fn section(&self, value: &impl Serialize) -> Vec<u8> {
        let start = [&[0; HEADER], &self.key[..]].concat();
        let Ok(mut bytes) = postcard::to_extend(value, start) else {
            return vec![0; HEADER];
        };

        let (header, content) = bytes.split_at_mut(HEADER);
        header[..4].copy_from_slice(&(content.len() as u32).to_le_bytes());
        header[4..].copy_from_slice(&crc32fast::hash(content).to_le_bytes());
        bytes
    }

    /// Writes in place: truncating or renaming would make some file systems flush to disk.
    pub(super) fn write(&self, sections: &[Vec<u8>]) {
        let bytes = sections.concat();
        if let Ok(mut file) = self.sharing.open(&self.path)
            && file.write_all(&bytes).is_ok()
        {
            let _ = file.set_len(bytes.len() as u64);
        }
    }
}

fn read_number(file: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    file.read_exact(&mut bytes)?;
    Ok(u32::from_le_bytes(bytes))
}
