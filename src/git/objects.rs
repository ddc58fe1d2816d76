//! Reading objects, and writing trees and files, without an index or a worktree.

use git2::{ErrorClass, ErrorCode, FileMode, ObjectFormat, ObjectType, Oid, Tree};

use super::{Repo, StoreError};
use crate::base::error::Result;
use crate::base::text::Problem;
use crate::model::session::{Commit, ObjectId};
use crate::system::signing::Signature;

pub fn id(oid: Oid) -> ObjectId {
    ObjectId::from_bytes(oid.as_bytes())
}

pub fn oid(id: ObjectId) -> Result<Oid> {
    Ok(Oid::from_bytes(id.as_bytes())?)
}

pub(super) fn too_large(limit: usize) -> Problem {
    Problem::new(
        format!("it is over the limit of {limit} bytes"),
        "replace it",
    )
}

/// Reads or writes an object. `git gc` may move it to a new pack, or remove its folder as empty, just
/// after the library has looked; the library looks anew each time.
pub(super) fn despite_gc<T>(
    mut attempt: impl FnMut() -> Result<T, git2::Error>,
) -> Result<T, git2::Error> {
    (0..5).fold(attempt(), |outcome, _| outcome.or_else(|_| attempt()))
}

impl Repo {
    /// Runs `read` on `object`, which a partial clone may first have to fetch.
    pub fn with_object<T>(
        &self,
        object: ObjectId,
        read: impl Fn(Oid) -> Result<T, git2::Error>,
    ) -> Result<T> {
        let oid = oid(object)?;
        match despite_gc(|| read(oid)) {
            Err(error) if error.code() == ErrorCode::NotFound => {
                if !(self.config()?.is_partial_clone() && self.git().fetch_object(object)) {
                    return Err(StoreError::Missing(object).into());
                }
                Ok(read(oid)?)
            }
            read => Ok(read?),
        }
    }

    pub fn commit(&self, commit: ObjectId) -> Result<Commit> {
        let odb = self.raw().odb()?;
        let object = self.with_object(commit, |oid| odb.read(oid))?;
        let parsed =
            Commit::parse(commit, object.data()).filter(|_| object.kind() == ObjectType::Commit);
        Ok(parsed.ok_or_else(|| StoreError::UnknownRevision(commit.to_string()))?)
    }

    /// `tip` and its first parents, newest first.
    pub fn first_parents(&self, tip: Option<ObjectId>) -> impl Iterator<Item = Result<Commit>> {
        let mut next = tip;
        std::iter::from_fn(move || {
            Some(
                self.commit(next.take()?)
                    .inspect(|commit| next = commit.parent()),
            )
        })
    }

    /// The commit that `revision` names, in git's own notation.
    pub fn resolve(&self, revision: &str) -> Result<ObjectId, StoreError> {
        let commit = self
            .raw()
            .revparse_single(revision)
            .and_then(|object| object.peel(ObjectType::Commit));
        commit
            .map(|commit| id(commit.id()))
            .map_err(|_| StoreError::UnknownRevision(revision.to_owned()))
    }

    pub fn signature(&self, commit: ObjectId) -> Result<Option<Signature>> {
        let header = if self.raw().object_format() == ObjectFormat::Sha256 {
            "gpgsig-sha256"
        } else {
            "gpgsig"
        };
        self.with_object(commit, |oid| {
            match self.raw().extract_signature(&oid, Some(header)) {
                Ok((armored, payload)) => Ok(Some(Signature {
                    armored: armored.to_vec(),
                    payload: payload.to_vec(),
                })),
                Err(error)
                    if (error.code(), error.class())
                        == (ErrorCode::NotFound, ErrorClass::Object) =>
                {
                    Ok(None)
                }
                Err(error) => Err(error),
            }
        })
    }

    pub(super) fn tree(&self, tree: ObjectId) -> Result<Tree<'_>> {
        self.with_object(tree, |oid| self.raw().find_tree(oid))
    }

    /// The object and mode at `path` in `tree`.
    pub fn entry(&self, tree: ObjectId, path: &str) -> Result<Option<(ObjectId, i32)>> {
        let mut found = (tree, i32::from(FileMode::Tree));
        for name in path.split('/') {
            let folder = (found.1 == i32::from(FileMode::Tree))
                .then(|| self.tree(found.0))
                .transpose()?;
            match folder.as_ref().and_then(|folder| folder.get_name(name)) {
                Some(entry) => found = (id(entry.id()), entry.filemode()),
                None => return Ok(None),
            }
        }
        Ok(Some(found))
    }

    /// The bytes at `path` in `tree`, or what keeps it from being a plain file of at most `limit` bytes.
    pub fn file(
        &self,
        tree: ObjectId,
        path: &str,
        limit: usize,
    ) -> Result<Option<Result<Vec<u8>, Problem>>> {
        let Some((blob, mode)) = self.entry(tree, path)? else {
            return Ok(None);
        };
        let bytes = self.plain_file(blob, mode, limit)?;
        Ok(Some(bytes.map_err(|problem| problem.within(path))))
    }

    /// The bytes of a tree's entry, or what keeps it from being a plain file of at most `limit` bytes.
    pub(super) fn plain_file(
        &self,
        blob: ObjectId,
        mode: i32,
        limit: usize,
    ) -> Result<Result<Vec<u8>, Problem>> {
        let plain_modes = [FileMode::Blob, FileMode::BlobExecutable].map(i32::from);
        if !plain_modes.contains(&mode) {
            return Ok(Err(Problem::new("it is not a plain file", "replace it")));
        }

        let odb = self.raw().odb()?;
        if self.with_object(blob, |oid| odb.read_header(oid))?.0 > limit {
            return Ok(Err(too_large(limit)));
        }
        let object = self.with_object(blob, |oid| odb.read(oid))?;
        Ok(Ok(object.data().to_vec()))
    }

    /// Whether `object` is here. A partial clone does not fetch it.
    pub(super) fn has_object(&self, object: ObjectId) -> Result<bool> {
        Ok(self.raw().odb()?.exists(oid(object)?))
    }

    pub fn empty_tree(&self) -> Result<ObjectId> {
        self.write_object(|| self.raw().treebuilder(None)?.write())
    }

    /// `tree`, or an empty one, with `bytes` at `path`.
    pub fn tree_with(&self, tree: Option<ObjectId>, path: &str, bytes: &[u8]) -> Result<ObjectId> {
        let base = tree.map(|tree| self.tree(tree)).transpose()?;
        let (name, object, mode) = match path.split_once('/') {
            None => (
                path,
                oid(self.write_object(|| self.raw().blob(bytes))?)?,
                FileMode::Blob,
            ),
            Some((folder, rest)) => {
                let inner = base.as_ref().and_then(|base| base.get_name(folder));
                if inner
                    .as_ref()
                    .is_some_and(|entry| entry.kind() != Some(ObjectType::Tree))
                {
                    return Err(StoreError::PlansIsAFile.into());
                }
                (
                    folder,
                    oid(self.tree_with(inner.map(|entry| id(entry.id())), rest, bytes)?)?,
                    FileMode::Tree,
                )
            }
        };
        let mut builder = self.raw().treebuilder(base.as_ref())?;
        despite_gc(|| builder.insert(name, object, mode.into()).map(drop))?;
        self.write_object(|| builder.write())
    }
}
