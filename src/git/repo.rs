//! An open repository, seen from one worktree.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::sync::{Arc, Once};

use git2::{
    ErrorClass, ErrorCode, FileMode, ObjectFormat, ObjectType, Oid, Repository,
    RepositoryOpenFlags, Tree,
};

use super::folder::Folder;
use super::hasher::Hasher;
use super::objects::{despite_gc, id, oid, too_large, unless_absent};
use super::ownership::{open_if_safe, open_trusted};
use super::program::Git;
use super::recent::Recent;
use super::trust::SharedPolicy;
use super::{Config, Sharing, StoreError, Trusted};
use crate::base::error::Result;
use crate::base::text::Problem;
use crate::model::session::{Commit, ObjectId};
use crate::system::signing::Signature;

/// Few folders with more entries than this are kept. `.plans` soon has more.
const LARGE_FOLDER: usize = 64;
/// A commit with a longer message than this is not kept.
const LONG_MESSAGE: usize = 4096;

/// The bytes of commits that the library may keep. They take about twice as much memory.
const OBJECT_CACHE: isize = 3 << 20;
/// The bytes of a pack that the library maps in one piece, and of all packs together.
const PACK_WINDOW: usize = 1 << 20;
const PACKS_MAPPED: usize = 8 << 20;

/// Settings and the policy are read once, so a long-running surface calls [`Repo::refresh`] for each request.
pub struct Repo {
    raw: Repository,
    config: OnceCell<Config>,
    pub(super) trusted: OnceCell<Trusted>,
    /// The writers' lock, while it is held. A reopened repository shares it, or it would wait for itself.
    pub(super) writers_lock: Rc<RefCell<Weak<std::fs::File>>>,
    /// Whether a partial clone fetches the objects that it lacks.
    may_fetch: Cell<bool>,
    commits: Recent<Commit, 128>,
    signatures: Recent<Option<Signature>, 4>,
    small_folders: Recent<Arc<Folder>, 128>,
    large_folders: Recent<Arc<Folder>, 4>,
    /// The policy that was read last. Most commits have the same one as their neighbours.
    pub(super) last_policy: RefCell<SharedPolicy>,
    /// Whether a commit has been written since the last tidying.
    pub(super) has_written: Cell<bool>,
    pub(super) due_for_maintenance: Cell<bool>,
    /// Whether the events that are written say that an agent wrote them.
    pub writes_for_agent: bool,
}

impl Repo {
    /// The repository that git itself would use here.
    pub fn from_env() -> Result<Self> {
        configure_library();

        // Git does not ask who owns a repository that it was pointed at.
        let raw = if std::env::var_os("GIT_DIR").is_some() {
            open_trusted(Repository::open_from_env)?
        } else {
            open_if_safe(discover)?
        };
        Ok(Self::new(raw))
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
        Ok(Self {
            writers_lock: Rc::clone(&self.writers_lock),
            ..Self::new(self.open_again()?)
        })
    }

    /// The library's part of [`Repo::reopen`], which can move to another thread.
    pub(super) fn open_again(&self) -> Result<Repository> {
        let flags = RepositoryOpenFlags::FROM_ENV | RepositoryOpenFlags::NO_SEARCH;
        open_trusted(|| Repository::open_ext(self.raw.path(), flags, [""; 0]))
    }

    /// Another worktree of this repository, by its git directory.
    pub fn other_worktree(&self, git_dir: &Path) -> Result<Self> {
        open_trusted(|| Repository::open(git_dir)).map(Self::new)
    }

    pub(super) fn new(raw: Repository) -> Self {
        Self {
            raw,
            config: OnceCell::new(),
            trusted: OnceCell::new(),
            writers_lock: Rc::default(),
            may_fetch: Cell::new(true),
            commits: Recent::default(),
            signatures: Recent::default(),
            small_folders: Recent::default(),
            large_folders: Recent::default(),
            last_policy: RefCell::default(),
            has_written: Cell::new(false),
            due_for_maintenance: Cell::new(false),
            writes_for_agent: false,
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
        let root = self.raw.workdir().ok_or(StoreError::NoWorktree)?;
        // The library ends it with a slash.
        Ok(root.components().as_path())
    }

    /// The name of this worktree, if it is a linked one.
    pub fn worktree_name(&self) -> Option<&str> {
        if !self.is_linked_worktree() {
            return None;
        }
        self.git_dir().file_name()?.to_str()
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
        once(&self.config, || Config::load(&self.raw, &self.git()))
    }

    /// Whether a commit has been written since this was last asked.
    pub fn take_has_written(&self) -> bool {
        self.has_written.take()
    }

    /// Now and then after writing, has git pack what has piled up.
    pub fn pack_if_due(&self) {
        if !self.due_for_maintenance.take() {
            return;
        }
        let Ok(config) = self.config() else {
            return;
        };

        let is_turned_off = matches!(config.flag("maintenance.auto"), Ok(Some(false)));
        if !is_turned_off {
            self.git().start_maintenance();
        }
    }

    /// `origin`, or else the first remote.
    pub fn default_remote(&self) -> Result<Option<&str>> {
        let config = self.config()?;
        let origin = config.remotes().find(|&remote| remote == "origin");
        Ok(origin.or_else(|| config.remotes().next()))
    }

    pub fn tip(&self, name: &str) -> Result<Option<ObjectId>> {
        let tip = unless_absent(self.raw.refname_to_id(name))?;
        Ok(tip.map(id))
    }

    /// Runs `read` on `object`, which a partial clone may first have to fetch.
    pub(super) fn with_object<T>(
        &self,
        object: ObjectId,
        read: impl Fn(Oid) -> Result<T, git2::Error>,
    ) -> Result<T> {
        let oid = oid(object)?;
        if let Some(found) = unless_absent(despite_gc(|| read(oid)))? {
            return Ok(found);
        }

        let may_fetch = self.may_fetch.get() && self.config()?.is_partial_clone();
        if !may_fetch || !self.git().fetch_object(object) {
            return Err(StoreError::Missing(object).into());
        }
        Ok(read(oid)?)
    }

    /// Runs `read`, during which an object that a partial clone lacks is [`StoreError::Missing`].
    pub(super) fn without_fetching<T>(&self, read: impl FnOnce() -> T) -> T {
        let before = self.may_fetch.replace(false);
        let outcome = read();
        self.may_fetch.set(before);
        outcome
    }

    /// What `read` makes of the object's kind and bytes, which are checked against its id.
    pub(super) fn read_object<T>(
        &self,
        object: ObjectId,
        read: impl FnOnce(ObjectType, &[u8]) -> T,
    ) -> Result<T> {
        let odb = self.raw.odb()?;
        let stored = self.with_object(object, |oid| odb.read(oid))?;

        let kind = stored.kind();
        if Hasher::id_of(self.raw.object_format(), kind.str(), stored.data()) != object {
            let cause = format!("the object {object} does not match its id");
            return Err(git2::Error::from_str(&cause).into());
        }
        Ok(read(kind, stored.data()))
    }

    pub fn commit(&self, commit: ObjectId) -> Result<Commit> {
        if let Some(known) = self.commits.get(commit) {
            return Ok(known);
        }

        let parsed = self.read_object(commit, |kind, bytes| match kind {
            ObjectType::Commit => Commit::parse(commit, bytes),
            _ => None,
        })?;
        let parsed = parsed.ok_or_else(|| StoreError::UnknownRevision(commit.to_string()))?;

        if parsed.message.len() <= LONG_MESSAGE {
            self.commits.keep(commit, parsed.clone());
        }
        Ok(parsed)
    }

    /// When `commit` was made, in seconds since 1970. A rebase sets this, and keeps the author's time.
    pub fn commit_time(&self, commit: ObjectId) -> Result<i64> {
        let commit = self.with_object(commit, |oid| self.raw.find_commit(oid))?;
        Ok(commit.time().seconds())
    }

    pub fn committer_email(&self, commit: ObjectId) -> Result<Vec<u8>> {
        let commit = self.with_object(commit, |oid| self.raw.find_commit(oid))?;
        Ok(commit.committer().email_bytes().to_owned())
    }

    /// `tip` and its first parents, newest first.
    pub fn first_parents(&self, tip: Option<ObjectId>) -> impl Iterator<Item = Result<Commit>> {
        let mut next = tip;
        std::iter::from_fn(move || {
            let commit = self.commit(next?);
            next = commit.as_ref().ok().and_then(Commit::parent);
            Some(commit)
        })
    }

    /// The commit that `revision` names, in git's own notation.
    pub fn resolve(&self, revision: &str) -> Result<ObjectId, StoreError> {
        let unknown = |_| StoreError::UnknownRevision(revision.to_owned());
        let object = self.raw.revparse_single(revision).map_err(unknown)?;
        let commit = object.peel(ObjectType::Commit).map_err(unknown)?;
        Ok(id(commit.id()))
    }

    pub fn signature(&self, commit: ObjectId) -> Result<Option<Signature>> {
        if let Some(known) = self.signatures.get(commit) {
            return Ok(known);
        }

        let signature = self.read_signature(commit)?;
        self.signatures.keep(commit, signature.clone());
        Ok(signature)
    }

    fn read_signature(&self, commit: ObjectId) -> Result<Option<Signature>> {
        let header = if self.raw.object_format() == ObjectFormat::Sha256 {
            "gpgsig-sha256"
        } else {
            "gpgsig"
        };

        self.with_object(commit, |oid| {
            match self.raw.extract_signature(&oid, Some(header)) {
                Ok((armored, payload)) => Ok(Some(Signature {
                    armored: armored.to_vec(),
                    payload: payload.to_vec(),
                })),
                Err(error) if means_unsigned(&error) => Ok(None),
                Err(error) => Err(error),
            }
        })
    }

    pub(super) fn tree(&self, tree: ObjectId) -> Result<Tree<'_>> {
        self.with_object(tree, |oid| self.raw.find_tree(oid))
    }

    pub(super) fn folder(&self, tree: ObjectId) -> Result<Arc<Folder>> {
        let known = self.small_folders.get(tree);
        if let Some(folder) = known.or_else(|| self.large_folders.get(tree)) {
            return Ok(folder);
        }

        let folder = Arc::new(self.read_folder(tree)?);
        if folder.iter().len() > LARGE_FOLDER {
            self.large_folders.keep(tree, Arc::clone(&folder));
        } else {
            self.small_folders.keep(tree, Arc::clone(&folder));
        }
        Ok(folder)
    }

    fn read_folder(&self, tree: ObjectId) -> Result<Folder> {
        let canonical = self.read_object(tree, |kind, bytes| match kind {
            ObjectType::Tree => Folder::of_canonical(bytes, tree.as_bytes().len()),
            _ => None,
        })?;

        // Anyone can write another kind of tree. The library mends its modes, or refuses it.
        match canonical {
            Some(folder) => Ok(folder),
            None => Ok(Folder::of_tree(&self.tree(tree)?)),
        }
    }

    /// The object and mode at `path` in `tree`.
    pub fn entry(&self, tree: ObjectId, path: &str) -> Result<Option<(ObjectId, i32)>> {
        let mut object = tree;
        let mut mode = i32::from(FileMode::Tree);

        for name in path.split('/') {
            if mode != i32::from(FileMode::Tree) {
                return Ok(None);
            }
            let Some(entry) = self.folder(object)?.find(name) else {
                return Ok(None);
            };
            object = entry.id;
            mode = entry.mode;
        }
        Ok(Some((object, mode)))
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

        let odb = self.raw.odb()?;
        let (size, _) = self.with_object(blob, |oid| odb.read_header(oid))?;
        if size > limit {
            return Ok(Err(too_large(limit)));
        }

        self.read_object(blob, |_, bytes| Ok(bytes.to_vec()))
    }

    /// Whether `object` is here. A partial clone does not fetch it.
    pub fn has_object(&self, object: ObjectId) -> Result<bool> {
        Ok(self.raw.odb()?.exists(oid(object)?))
    }

    /// Runs `write`, which has the library store one object, and shares that as the repository asks.
    pub(super) fn write_object(
        &self,
        write: impl FnMut() -> Result<Oid, git2::Error>,
    ) -> Result<ObjectId> {
        let sharing = Sharing::configured(self.config()?)?;
        let object = id(despite_gc(write)?);
        sharing.apply_to_object(self.common_dir(), object)?;
        Ok(object)
    }

    pub fn empty_tree(&self) -> Result<ObjectId> {
        self.write_object(|| self.raw.treebuilder(None)?.write())
    }

    /// `tree`, or an empty one, with `bytes` at `path`.
    pub fn tree_with(&self, tree: Option<ObjectId>, path: &str, bytes: &[u8]) -> Result<ObjectId> {
        let Some((folder, rest)) = path.split_once('/') else {
            let blob = self.write_object(|| self.raw.blob(bytes))?;
            return self.tree_with_entry(tree, path, blob, FileMode::Blob);
        };

        let mut inner = None;
        if let Some(tree) = tree
            && let Some((object, mode)) = self.entry(tree, folder)?
        {
            if mode != i32::from(FileMode::Tree) {
                return Err(StoreError::PlansIsAFile.into());
            }
            inner = Some(object);
        }

        let changed = self.tree_with(inner, rest, bytes)?;
        self.tree_with_entry(tree, folder, changed, FileMode::Tree)
    }

    fn tree_with_entry(
        &self,
        tree: Option<ObjectId>,
        name: &str,
        object: ObjectId,
        mode: FileMode,
    ) -> Result<ObjectId> {
        let mut builder = match tree {
            Some(tree) => self.raw.treebuilder(Some(&self.tree(tree)?))?,
            None => self.raw.treebuilder(None)?,
        };

        let object = oid(object)?;
        self.write_object(|| {
            builder.insert(name, object, mode.into())?;
            builder.write()
        })
    }
}

/// The value in `cell`, which `make` gives the first time that it succeeds.
pub(super) fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}

/// Opens the repository that holds the process's folder.
fn discover() -> Result<Repository, git2::Error> {
    let opened = Repository::open_from_env();

    // A sandbox may mount an empty `.git` here. Git passes over it; the library takes it for the edge
    // of the file system.
    if opened.is_err() && Path::new(".git").is_dir() && !Path::new(".git/HEAD").exists() {
        return Repository::open_ext("..", RepositoryOpenFlags::FROM_ENV, [""; 0]);
    }
    opened
}

/// Whether the commit is here and has no signature. For a missing commit the class is another.
fn means_unsigned(error: &git2::Error) -> bool {
    error.code() == ErrorCode::NotFound && error.class() == ErrorClass::Object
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
            let _ = git2::opts::set_cache_max_size(OBJECT_CACHE);
            let _ = git2::opts::set_cache_object_limit(ObjectType::Tree, 0);
            let _ = git2::opts::set_mwindow_size(PACK_WINDOW);
            let _ = git2::opts::set_mwindow_mapped_limit(PACKS_MAPPED);
            // `read_object` does this instead, several times as fast.
            git2::opts::strict_hash_verification(false);
            libgit2_sys::git_libgit2_opts(
                libgit2_sys::GIT_OPT_ENABLE_FSYNC_GITDIR as std::ffi::c_int,
                1,
            );
        }
    });
}
