//! An open repository, seen from one worktree.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Weak;
use std::sync::Once;

use git2::{Repository, RepositoryOpenFlags};

use super::ownership::{open_if_safe, open_trusted};
use super::{Config, StoreError, Trusted};
use crate::base::error::Result;
use crate::git::program::Git;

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

    pub fn raw(&self) -> &Repository {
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
