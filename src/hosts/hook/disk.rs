//! Answers the guard's questions from the disk.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::hold;
use crate::git::Repo;
use crate::hosts::paths::{is_markdown, resolve};
use crate::hosts::{Host, last_hook_run};
use crate::model::guard::{FileKind, Hold, Surroundings};

pub struct Disk {
    host: &'static dyn Host,
    home: Option<PathBuf>,
    /// The root of the agent's own worktree.
    root: Option<PathBuf>,
    /// The holds that have been read, by the root of their worktree.
    holds: RefCell<HashMap<PathBuf, Option<Rc<Hold>>>>,
}

impl Disk {
    /// The disk as an agent of `host` sees it from `dir`.
    pub fn new(host: &'static dyn Host, dir: &Path) -> Self {
        Self {
            host,
            home: std::env::home_dir(),
            root: worktree_root(&resolve(dir)).map(Path::to_owned),
            holds: RefCell::default(),
        }
    }

    fn read_hold(&self, root: &Path) -> Option<Rc<Hold>> {
        let repo = Repo::containing(root);
        let is_own = self.root.as_deref() == Some(root);
        if is_own && let Ok(repo) = &repo {
            last_hook_run::record(repo, self.host);
        }

        // A submodule's files are its parent's too; a linked worktree nested in another is not.
        let is_main_worktree = repo.as_ref().is_ok_and(|repo| !repo.is_linked_worktree());
        let is_submodule = is_main_worktree && root.join(".git").is_file();

        match hold::on(root, repo, is_own) {
            Some(hold) => Some(Rc::new(hold)),
            None if is_submodule => self.hold(root.parent()?),
            None => None,
        }
    }
}

impl Surroundings for Disk {
    fn resolve(&self, path: &Path) -> PathBuf {
        resolve(path)
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        let is_dir = fs::metadata(path).ok()?.is_dir();
        Some(if is_dir {
            FileKind::Directory
        } else {
            FileKind::File
        })
    }

    fn hold(&self, path: &Path) -> Option<Rc<Hold>> {
        let root = worktree_root(path)?;
        if let Some(known) = self.holds.borrow().get(root) {
            return known.clone();
        }

        let hold = self.read_hold(root);
        self.holds
            .borrow_mut()
            .insert(root.to_owned(), hold.clone());
        hold
    }

    fn is_host_plan(&self, path: &Path) -> bool {
        let Some(root) = &self.root else {
            return false;
        };
        if !is_markdown(path) {
            return false;
        }

        self.host.plan_dirs(root).iter().any(|dir| {
            let dir = resolve(dir);
            // A setting that names the whole worktree would open every Markdown file in it.
            path.starts_with(&dir) && !root.starts_with(&dir)
        })
    }

    fn home(&self) -> Option<&Path> {
        self.home.as_deref()
    }
}

fn worktree_root(path: &Path) -> Option<&Path> {
    // A host's sandbox may leave an empty `.git` in whatever directory a command runs in.
    path.ancestors()
        .find(|dir| dir.join(".git/HEAD").exists() || dir.join(".git").is_file())
}
