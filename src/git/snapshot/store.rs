//! Snapshots that events name, kept under the git directory. They are never pushed.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::{Overlay, Snapshot};
use crate::base::error::{Result, Trying};
use crate::git::{Repo, StoreError, sharing};
use crate::model::session::ObjectId;

const HEADER: &[u8] = b"git-plan snapshot 1\n";

impl Snapshot {
    /// Lets [`Snapshot::load`] find it by its id.
    pub fn keep(&self, repo: &Repo) -> Result<()> {
        let bytes = postcard::to_extend(&(self.base, &self.overlay), HEADER.to_vec())
            .map_err(io::Error::other)
            .trying(|| "record the working files")?;
        write_private(repo, &path(repo, self.id), &bytes, true)
    }

    /// The snapshot that was kept as `id`, or else git's tree of that id. `None` if it was taken in
    /// another clone, is damaged, or stood on a commit that has been dropped and pruned.
    pub fn load(repo: &Repo, id: ObjectId) -> Result<Option<Self>> {
        if let Some(kept) = kept(repo, id)? {
            return Ok(Some(kept));
        }
        Ok(repo.has_object(id)?.then(|| Self::of_tree(id)))
    }
}

fn kept(repo: &Repo, id: ObjectId) -> Result<Option<Snapshot>> {
    let path = path(repo, id);
    let bytes = match fs::read(&path) {
        Err(error)
            if [ErrorKind::NotFound, ErrorKind::PermissionDenied].contains(&error.kind()) =>
        {
            return Ok(None);
        }
        read => read.trying(|| format!("read {}", path.display()))?,
    };

    let content = bytes.strip_prefix(HEADER);
    let Some(Ok((base, overlay))) = content.map(postcard::from_bytes::<(_, Overlay)>) else {
        return Ok(None);
    };
    match Snapshot::new(repo, base, overlay) {
        Ok(snapshot) => Ok((snapshot.id == id).then_some(snapshot)),
        Err(error) if matches!(error.as_a(), Some(StoreError::Missing(_))) => Ok(None),
        Err(error) => Err(error),
    }
}

fn path(repo: &Repo, id: ObjectId) -> PathBuf {
    repo.shared_dir().join("snapshots").join(id.to_string())
}

/// Writes a file whole, for the repository's owners alone: a short secret can be guessed from its hash.
pub fn write_private(repo: &Repo, path: &Path, bytes: &[u8], durably: bool) -> Result<()> {
    let sharing = sharing::sharing_of(repo)?;
    let write = || -> io::Result<()> {
        let mut file = sharing.private_temp_file(path.parent().unwrap_or(path))?;
        file.write_all(bytes)?;
        if durably {
            file.as_file().sync_data()?;
        }
        file.persist(path)?;
        Ok(())
    };
    write().trying(|| format!("write {}", path.display()))
}
