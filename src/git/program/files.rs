//! Asking git about the working files. Nothing here writes an object or the index.

use std::path::Path;
use std::process::Command;

use super::{Git, Result};
use crate::model::session::ObjectId;
use crate::system::process::{ProcessError, capture, succeed};

impl Git {
    /// A call that may run clean filters. LFS's keeps a copy of each file, which goes to `lfs_storage`.
    fn filtering(&self, lfs_storage: Option<&Path>) -> Command {
        let mut command = self.plumbing();
        command.args(["--no-optional-locks", "-c", "core.safecrlf=false"]);
        if let Some(folder) = lfs_storage {
            let mut setting = std::ffi::OsString::from("lfs.storage=");
            setting.push(folder);
            command.arg("-c").arg(setting);
        }
        command
    }

    /// HEAD and every path that differs from it, in porcelain format 2, whatever the user has it hide.
    pub fn status(&self, lfs_storage: Option<&Path>) -> Result<Vec<u8>> {
        let mut command = self.filtering(lfs_storage);
        // Unlike options, settings reach the `git status` that runs in each submodule.
        command.args(["-c", "status.showUntrackedFiles=all"]);
        command.args(["-c", "diff.ignoreSubmodules=none"]);
        command.args(["status", "--porcelain=v2", "-z", "--branch"]);
        command.args(["--no-ahead-behind", "--no-renames"]);
        command.arg("--ignore-submodules=none");
        // The check below reads a message, so it must not be translated.
        command.env("LANGUAGE", "en");

        let output = capture(&mut command, b"")?;
        // Git passes over a folder or a file that it may not look at, with a warning and status 0.
        let is_partial = String::from_utf8_lossy(&output.stderr).lines().any(|line| {
            line.contains("could not open directory")
                || (line.ends_with("Permission denied") && !line.starts_with("warning:"))
        });
        if !output.status.success() || is_partial {
            return Err(ProcessError::failed("git status", &output));
        }
        Ok(output.stdout)
    }

    /// The index, as `tag SP mode SP id SP stage TAB path NUL`.
    pub fn index_entries(&self) -> Result<Vec<u8>> {
        let mut command = self.command();
        command.args(["ls-files", "--stage", "-v", "-z", "--sparse"]);
        succeed("git ls-files", &mut command, b"")
    }

    /// The attributes that `paths` have, as `path NUL name NUL value NUL`.
    pub fn attributes(&self, paths: &[&[u8]]) -> Result<Vec<u8>> {
        let mut command = self.command();
        command.args(["check-attr", "--all", "-z", "--stdin"]);

        let mut input = paths.join(&0);
        input.push(0);
        succeed("git check-attr", &mut command, &input)
    }

    /// The ids that `git add` would give the files at `paths`, in the same order.
    pub fn hash_files(&self, paths: &[&[u8]], lfs_storage: Option<&Path>) -> Result<Vec<ObjectId>> {
        let mut command = self.filtering(lfs_storage);
        command.args(["hash-object", "--stdin-paths"]);

        let input: String = paths.iter().map(|path| quoted_line(path)).collect();
        let output = capture(&mut command, input.as_bytes())?;
        let ids: Vec<_> = String::from_utf8_lossy(&output.stdout)
            .lines()
            .map_while(|id| id.parse().ok())
            .collect();
        if !output.status.success() || ids.len() != paths.len() {
            return Err(ProcessError::failed("git hash-object", &output));
        }
        Ok(ids)
    }

    /// Whether this worktree is a sparse checkout.
    pub fn is_sparse(&self) -> Result<bool> {
        let mut command = self.command();
        command.args([
            "config",
            "--type=bool",
            "--default=false",
            "core.sparseCheckout",
        ]);
        Ok(succeed("git config", &mut command, b"")?.starts_with(b"true"))
    }

    /// Whether git is set to ignore any of `paths`.
    pub fn ignores_any(&self, paths: &[String]) -> Result<bool> {
        let mut command = self.command();
        command
            .args(["check-ignore", "--no-index", "--"])
            .args(paths);

        let output = capture(&mut command, b"")?;
        match output.status.code() {
            Some(0) => Ok(true),
            Some(1) => Ok(false),
            _ => Err(ProcessError::failed("git check-ignore", &output)),
        }
    }
}

/// `path` in git's C quoting, which lets it hold any byte.
fn quoted_line(path: &[u8]) -> String {
    let escaped: String = path.iter().map(|byte| format!("\\{byte:03o}")).collect();
    format!("\"{escaped}\"\n")
}
