//! Fetching and pushing with the user's own `git`, so that their credentials, proxies and hooks apply.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::process::{Command, Output};
use std::time::Duration;

use super::Git;
use super::push_report::PushReport;
use crate::model::session::ObjectId;
use crate::system::process::{ProcessError, Running, capture_unattended};

type Result<T> = std::result::Result<T, ProcessError>;

pub struct Transport<'a> {
    pub git: Git,
    pub remote: &'a str,
    /// A locked, empty file. Git gets it as its input, so a git that outlives us still holds the lock.
    pub turn: &'a File,
    /// How long each call may take, if nobody is there to answer a prompt or to interrupt it.
    pub limit: Option<Duration>,
}

impl Transport<'_> {
    /// Makes the tracking refs that `refspecs` name match the remote. Nothing else is written.
    pub fn fetch(&self, refspecs: &[String]) -> Result<()> {
        let mut command = self.git.command();
        self.pass_over_other_sessions(&mut command, refspecs);
        command.args(["fetch", "--quiet", "--prune", "--refmap="]);
        command.args(["--no-tags", "--no-prune-tags", "--no-write-fetch-head"]);
        command.args(["--no-auto-maintenance", "--no-recurse-submodules"]);

        let output = self.run("git fetch", command, refspecs)?;
        if !output.status.success() {
            return Err(ProcessError::failed("git fetch", &output));
        }
        Ok(())
    }

    /// Git reads the commit of every ref that it has, to check what it fetched. This spares it the
    /// sessions that `refspecs` do not write to. Git before 2.41 ignores the setting.
    fn pass_over_other_sessions(&self, command: &mut Command, refspecs: &[String]) {
        let tracked = format!("refs/remotes/{}/plan/", self.remote);
        for folder in ["refs/heads/plan/", "refs/plans/", &tracked] {
            command.args(["-c", &format!("fetch.hideRefs={folder}")]);
        }

        for (_, target) in refspecs.iter().filter_map(|one| one.split_once(':')) {
            let target = target.trim_end_matches('*');
            command.args(["-c", &format!("fetch.hideRefs=!{target}")]);
        }
    }

    /// The remote's refs that match `patterns`, as they are now.
    pub fn list(&self, patterns: &[String]) -> Result<Vec<(String, ObjectId)>> {
        let mut command = self.git.command();
        command.args(["ls-remote", "--refs"]);

        let output = self.run("git ls-remote", command, patterns)?;
        if !output.status.success() {
            return Err(ProcessError::failed("git ls-remote", &output));
        }

        let listing = String::from_utf8_lossy(&output.stdout);
        Ok(listing.lines().filter_map(listed_ref).collect())
    }

    /// Each ref moves forward or not at all, whatever becomes of the others.
    pub fn push(&self, refspecs: &[String]) -> Result<PushReport> {
        let output = self.run("git push", self.push_command(), refspecs)?;
        Ok(PushReport::read(&output))
    }

    /// Pushes one of the user's own branches under its name.
    pub fn push_branch(&self, name: &str, sets_upstream: bool) -> Result<PushReport> {
        let mut command = self.push_command();
        if sets_upstream {
            command.arg("--set-upstream");
        }

        let output = self.run("git push", command, &[format!("{name}:{name}")])?;
        Ok(PushReport::read(&output))
    }

    /// Pushes `refspecs` and removes any `old` refs, together or not at all, and only if each of those
    /// is still at the commit given.
    pub fn push_in_place_of(
        &self,
        refspecs: &[String],
        old: &[(String, ObjectId)],
    ) -> Result<PushReport> {
        let mut command = self.push_command();
        command.arg("--atomic");

        let mut refspecs = refspecs.to_vec();
        for (name, tip) in old {
            command.arg(format!("--force-with-lease={name}:{tip}"));
            refspecs.push(format!(":{name}"));
        }

        let output = self.run("git push", command, &refspecs)?;
        Ok(PushReport::read(&output))
    }

    fn push_command(&self) -> Command {
        let mut command = self.git.command();
        command.args(["push", "--porcelain", "--no-follow-tags"]);
        command.arg("--recurse-submodules=no");
        command
    }

    fn run(&self, what: &str, mut command: Command, refspecs: &[String]) -> Result<Output> {
        command.arg("--").arg(self.remote).args(refspecs);
        let turn = self.turn.try_clone();
        let turn = turn.map_err(|source| ProcessError::start(&command, source))?;
        command.stdin(turn);

        if let Some(limit) = self.limit {
            command.env("GIT_TERMINAL_PROMPT", "0");
            command.env("GCM_INTERACTIVE", "never");
            command.env("SSH_ASKPASS_REQUIRE", "never");
            return capture_unattended(what, limit, &mut command);
        }

        if !io::stderr().is_terminal() {
            command.env("GIT_TERMINAL_PROMPT", "0");
        }

        // In its own process group git survives a kill of ours, and leaves no lock behind. But ssh
        // could not use the terminal from there.
        if File::open("/dev/tty").is_err() {
            command.apart();
        }

        let output = command.output();
        output.map_err(|source| ProcessError::start(&command, source))
    }
}

/// Reads `id TAB name`.
fn listed_ref(line: &str) -> Option<(String, ObjectId)> {
    let (tip, name) = line.split_once('\t')?;
    Some((name.to_owned(), tip.parse().ok()?))
}
