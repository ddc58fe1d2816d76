//! Fetching and pushing with the user's own `git`, so that their credentials, proxies and hooks apply.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::process::{Command, Output};

use crate::base::text;
use crate::git::program::Git;
use crate::model::session::ObjectId;
use crate::system::process::{ProcessError, Running, succeed};

type Result<T> = std::result::Result<T, ProcessError>;

pub struct Transport<'a> {
    pub git: Git,
    pub remote: &'a str,
    /// A locked, empty file. Git gets it as its input, so a git that outlives us still holds the lock.
    pub turn: &'a File,
}

/// What the remote did with one ref.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PushOutcome {
    Moved,
    /// It was there already.
    Unchanged,
    /// With git's own words. After a broken connection the ref may have moved all the same.
    Failed(String),
}

/// The outcome of one push.
pub struct PushReport {
    refs: HashMap<String, PushOutcome>,
    said: String,
}

impl PushReport {
    pub fn of(&self, remote_ref: &str) -> PushOutcome {
        self.refs
            .get(remote_ref)
            .cloned()
            .unwrap_or_else(|| PushOutcome::Failed(self.said.clone()))
    }

    /// Reads `git push --porcelain`: a line of `flag TAB from:to TAB summary` for each ref.
    fn read(output: &Output) -> Self {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let causes: Vec<_> = stderr
            .lines()
            .map(str::trim)
            .filter(|line| !line.starts_with("hint:") && !line.starts_with("error: failed to push"))
            .collect();
        let said = text::printable(&text::shorten(causes.join("\n").trim(), 2000)).into_owned();
        let outcome = |line: &str| {
            let [flag, refs, summary] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else {
                return None;
            };
            let pushed = match flag {
                "=" => PushOutcome::Unchanged,
                "!" => PushOutcome::Failed(
                    format!("{}\n{said}", text::printable(summary))
                        .trim()
                        .to_owned(),
                ),
                _ => PushOutcome::Moved,
            };
            Some((refs.split_once(':')?.1.to_owned(), pushed))
        };
        let refs = String::from_utf8_lossy(&output.stdout)
            .lines()
            .filter_map(outcome)
            .collect();
        Self {
            refs,
            said: if said.is_empty() {
                "git, or its pre-push hook, gave no reason".into()
            } else {
                said
            },
        }
    }
}

impl Transport<'_> {
    /// Makes the tracking refs that `refspecs` name match the remote. Nothing else is written.
    pub fn fetch(&self, refspecs: &[String]) -> Result<()> {
        let mut command = self.git.command();
        command.args([
            "fetch",
            "--quiet",
            "--prune",
            "--refmap=",
            "--no-tags",
            "--no-prune-tags",
        ]);
        command.args([
            "--no-write-fetch-head",
            "--no-auto-maintenance",
            "--no-recurse-submodules",
        ]);
        let output = self.run(command, refspecs)?;
        if output.status.success() {
            Ok(())
        } else {
            Err(ProcessError::failed("git fetch", &output))
        }
    }

    /// The remote's refs that match `patterns`, as they are now.
    pub fn list(&self, patterns: &[String]) -> Result<Vec<(String, ObjectId)>> {
        let mut command = self.git.command();
        command.args(["ls-remote", "--refs"]);

        let output = self.run(command, patterns)?;
        if !output.status.success() {
            return Err(ProcessError::failed("git ls-remote", &output));
        }

        let entry = |line: &str| {
            let (tip, name) = line.split_once('\t')?;
            Some((name.to_owned(), tip.parse().ok()?))
        };
        let listing = String::from_utf8_lossy(&output.stdout);
        Ok(listing.lines().filter_map(entry).collect())
    }

    /// Each ref moves forward or not at all, whatever becomes of the others.
    pub fn push(&self, refspecs: &[String]) -> Result<PushReport> {
        Ok(PushReport::read(&self.run(self.push_command(), refspecs)?))
    }

    /// Pushes `refspecs` and removes the `old` refs, together or not at all, and only if each of those
    /// is still at the commit given.
    pub fn push_in_place_of(
        &self,
        refspecs: &[String],
        old: &[(String, ObjectId)],
    ) -> Result<PushReport> {
        let mut command = self.push_command();
        command.arg("--atomic").args(
            old.iter()
                .map(|(name, tip)| format!("--force-with-lease={name}:{tip}")),
        );
        let removals = old.iter().map(|(name, _)| format!(":{name}"));
        Ok(PushReport::read(&self.run(
            command,
            &refspecs.iter().cloned().chain(removals).collect::<Vec<_>>(),
        )?))
    }

    fn push_command(&self) -> Command {
        let mut command = self.git.command();
        command.args([
            "push",
            "--porcelain",
            "--no-follow-tags",
            "--recurse-submodules=no",
        ]);
        command
    }

    fn run(&self, mut command: Command, refspecs: &[String]) -> Result<Output> {
        command.arg("--").arg(self.remote).args(refspecs);
        if !io::stderr().is_terminal() {
            command.env("GIT_TERMINAL_PROMPT", "0");
        }
        // Apart, a kill of our group leaves no lock of git's behind; but then ssh could not use the terminal.
        if File::open("/dev/tty").is_err() {
            command.apart();
        }
        let output = self
            .turn
            .try_clone()
            .and_then(|turn| command.stdin(turn).output());
        output.map_err(|source| ProcessError::start(&command, source))
    }
}

impl Git {
    /// Moves the checked-out branch, the index and the files to `to`, unless that would lose a change.
    pub fn reset_keeping_changes(&self, to: ObjectId) -> Result<()> {
        let mut command = self.plumbing();
        command.args(["reset", "--quiet", "--keep", &to.to_string()]);
        succeed("git reset", command.apart(), b"").map(drop)
    }
}
