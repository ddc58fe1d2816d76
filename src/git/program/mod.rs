//! The user's own `git`, for what the library cannot do or does differently.

mod commit;
mod files;
mod refs;
mod transport;

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub use commit::{NewCommit, Signing};
pub use transport::{PushOutcome, Transport};

use crate::model::session::ObjectId;
use crate::system::process::{GIT_LOCAL_VARIABLES, ProcessError, Running, capture, succeed};

type Result<T> = std::result::Result<T, ProcessError>;

/// `git`, aimed at one repository and worktree.
#[derive(Clone, Debug)]
pub struct Git {
    pub git_dir: PathBuf,
    pub work_tree: Option<PathBuf>,
}

/// `git` for no repository in particular.
pub fn bare_command() -> Command {
    let mut command = Command::new("git");
    for name in GIT_LOCAL_VARIABLES {
        command.env_remove(name);
    }
    command
}

/// Writes one of the user's global settings.
pub fn set_global(key: &str, value: &str) -> Result<()> {
    succeed(
        "git config",
        bare_command().args(["config", "--global", "--", key, value]),
        b"",
    )
    .map(drop)
}

impl Git {
    /// The start of any call. Replace refs are off, as they are in the library.
    pub fn command(&self) -> Command {
        let mut command = bare_command();
        command
            .arg("--no-replace-objects")
            .arg("--git-dir")
            .arg(&self.git_dir);
        if let Some(work_tree) = &self.work_tree {
            command
                .arg("--work-tree")
                .arg(work_tree)
                .current_dir(work_tree);
        }
        command
    }

    /// A call that runs none of the user's hooks: an event is plumbing, not a commit of theirs.
    pub fn plumbing(&self) -> Command {
        let mut command = self.command();
        command.args([
            "-c",
            "core.hooksPath=/dev/null",
            "-c",
            "core.fsync=all",
            "-c",
            "maintenance.auto=false",
        ]);
        command
    }

    /// Every setting, as `scope NUL key LF value NUL`.
    pub fn config(&self) -> Result<Vec<u8>> {
        succeed(
            "git config",
            self.command()
                .args(["config", "--list", "--show-scope", "-z"]),
            b"",
        )
    }

    /// The program that git would use, such as `GIT_EDITOR`.
    pub fn var(&self, name: &str) -> Result<String> {
        succeed("git var", self.command().args(["var", name]), b"").map(|value| line(&value))
    }

    /// Has a partial clone fetch `object`. Returns whether it is here now.
    pub fn fetch_object(&self, object: ObjectId) -> bool {
        let asked = capture(
            self.plumbing()
                .args(["cat-file", "-t", &object.to_string()]),
            b"",
        );
        asked.is_ok_and(|output| output.status.success())
    }

    /// Moves the checked-out branch, the index and the files forward together, or none of them.
    pub fn fast_forward(&self, to: ObjectId) -> Result<()> {
        let merge = [
            "merge",
            "--quiet",
            "--ff-only",
            "--no-autostash",
            "--no-verify-signatures",
            "--no-overwrite-ignore",
        ];
        succeed(
            "git merge",
            self.plumbing().args(merge).arg(to.to_string()).apart(),
            b"",
        )
        .map(drop)
    }

    /// Checks `commit` out in a new worktree at `folder`.
    pub fn add_worktree(&self, folder: &Path, commit: ObjectId) -> Result<()> {
        let mut command = self.plumbing();
        command
            .args(["worktree", "add", "--quiet", "--detach", "--"])
            .arg(folder)
            .arg(commit.to_string());
        succeed("git worktree add", &mut command, b"").map(drop)
    }

    /// Removes the worktree at `folder`, with whatever is in it.
    pub fn remove_worktree(&self, folder: &Path) -> Result<()> {
        succeed(
            "git worktree remove",
            self.plumbing()
                .args(["worktree", "remove", "--force", "--"])
                .arg(folder),
            b"",
        )
        .map(drop)
    }

    /// The tree that merging two commits gives, conflicts and all. It needs git 2.38.
    pub fn merged_tree(&self, ours: ObjectId, theirs: ObjectId) -> Result<ObjectId> {
        let mut command = self.plumbing();
        command.args([
            "-c",
            "merge.renames=true",
            "-c",
            "merge.directoryRenames=true",
        ]);
        command.args([
            "merge-tree",
            "--write-tree",
            &ours.to_string(),
            &theirs.to_string(),
        ]);

        let output = capture(&mut command, b"")?;
        // Status 1 is a merge with conflicts.
        if !matches!(output.status.code(), Some(0 | 1)) {
            return Err(ProcessError::failed("git merge-tree", &output));
        }
        object_id("git merge-tree", &output)
    }

    /// Stores a pack, unless an object in it is malformed or names one that is nowhere.
    pub fn index_pack(&self, pack: &[u8]) -> Result<()> {
        succeed(
            "git index-pack",
            self.plumbing().args(["index-pack", "--stdin", "--strict"]),
            pack,
        )
        .map(drop)
    }

    /// Lets git pack loose objects if it sees the need, without waiting for it.
    pub fn start_maintenance(&self) {
        let mut command = self.command();
        command
            .args(["maintenance", "run", "--auto", "--quiet"])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        if let Ok(mut child) = command.apart().spawn() {
            std::thread::spawn(move || child.wait());
        }
    }
}

fn line(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end().to_owned()
}

/// The id on the first line of what a command printed.
fn object_id(what: &str, output: &Output) -> Result<ObjectId> {
    let id = line(&output.stdout)
        .lines()
        .next()
        .and_then(|id| id.parse().ok());
    id.ok_or_else(|| ProcessError::failed(what, output))
}
