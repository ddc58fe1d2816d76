//! Sets a host up, or undoes that. Every file is worked out before any is written.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;

use super::commands;
use super::error::SetupError;
use super::rewrite::{self, FileOutcome, Rewrite};
use crate::base::error::{Result, Trying};
use crate::git;
use crate::git::Repo;
use crate::hosts::files::{HostFile, SetupContext};
use crate::hosts::paths::resolve;
use crate::hosts::{self, Host, last_hook_run};
use crate::ops::work;

/// What `setup` did.
#[derive(Debug, Serialize)]
pub struct Setup {
    pub host: &'static str,
    pub removed: bool,
    pub files: Vec<FileChange>,
    /// Whether the hooks will find the program.
    pub on_path: bool,
}

#[derive(Debug, Serialize)]
pub struct FileChange {
    /// Relative to the worktree's root, if it is inside.
    pub path: PathBuf,
    pub change: FileOutcome,
}

/// How much of a host's set-up is in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Absent,
    Partial,
    Complete,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Add,
    Remove,
}

pub fn install(repo: &Repo, host: &dyn Host) -> Result<Setup> {
    let mut rewrites = rewrites(repo, host, Direction::Add)?;
    let hooks_change = rewrites
        .first()
        .is_some_and(|hooks| !hooks.changes_nothing());
    rewrites.extend(clone_list(repo, host, Direction::Add)?);
    let files = apply(repo, &rewrites, &[])?;

    // New hooks have yet to show that they run.
    let last_run = last_hook_run::path(repo, host);
    if hooks_change || !last_run.exists() {
        git::write_local_file(repo, &last_run, b"")?;
    }

    Ok(Setup {
        host: host.name(),
        removed: false,
        files,
        on_path: program_on_path().is_some(),
    })
}

pub fn remove(repo: &Repo, host: &dyn Host) -> Result<Setup> {
    let mut rewrites = rewrites(repo, host, Direction::Remove)?;
    let mut shared = files_of_other_hosts(repo, host)?;
    if let Some(clones) = clone_list(repo, host, Direction::Remove)? {
        let other_clones_remain = !clones.new.is_empty();
        if other_clones_remain && let Some(hooks) = rewrites.first() {
            shared.push(hooks.path.clone());
        }
        rewrites.push(clones);
    }

    let files = apply(repo, &rewrites, &shared)?;
    rewrite::delete(&last_hook_run::path(repo, host))?;

    Ok(Setup {
        host: host.name(),
        removed: true,
        files,
        on_path: program_on_path().is_some(),
    })
}

/// The program that hooks will run.
pub fn program_on_path() -> Option<PathBuf> {
    which::which("git-plan").ok()
}

pub fn presence(repo: &Repo, host: &dyn Host) -> Result<Presence> {
    let hooks = hooks_file(repo, host)?.and_then(|path| fs::read_to_string(path).ok());
    if !hooks.is_some_and(|text| text.contains(host.hooks_marker())) {
        return Ok(Presence::Absent);
    }
    // Hooks in the user's settings may be there for another clone.
    if host.has_user_level_hooks() && !last_hook_run::path(repo, host).exists() {
        return Ok(Presence::Absent);
    }

    let rewrites = rewrites(repo, host, Direction::Add)?;
    if rewrites.iter().all(Rewrite::changes_nothing) {
        Ok(Presence::Complete)
    } else {
        Ok(Presence::Partial)
    }
}

/// When the file that holds the hooks of `host` was last written.
pub fn hooks_modified(repo: &Repo, host: &dyn Host) -> Result<Option<SystemTime>> {
    let file = hooks_file(repo, host)?;
    Ok(file.and_then(|path| path.metadata().ok()?.modified().ok()))
}

fn hooks_file(repo: &Repo, host: &dyn Host) -> Result<Option<PathBuf>> {
    let files = host_files(repo, host)?;
    Ok(files.into_iter().next().map(|file| file.path))
}

/// The files of `host`, with absolute paths.
fn host_files(repo: &Repo, host: &dyn Host) -> Result<Vec<HostFile>> {
    let setup = SetupContext {
        root: repo.root()?,
        git_dir: repo.common_dir(),
        guard: commands::guard(host),
        notify: commands::notify(host),
    };

    let mut files = host.files(&setup);
    for file in &mut files {
        file.path = setup.root.join(&file.path);
    }
    Ok(files)
}

/// The resolved paths of the files that the other hosts set up here use.
fn files_of_other_hosts(repo: &Repo, host: &dyn Host) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for &other in hosts::ALL
        .iter()
        .filter(|other| other.name() != host.name())
    {
        if matches!(
            presence(repo, other),
            Ok(Presence::Partial | Presence::Complete)
        ) {
            let files = host_files(repo, other)?;
            paths.extend(files.iter().map(|file| resolve(&file.path)));
        }
    }
    Ok(paths)
}

fn rewrites(repo: &Repo, host: &dyn Host, direction: Direction) -> Result<Vec<Rewrite>> {
    let mut rewrites = Vec::new();
    for file in host_files(repo, host)? {
        let path = link_target(repo, &file.path)?;
        let old = rewrite::read(&path)?;

        // The hooks come first. Once they are current, a permission is one that the user gave.
        let is_current = rewrites.first().map_or_else(
            || file.section.add(&old).is_ok_and(|new| new == old),
            Rewrite::changes_nothing,
        );
        let edited = match direction {
            Direction::Add if is_current => file.section.add(&old),
            Direction::Add => file
                .without_withdrawn(&old)
                .and_then(|text| file.section.add(&text)),
            Direction::Remove => file
                .without_withdrawn(&old)
                .and_then(|text| file.section.remove(&text)),
        };
        let new = edited.map_err(|why| SetupError::Unreadable {
            path: file.path,
            why,
        })?;
        rewrites.push(Rewrite { path, old, new });
    }
    Ok(rewrites)
}

/// A link is written through, but a repository must not steer us to the user's other files.
fn link_target(repo: &Repo, path: &Path) -> Result<PathBuf> {
    let root = repo.root()?;
    let target = resolve(path);

    let is_working_file = path.starts_with(root) && !path.starts_with(repo.common_dir());
    if is_working_file && !target.starts_with(resolve(root)) {
        let path = path.to_owned();
        return Err(SetupError::LeavesWorktree { path, target }.into());
    }
    Ok(target)
}

/// Beside user-level hooks is a list of the clones that use them, so that the last removes them.
fn clone_list(repo: &Repo, host: &dyn Host, direction: Direction) -> Result<Option<Rewrite>> {
    let path = match host.user_dir() {
        Some(dir) if host.has_user_level_hooks() => dir.join("git-plan-clones"),
        _ => return Ok(None),
    };
    let old = rewrite::read(&path)?;

    let own = last_hook_run::path(repo, host);
    let own = own.to_string_lossy();
    let mut clones: Vec<&str> = old
        .lines()
        .filter(|line| *line != own && Path::new(line).exists())
        .collect();
    if direction == Direction::Add {
        clones.push(&own);
    }
    clones.sort_unstable();

    let new = clones.iter().map(|line| format!("{line}\n")).collect();
    Ok(Some(Rewrite { path, old, new }))
}

/// Writes every file but those in `shared`.
fn apply(repo: &Repo, rewrites: &[Rewrite], shared: &[PathBuf]) -> Result<Vec<FileChange>> {
    let root = resolve(repo.root()?);

    let mut files = Vec::new();
    for rewrite in rewrites {
        let path = &rewrite.path;
        let change = if shared.contains(path) && !rewrite.changes_nothing() {
            FileOutcome::Shared
        } else {
            rewrite
                .apply(&root)
                .trying(|| format!("write {}", path.display()))?
        };
        if !matches!(change, FileOutcome::Unchanged | FileOutcome::Shared) {
            work::note_own_file(repo, path)?;
        }
        files.push(FileChange {
            path: path.strip_prefix(&root).unwrap_or(path).into(),
            change,
        });
    }
    Ok(files)
}
