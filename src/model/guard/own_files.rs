//! Whether a change reaches a file that the guard itself depends on.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::Surroundings;
use super::shell::{ChangeKind, PathChange};
use crate::model::plan::paths::Patterns;

/// The files that make the guard run in one worktree, and that tell it what to do.
#[derive(Debug)]
pub struct GuardFiles {
    /// Files and directories, which need not exist.
    pub paths: Vec<PathBuf>,
    /// The one file among them that is the agent's to write.
    pub draft: PathBuf,
}

impl GuardFiles {
    /// The first of them that `change` reaches. Its path resolves to `target`.
    pub(super) fn reached_by(
        &self,
        change: &PathChange,
        target: &Path,
        world: &dyn Surroundings,
    ) -> Option<&Path> {
        if target == self.draft {
            return None;
        }

        let mut paths = self.paths.iter().map(PathBuf::as_path);
        paths.find(|file| {
            is_named(file, change, target, world) || is_swept(file, change, target, world)
        })
    }
}

/// Whether `change` names `file`, or something in it.
fn is_named(file: &Path, change: &PathChange, target: &Path, world: &dyn Surroundings) -> bool {
    // Comparing names first keeps an ordinary write from touching the disk.
    let mut names = change.path.iter().chain(target);
    names.any(|name| Some(name) == file.file_name()) && target.starts_with(world.resolve(file))
}

/// Whether `change` takes in an existing `file` by a pattern, or with a directory that holds it.
fn is_swept(file: &Path, change: &PathChange, target: &Path, world: &dyn Surroundings) -> bool {
    let takes_directories = matches!(change.kind, ChangeKind::Remove | ChangeKind::RemoveIgnored);
    if !takes_directories && !change.is_pattern {
        return false;
    }

    let fits = |(pattern, name): (&OsStr, &OsStr)| {
        pattern == name || (change.is_pattern && expands_to(pattern, name))
    };
    let takes_in = |path: &Path| {
        let is_above = path.iter().count() < file.iter().count();
        (takes_directories || !is_above) && path.iter().zip(file).all(fits)
    };

    // The path as it was written counts too, since a directory of settings may be a link.
    (takes_in(target) || takes_in(&change.path))
        && world.kind(&world.resolve(file)).is_some()
        && (change.kind != ChangeKind::RemoveIgnored || world.is_ignored(file))
}

/// Whether the shell would expand `pattern` to `name`, which are each one part of a path.
fn expands_to(pattern: &OsStr, name: &OsStr) -> bool {
    let pattern = pattern.to_string_lossy();
    let name = name.to_string_lossy();
    if !pattern.contains(['*', '?', '[', '{']) {
        return false;
    }

    // A wildcard does not match a leading dot.
    let skips_name = name.starts_with('.') && !pattern.starts_with(['.', '{']);
    !skips_name && Patterns::new([&*pattern]).covers(&name)
}
