//! The worktrees in which agents work. They are inside the user's, where hosts trust them as they do
//! that one, in a folder that git ignores and that goes when the run ends.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::error::RunError;
use super::failure::last_words;
use super::kept::Kept;
use super::{python, variables};
use crate::base::error::{Result, Trying};
use crate::base::text;
use crate::git::program::Checkout;
use crate::git::snapshot::Snapshot;
use crate::git::{self, Repo};
use crate::model::coverage::declares_dependencies;
use crate::model::session::ObjectId;
use crate::ops::{Workspace, work};
use crate::system::copy;
use crate::system::process::check::{self, Program, Watcher};

const FOLDER: &str = ".plan-run";
/// How the name of each worktree starts.
const NAME_PREFIX: &str = "run-";
const SETUP: &str = "plan.worktreeSetup";
/// An ignored file or folder that is larger is not copied.
const MAX_COPIED: u64 = 2 << 30;

/// Whose work a worktree's files are. It is on disk for as long as they may hold more than is kept.
#[derive(Serialize, Deserialize)]
pub(super) struct Assignment {
    pub kept: Kept,
    /// The commit that the work started from.
    pub base: ObjectId,
    /// The message of the commit that keeps it.
    pub message: String,
}

pub(super) struct Worktree {
    pub workspace: Workspace,
    pub git: Checkout,
}

impl Worktree {
    /// `home` is the user's worktree.
    pub fn open(home: &Workspace, slot: usize) -> Result<Self> {
        let checkout = home.repo.root()?;
        let folder = folder_of(checkout, slot);
        let repo = Repo::containing(&folder)?;
        let git = Checkout(repo.git());

        let mut workspace = Workspace::new(repo, home.caller.clone(), home.chosen.clone())?;
        workspace.variables = variables::for_worktree(checkout, &folder);
        Ok(Self { workspace, git })
    }

    pub fn repo(&self) -> &Repo {
        &self.workspace.repo
    }

    /// Makes the files `commit`, with what the project's commands need beside them. Returns the
    /// ignored paths of `home` that were too large to copy.
    pub fn prepare(
        &mut self,
        home: &Repo,
        commit: ObjectId,
        watcher: &mut dyn Watcher,
    ) -> Result<Vec<String>> {
        rescue(self.repo())?;
        self.switch_to(commit)?;

        let note = self.repo().own_dir().join("prepared");
        let prepared = fs::read_to_string(&note).ok();
        let prepared: Option<ObjectId> = prepared.and_then(|commit| commit.parse().ok());

        let mut left_out = Vec::new();
        match (home.config()?.get(SETUP), prepared) {
            (None, None) => left_out = self.copy_ignored(home)?,
            (None, Some(_)) => return Ok(left_out),
            (Some(_), Some(before)) if !self.dependencies_differ(before, commit)? => {
                return Ok(left_out);
            }
            (Some(command), _) => self.set_up(home, command, commit, watcher)?,
        }

        git::write_private_file(self.repo(), &note, commit.to_string().as_bytes())?;
        Ok(left_out)
    }

    pub fn switch_to(&mut self, commit: ObjectId) -> Result<()> {
        // The commit may be the trusted branch's new tip.
        self.workspace.repo.refresh();
        Ok(self.git.switch_to(commit)?)
    }

    /// From now on a kill leaves the files to be rescued.
    pub fn assign(&self, assignment: &Assignment) -> Result<()> {
        let note = serde_json::json!(assignment).to_string();
        git::write_private_file(self.repo(), &assignment_file(self.repo()), note.as_bytes())
    }

    /// Keeps the files as the assignment's work, and returns their tree.
    pub fn collect(&self, assignment: &Assignment) -> Result<ObjectId> {
        keep_work(self.repo(), assignment)
    }

    /// Whether HEAD is anything but detached at `base`, with no merge under way.
    pub fn has_left(&self, base: ObjectId) -> Result<bool> {
        let repo = self.repo();
        let is_merging = repo.git_dir().join("MERGE_HEAD").exists();
        Ok(is_merging || repo.target_of("HEAD")? != "HEAD" || repo.tip("HEAD")? != Some(base))
    }

    fn dependencies_differ(&self, one: ObjectId, other: ObjectId) -> Result<bool> {
        let repo = self.repo();
        let other = Snapshot::of_commit(repo, other)?;
        let changed = Snapshot::of_commit(repo, one)?.changed_paths(repo, &other)?;
        Ok(changed.iter().any(|path| declares_dependencies(path)))
    }

    fn set_up(
        &self,
        home: &Repo,
        command: &str,
        commit: ObjectId,
        watcher: &mut dyn Watcher,
    ) -> Result<()> {
        let repo = self.repo();
        let mut program = Program::shell(command);
        program.variables = vec![("GIT_PLAN_CHECKOUT", home.root()?.into())];
        program.variables.extend(self.workspace.variables.clone());

        let limit = work::time_limit(&self.workspace, None)?;
        let ran = check::supervise(program.command(repo.root()?), "", limit, watcher)?;
        if !ran.passed() {
            let said = last_words(&ran.tail);
            let ending = ran.ending;
            return Err(RunError::SetupFailed { ending, said }.into());
        }

        // They would be removed with the by-products of a check.
        let committed = Snapshot::of_commit(repo, commit)?;
        let mut new_files = Vec::new();
        for path in committed.changed_paths(repo, &Snapshot::take(repo)?)? {
            if committed.entry(repo, &path)?.is_none() {
                new_files.push(path);
            }
        }
        if !new_files.is_empty() {
            return Err(RunError::SetupLeftFiles(new_files).into());
        }
        Ok(self.git.switch_to(commit)?)
    }

    /// Brings installed dependencies and local settings along. Returns what is too large.
    fn copy_ignored(&self, home: &Repo) -> Result<Vec<String>> {
        let checkout = home.root()?;
        let root = self.repo().root()?;

        let mut too_large = Vec::new();
        for path in Checkout(home.git()).ignored_paths()? {
            let path = python::whole_environment(checkout, path);
            let from = checkout.join(&path);
            let to = root.join(&path);
            if Path::new(&path).starts_with(FOLDER) || is_cache(&from) || to.exists() {
                continue;
            }

            let copy = || -> io::Result<bool> {
                if copy::is_larger_than(&from, MAX_COPIED)? {
                    return Ok(false);
                }
                fs::create_dir_all(to.parent().unwrap_or(&to))?;
                copy::copy_all(&from, &to)?;

                // Through a link, this would change the user's own.
                if python::is_environment(&to) && !to.is_symlink() {
                    python::repoint(&to, checkout, root)?;
                }
                Ok(true)
            };
            match copy() {
                Ok(true) => {}
                Err(error) if error.kind() == ErrorKind::StorageFull => {
                    return Err(error).trying(|| format!("copy {path}"));
                }
                Ok(false) | Err(_) => too_large.push(path),
            }
        }
        Ok(too_large)
    }
}

/// Whether a tool has marked `folder` as something that it makes again. Some mark a Python
/// environment so too, which no check makes again.
fn is_cache(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists() && !python::is_environment(folder)
}

fn folder_of(root: &Path, slot: usize) -> PathBuf {
    root.join(FOLDER).join(format!("{NAME_PREFIX}{}", slot + 1))
}

fn assignment_file(repo: &Repo) -> PathBuf {
    repo.own_dir().join("assignment")
}

/// Adds `count` worktrees that stand in for `branch`. They get their files when they are first used.
pub(super) fn add_all(home: &Repo, branch: &str, tip: ObjectId, count: usize) -> Result<()> {
    let _lock = git::lock_writers(home)?;
    let root = home.root()?;
    git::write_local_file(home, &root.join(FOLDER).join(".gitignore"), b"/*\n")?;

    for slot in 0..count {
        let folder = folder_of(root, slot);
        Checkout(home.git()).add_empty_worktree(&folder, tip)?;
        git::stand_in_for(&Repo::containing(&folder)?, branch)?;
    }
    Ok(())
}

/// Removes this run's worktrees, or those of one that was killed, once their work is kept.
pub(super) fn remove_all(home: &Repo) -> Result<()> {
    let folder = home.root()?.join(FOLDER);

    // Git's own command refuses a worktree that a kill has left half made.
    for git_dir in git_dirs(home) {
        let Some(worktree) = worktree_at(&git_dir).filter(|path| path.starts_with(&folder)) else {
            continue;
        };

        if worktree.exists()
            && let Ok(repo) = home.other_worktree(&git_dir)
        {
            rescue(&repo)?;
        }
        remove_folder(&git_dir)?;
    }

    remove_folder(&folder)?;
    remove_remnants(home)
}

/// Removes what a kill has left of a git directory that was being made or removed.
fn remove_remnants(home: &Repo) -> Result<()> {
    // A run in another worktree holds this while it adds its own.
    let _lock = git::lock_writers(home)?;

    for git_dir in git_dirs(home) {
        let name = git_dir.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(NAME_PREFIX) && worktree_at(&git_dir).is_none() {
            remove_folder(&git_dir)?;
        }
    }
    let _ = fs::remove_dir(home.common_dir().join("worktrees"));
    Ok(())
}

/// The git directory of each linked worktree.
fn git_dirs(repo: &Repo) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(repo.common_dir().join("worktrees"));
    entries
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// The folder of the linked worktree whose git directory this is.
fn worktree_at(git_dir: &Path) -> Option<PathBuf> {
    let link = fs::read_to_string(git_dir.join("gitdir")).ok();
    let link = link.filter(|link| !link.is_empty())?;
    let folder = git_dir.join(link.trim_end()).parent()?.to_owned();
    Some(folder.canonicalize().unwrap_or(folder))
}

fn remove_folder(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.trying(|| format!("remove {}", folder.display())),
    }
}

/// Keeps what an agent left in a worktree that nobody collected.
fn rescue(repo: &Repo) -> Result<()> {
    let note = fs::read(assignment_file(repo)).unwrap_or_default();
    if let Ok(assignment) = text::json::read(&note) {
        keep_work(repo, &assignment)?;
    }
    Ok(())
}

fn keep_work(repo: &Repo, assignment: &Assignment) -> Result<ObjectId> {
    let keep = || -> Result<ObjectId> {
        // The agent is gone, and may have been killed in the middle of a git command.
        let _ = fs::remove_file(repo.git_dir().join("index.lock"));
        let _ = fs::remove_file(repo.git_dir().join("HEAD.lock"));

        let git = Checkout(repo.git());
        let tree = git.stage_all()?;
        if tree == repo.commit(assignment.base)?.tree {
            assignment.kept.remove(repo)?;
        } else {
            let commit = git.unsigned_commit(tree, assignment.base, &assignment.message)?;
            assignment.kept.save(repo, commit)?;
        }

        let note = assignment_file(repo);
        fs::remove_file(&note).trying(|| format!("remove {}", note.display()))?;
        Ok(tree)
    };

    let folder = repo.root()?.to_owned();
    keep().map_err(|error| {
        let cause = error.to_string();
        RunError::WorkNotKept { folder, cause }.into()
    })
}
