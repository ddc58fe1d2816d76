//! Finding a repository, and moving its refs with `git update-ref`.

use std::path::{Path, PathBuf};

use super::{Git, Result, bare_command, line};
use crate::git::reflog::Reflog;
use crate::model::session::ObjectId;
use crate::system::process::{Running, capture, succeed};

impl Git {
    /// The git directory that git finds from `folder`. `None` if it finds none, or refuses its owner.
    pub fn discover(folder: &Path) -> Result<Option<PathBuf>> {
        let mut command = bare_command();
        command
            .current_dir(folder)
            .args(["rev-parse", "--absolute-git-dir"]);
        let output = capture(&mut command, b"")?;
        Ok(output.status.success().then(|| line(&output.stdout).into()))
    }

    /// Runs an `update-ref --stdin` transaction. It runs apart, so that killing us never leaves a lock
    /// of git's behind; and it commits only if all of it arrived.
    pub(in crate::git) fn update_refs(&self, lines: &str, reflog: &Reflog) -> Result<()> {
        let mut command = self.plumbing();
        let patience = [
            "core.filesRefLockTimeout=2000",
            "core.packedRefsTimeout=5000",
            "reftable.lockTimeout=2000",
        ];
        for setting in patience {
            command.args(["-c", setting]);
        }
        command.args(["update-ref", "-m", &reflog.message, "--stdin"]);
        if reflog.creates {
            command.arg("--create-reflog");
        }
        succeed(
            "git update-ref",
            command.apart(),
            format!("start\n{lines}commit\n").as_bytes(),
        )
        .map(drop)
    }

    /// Creates all of `refs` or none, and like `git fetch` does not wait for the disk after each.
    pub fn create_refs(&self, refs: &[(&str, ObjectId)]) -> Result<()> {
        let lines: String = refs
            .iter()
            .map(|(name, tip)| format!("create {name} {tip}\n"))
            .collect();
        let mut command = self.plumbing();
        command.args([
            "-c",
            "core.fsync=none",
            "update-ref",
            "-m",
            "git plan: receive",
            "--stdin",
        ]);
        succeed(
            "git update-ref",
            command.apart(),
            format!("start\n{lines}commit\n").as_bytes(),
        )
        .map(drop)
    }
}
