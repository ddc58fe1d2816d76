//! Answers the guard's questions from the disk.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::{Host, hold, pulse};
use crate::git::Repo;
use crate::model::guard::{Hold, Kind, Surroundings};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub struct Machine {
    host: Host,
    home: Option<PathBuf>,
    /// The root of the agent's own worktree.
    root: Option<PathBuf>,
    holds: RefCell<HashMap<PathBuf, Option<Rc<Hold>>>>,
}

impl Machine {
    /// The machine as an agent of `host` sees it from `dir`.
    pub fn new(host: Host, dir: &Path) -> Self {
        let root = worktree_root(&resolve(dir)).map(Path::to_owned);
        Self {
            host,
            home: std::env::home_dir(),
            root,
            holds: RefCell::default(),
        }
    }

    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    fn hold_at(&self, root: &Path) -> Option<Rc<Hold>> {
        if let Some(known) = self.holds.borrow().get(root) {
            return known.clone();
        }
        let repo = Repo::containing(root);
        let is_own = self.root() == Some(root);
        if let (Ok(repo), true) = (&repo, is_own) {
            pulse::record(repo, self.host);
        }
        // A submodule's files are its parent's too; a linked worktree nested in another is not.
        let is_submodule = repo.as_ref().is_ok_and(|repo| !repo.raw().is_worktree())
            && root.join(".git").is_file();
        let hold = hold::on(root, repo, is_own).map(Rc::new);
        let hold = hold.or_else(|| self.hold(root.parent().filter(|_| is_submodule)?));
        self.holds
            .borrow_mut()
            .insert(root.to_owned(), hold.clone());
        hold
    }
}

impl Surroundings for Machine {
    fn resolve(&self, path: &Path) -> PathBuf {
        resolve(path)
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        fs::metadata(path).ok().map(|found| {
            if found.is_dir() {
                Kind::Directory
            } else {
                Kind::File
            }
        })
    }

    fn hold(&self, path: &Path) -> Option<Rc<Hold>> {
        self.hold_at(worktree_root(path)?)
    }

    fn is_host_plan(&self, path: &Path) -> bool {
        let Some(root) = self
            .root()
            .filter(|_| path.extension().is_some_and(|extension| extension == "md"))
        else {
            return false;
        };
        // A setting that names the whole worktree would open every Markdown file in it.
        let dirs = self
            .host
            .plan_dirs(root)
            .into_iter()
            .map(|dir| resolve(&dir));
        dirs.filter(|dir| !root.starts_with(dir))
            .any(|dir| path.starts_with(dir))
    }

    fn home(&self) -> Option<&Path> {
        self.home.as_deref()
    }
}

fn worktree_root(path: &Path) -> Option<&Path> {
    // Codex's sandbox leaves an empty `.git` in whatever directory a command runs in.
    path.ancestors()
        .find(|dir| dir.join(".git/HEAD").exists() || dir.join(".git").is_file())
}

/// Unlike `fs::canonicalize`, this works for what does not exist yet, and through dangling links.
pub fn resolve(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| follow(PathBuf::new(), path, &mut 0))
}

fn follow(mut resolved: PathBuf, path: &Path, links: &mut usize) -> PathBuf {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            _ => {
                resolved.push(part);
                if let Some(target) = fs::read_link(&resolved).ok().filter(|_| *links < MAX_LINKS) {
                    *links += 1;
                    resolved.pop();
                    resolved = follow(resolved, &target, links);
                }
            }
        }
    }
    resolved
}
