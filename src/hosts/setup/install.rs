//! Sets a host up, or undoes that. Every file is worked out before any is written.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;

use super::SetupError;
use super::files::{Target, targets};
use crate::base::error::{Result, Trying};
use crate::git::Repo;
use crate::hosts::hook::{Host, pulse, resolve};

/// What `setup` did.
#[derive(Debug, Serialize)]
pub struct Setup {
    pub host: Host,
    pub removed: bool,
    pub files: Vec<FileChange>,
    /// Whether the hooks will find the program.
    pub on_path: bool,
}

#[derive(Debug, Serialize)]
pub struct FileChange {
    /// Relative to the worktree's root, if it is inside.
    pub path: PathBuf,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Created,
    Updated,
    Deleted,
    Unchanged,
    /// Our part stays, since another host or clone uses it.
    Shared,
}

/// A file's text before and after.
struct Edit {
    path: PathBuf,
    old: String,
    new: String,
    is_shared: bool,
}

/// How much of a host's set-up is in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    Absent,
    Partial,
    Complete,
}

impl Repo {
    pub fn set_up(&self, host: Host) -> Result<Setup> {
        let mut edits = self.edits(host, true)?;
        edits.extend(self.clone_list(host, true)?);
        let setup = self.apply(host, edits, false)?;
        // New hooks have yet to show that they run.
        let pulse = pulse::path(self, host);
        if !pulse.exists()
            || setup
                .files
                .first()
                .is_some_and(|hooks| hooks.change != Change::Unchanged)
        {
            self.write_local(&pulse, b"")?;
        }
        Ok(setup)
    }

    pub fn remove_set_up(&self, host: Host) -> Result<Setup> {
        let mut edits = self.edits(host, false)?;
        let clones = self.clone_list(host, false)?;
        let mut shared: Vec<PathBuf> = Vec::new();
        if clones.as_ref().is_some_and(|list| !list.new.is_empty()) {
            shared.extend(edits.first().map(|hooks| hooks.path.clone()));
        }
        for other in Host::ALL.into_iter().filter(|other| *other != host) {
            if self
                .presence(other)
                .is_ok_and(|presence| presence != Presence::Absent)
            {
                shared.extend(
                    self.targets(other)?
                        .iter()
                        .map(|target| resolve(&target.path)),
                );
            }
        }
        edits
            .iter_mut()
            .for_each(|edit| edit.is_shared = shared.contains(&edit.path));
        edits.extend(clones);
        let setup = self.apply(host, edits, true)?;
        let pulse = pulse::path(self, host);
        or_absent(fs::remove_file(&pulse)).trying(|| format!("remove {}", pulse.display()))?;
        Ok(setup)
    }

    pub(super) fn presence(&self, host: Host) -> Result<Presence> {
        let has_hooks = self.targets(host)?.first().is_some_and(|hooks| {
            fs::read_to_string(&hooks.path)
                .is_ok_and(|text| text.contains("git-plan hook ") || text.contains("GitPlan"))
        });
        if !has_hooks || (host == Host::Gemini && !pulse::path(self, host).exists()) {
            return Ok(Presence::Absent);
        }
        let is_complete = self
            .edits(host, true)?
            .iter()
            .all(|edit| edit.old == edit.new);
        Ok(if is_complete {
            Presence::Complete
        } else {
            Presence::Partial
        })
    }

    /// When the file that holds the hooks of `host` was last written.
    pub(super) fn hooks_changed(&self, host: Host) -> Result<Option<SystemTime>> {
        Ok(self
            .targets(host)?
            .first()
            .and_then(|hooks| hooks.path.metadata().ok()?.modified().ok()))
    }

    fn targets(&self, host: Host) -> Result<Vec<Target>> {
        Ok(targets(host, self.root()?, self.raw().commondir()))
    }

    fn edits(&self, host: Host, add: bool) -> Result<Vec<Edit>> {
        let root = self.root()?;
        let edit = |Target { path: named, part }| {
            // A link is written through, but a repository must not steer us to the user's other files.
            let path = resolve(&named);
            if named.starts_with(root)
                && !named.starts_with(self.raw().commondir())
                && !path.starts_with(resolve(root))
            {
                return Err(SetupError::LeavesWorktree {
                    path: named,
                    target: path,
                }
                .into());
            }
            let old = read(&path)?;
            let new = if add {
                part.add(&old)
            } else {
                part.remove(&old)
            };
            let new = new.map_err(|why| SetupError::Unreadable { path: named, why })?;
            Ok(Edit {
                path,
                old,
                new,
                is_shared: false,
            })
        };
        self.targets(host)?.into_iter().map(edit).collect()
    }

    /// Gemini's hooks are in the user's settings, so a list beside them tells when the last clone is done.
    fn clone_list(&self, host: Host, add: bool) -> Result<Option<Edit>> {
        let Some(dir) = host.user_dir().filter(|_| host == Host::Gemini) else {
            return Ok(None);
        };
        let (path, own) = (
            dir.join("git-plan-clones"),
            pulse::path(self, host).to_string_lossy().into_owned(),
        );
        let old = read(&path)?;
        let mut clones: Vec<&str> = old
            .lines()
            .filter(|line| *line != own && Path::new(line).exists())
            .collect();
        clones.extend(add.then_some(own.as_str()));
        clones.sort_unstable();
        let new = clones.iter().map(|line| format!("{line}\n")).collect();
        Ok(Some(Edit {
            path,
            old,
            new,
            is_shared: false,
        }))
    }

    fn apply(&self, host: Host, edits: Vec<Edit>, removed: bool) -> Result<Setup> {
        let root = resolve(self.root()?);
        let mut files = Vec::new();
        for edit in edits {
            let change = edit
                .apply(&root)
                .trying(|| format!("write {}", edit.path.display()))?;
            files.push(FileChange {
                path: edit.path.strip_prefix(&root).unwrap_or(&edit.path).into(),
                change,
            });
        }
        Ok(Setup {
            host,
            removed,
            files,
            on_path: super::on_path().is_some(),
        })
    }
}

impl Edit {
    fn apply(&self, root: &Path) -> io::Result<Change> {
        if self.old == self.new {
            return Ok(Change::Unchanged);
        }
        if self.is_shared {
            return Ok(Change::Shared);
        }
        if self.new.is_empty() {
            fs::remove_file(&self.path)?;
            // Only an empty directory can be removed.
            let _ = self
                .path
                .ancestors()
                .skip(1)
                .take_while(|dir| dir.starts_with(root))
                .try_for_each(fs::remove_dir);
            return Ok(Change::Deleted);
        }
        let dir = self.path.parent().unwrap_or(root);
        fs::create_dir_all(dir)?;
        let mut file = tempfile::Builder::new().make_in(dir, |path| fs::File::create_new(path))?;
        let existing = fs::metadata(&self.path).ok();
        if let Some(existing) = &existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.write_all(self.new.as_bytes())?;
        file.persist(&self.path)?;
        Ok(if existing.is_some() {
            Change::Updated
        } else {
            Change::Created
        })
    }
}

fn read(path: &Path) -> Result<String> {
    or_absent(fs::read_to_string(path)).trying(|| format!("read {}", path.display()))
}

fn or_absent<T: Default>(result: io::Result<T>) -> io::Result<T> {
    result.or_else(|error| {
        if error.kind() == ErrorKind::NotFound {
            Ok(T::default())
        } else {
            Err(error)
        }
    })
}
