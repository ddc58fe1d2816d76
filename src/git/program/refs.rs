//! Moving refs with `git update-ref`.

use super::{Git, Result};
use crate::model::session::ObjectId;
use crate::system::process::{Running, succeed};

impl Git {
    /// Runs an `update-ref --stdin` transaction. It runs apart, so that killing us never leaves a lock
    /// of git's behind; and it commits only if all of it arrived.
    pub fn update_refs(&self, lines: &str) -> Result<()> {
        let mut command = self.plumbing();
        let patience = [
            "core.filesRefLockTimeout=2000",
            "core.packedRefsTimeout=5000",
            "reftable.lockTimeout=2000",
        ];
        for setting in patience.into_iter().chain(["core.logAllRefUpdates=false"]) {
            command.args(["-c", setting]);
        }
        succeed(
            "git update-ref",
            command.args(["update-ref", "--stdin"]).apart(),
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
            "-c",
            "core.logAllRefUpdates=false",
            "update-ref",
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
