//! An open repository, seen from one worktree.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Weak;
use std::sync::Once;

use git2::{
    ErrorClass, ErrorCode, FileMode, ObjectFormat, ObjectType, Oid, Repository,
    RepositoryOpenFlags, Tree,
};

use super::objects::{despite_gc, id, oid, too_large};
use super::ownership::{open_if_safe, open_trusted};
use super::{Config, StoreError, Trusted, sharing};
use crate::base::error::Result;
use crate::base::text::Problem;
use crate::git::program::Git;
use crate::model::session::{Commit, ObjectId};
use crate::system::signing::Signature;

/// Settings and the policy are read once, so a long-running surface calls [`Repo::refresh`] for each request.
pub struct Repo {
    raw: Repository,
    config: OnceCell<Config>,
    pub(super) trusted: OnceCell<Trusted>,
    pub(super) held: RefCell<Weak<std::fs::File>>,
    pub(super) due_for_maintenance: Cell<bool>,
}

impl Repo {
    /// The repository that git itself would use here.
    pub fn from_env() -> Result<Self> {
        configure_library();
        // Git does not ask who owns a repository that it was pointed at.
        if std::env::var_os("GIT_DIR").is_some() {
            return open_trusted(Repository::open_from_env).map(Self::new);
        }

        let open = || {
            Repository::open_from_env().or_else(|error| {
                // A sandbox may mount an empty `.git` here. Git passes over it; the library takes it
                // for the edge of the file system.
                let is_decoy = Path::new(".git").is_dir() && !Path::new(".git/HEAD").exists();
                if is_decoy {
                    Repository::open_ext("..", RepositoryOpenFlags::FROM_ENV, [""; 0])
                } else {
                    Err(error)
                }
            })
        };
        open_if_safe(open).map(Self::new)
    }

    /// The repository that holds `folder`, whatever the process's own folder is.
    pub fn containing(folder: &Path) -> Result<Self> {
        configure_library();
        // The flag that honours GIT_CONFIG_GLOBAL honours these too, and they are not about `folder`.
        let redirected = ["GIT_WORK_TREE", "GIT_COMMON_DIR"]
            .iter()
            .any(|name| std::env::var_os(name).is_some());
        let flags = if redirected {
            RepositoryOpenFlags::empty()
        } else {
            RepositoryOpenFlags::FROM_ENV
        };
        open_if_safe(|| Repository::open_ext(folder, flags, [""; 0])).map(Self::new)
    }

    /// The same repository and worktree, with nothing read yet.
    pub fn reopen(&self) -> Result<Self> {
        let flags = RepositoryOpenFlags::FROM_ENV | RepositoryOpenFlags::NO_SEARCH;
        open_trusted(|| Repository::open_ext(self.raw.path(), flags, [""; 0])).map(Self::new)
    }

    /// Another worktree of this repository, by its git directory.
    pub fn other_worktree(&self, git_dir: &Path) -> Result<Self> {
        open_trusted(|| Repository::open(git_dir)).map(Self::new)
    }

    fn new(raw: Repository) -> Self {
        Self {
            raw,
            config: OnceCell::new(),
            trusted: OnceCell::new(),
            held: RefCell::default(),
            due_for_maintenance: Cell::new(false),
        }
    }

    /// Forgets the settings and the policy, so that they are read again.
    pub fn refresh(&mut self) {
        self.config.take();
        self.trusted.take();
    }

    pub(super) fn raw(&self) -> &Repository {
        &self.raw
    }

    pub fn git(&self) -> Git {
        Git {
            git_dir: self.raw.path().to_owned(),
            work_tree: self.root().ok().map(Path::to_owned),
        }
    }

    /// The top of the worktree.
    pub fn root(&self) -> Result<&Path, StoreError> {
        self.raw
            .workdir()
            .map(|root| root.components().as_path())
            .ok_or(StoreError::NoWorktree)
    }

    /// The name of this worktree, if it is a linked one.
    pub fn worktree_name(&self) -> Option<&str> {
        self.raw
            .path()
            .file_name()?
            .to_str()
            .filter(|_| self.raw.is_worktree())
    }

    /// This worktree's git directory.
    pub fn git_dir(&self) -> &Path {
        self.raw.path()
    }

    /// The git directory that all worktrees share.
    pub fn common_dir(&self) -> &Path {
        self.raw.commondir()
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.raw.is_worktree()
    }

    pub fn is_shallow(&self) -> bool {
        self.raw.is_shallow()
    }

    /// The ref that the symbolic ref `name` points to, or else `name` itself.
    pub fn target_of(&self, name: &str) -> Result<String> {
        let reference = self.raw.find_reference(name)?;
        let target = reference.symbolic_target_bytes().unwrap_or(name.as_bytes());
        Ok(String::from_utf8_lossy(target).into_owned())
    }

    /// The remote's address, after `url.<base>.insteadOf`.
    pub fn remote_url(&self, remote: &str) -> Option<String> {
        let remote = self.raw.find_remote(remote).ok()?;
        remote.url().ok().map(str::to_owned)
    }

    /// The paths in the index. The library cannot read a sparse or a split one.
    pub fn tracked_files(&self) -> Result<Vec<String>> {
        let index = self.raw.index()?;
        let paths = index.iter().map(|entry| String::from_utf8(entry.path));
        Ok(paths.flatten().collect())
    }

    /// Our folder for what belongs to this worktree. It may not exist yet.
    pub fn own_dir(&self) -> PathBuf {
        self.raw.path().join("plan")
    }

    /// Our folder for what all worktrees share. It may not exist yet.
    pub fn shared_dir(&self) -> PathBuf {
        self.raw.commondir().join("plan")
    }

    pub fn config(&self) -> Result<&Config> {
        once(&self.config, || Config::load(self))
    }

    /// Now and then after writing, has git pack what has piled up. The guard never calls this.
    pub fn tidy(&self) {
        let wanted = || {
            self.config()
                .is_ok_and(|config| config.flag("maintenance.auto").ok() != Some(Some(false)))
        };
        if self.due_for_maintenance.take() && wanted() {
            self.git().start_maintenance();
        }
    }

    /// `origin`, or else the first remote.
    pub fn default_remote(&self) -> Result<Option<&str>> {
        let config = self.config()?;
        Ok(config
            .remotes()
            .find(|&remote| remote == "origin")
            .or_else(|| config.remotes().next()))
    }

    pub fn tip(&self, name: &str) -> Result<Option<ObjectId>> {
        match self.raw().refname_to_id(name) {
            Ok(oid) => Ok(Some(id(oid))),
            Err(error) if matches!(error.code(), ErrorCode::NotFound | ErrorCode::InvalidSpec) => {
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// The refs under `prefix`, which ends in `/`, by the rest of their names.
    pub fn refs_under(&self, prefix: &str) -> Result<Vec<(String, ObjectId)>> {
        let mut found = Vec::new();
        for reference in self.raw().references_glob(&format!("{prefix}*"))? {
            let reference = reference?;
            let name = reference
                .name()
                .ok()
                .and_then(|name| name.strip_prefix(prefix));
            found.extend(name.map(str::to_owned).zip(reference.target().map(id)));
        }
        found.sort_unstable();
        Ok(found)
    }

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
    pub fn has_object(&self, object: ObjectId) -> Result<bool> {
        Ok(self.raw().odb()?.exists(oid(object)?))
    }

    pub fn empty_tree(&self) -> Result<ObjectId> {
        sharing::write_object(self, || self.raw().treebuilder(None)?.write())
    }

    /// `tree`, or an empty one, with `bytes` at `path`.
    pub fn tree_with(&self, tree: Option<ObjectId>, path: &str, bytes: &[u8]) -> Result<ObjectId> {
        let base = tree.map(|tree| self.tree(tree)).transpose()?;
        let (name, object, mode) = match path.split_once('/') {
            None => (
                path,
                oid(sharing::write_object(self, || self.raw().blob(bytes))?)?,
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
        sharing::write_object(self, || builder.write())
    }
}

pub(super) fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

#[allow(unsafe_code)]
fn configure_library() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        libgit2_sys::init();
        // SAFETY: these set the library's globals, once, before any repository is open. The fsync
        // option takes one int and has no safe wrapper.
        unsafe {
            let _ = git2::opts::set_extensions(&["partialclone"]);
            libgit2_sys::git_libgit2_opts(
                libgit2_sys::GIT_OPT_ENABLE_FSYNC_GITDIR as std::ffi::c_int,
                1,
            );
        }
    });
}
