//! Runs a step's command: stdin closed, a time limit, and nothing left running afterwards.

mod bash;
mod group;
#[cfg(test)]
mod tests;

pub use bash::set_inherited_variables;

use std::ffi::OsString;
use std::fmt;
use std::io;
use std::mem;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use bash::Report;
use group::ProcessGroup;

use super::{GIT_LOCAL_VARIABLES, ProcessError};
use crate::base::text::{Digest, Digester};
use crate::model::proof::TestTally;

/// The longest wait before the time limit and the watcher are asked again.
const TICK: Duration = Duration::from_millis(100);
/// How long output is still read after the end, from a process that left the group.
const GRACE: Duration = Duration::from_millis(500);
const TAIL_BYTES: usize = 8 * 1024;
/// What pytest and unittest exit with when they find no test.
const NO_TESTS_CODE: i32 = 5;

/// The name and the value of an environment variable.
pub type Variable = (&'static str, OsString);

/// Whoever follows a running command.
pub trait Watcher {
    fn started(&mut self, _command: &str) {}

    /// Takes its stdout and stderr, in the order written.
    fn output(&mut self, _bytes: &[u8]) {}

    /// Asked several times a second. `true` stops the command.
    fn cancelled(&mut self) -> bool {
        false
    }
}

/// For a command that nobody follows.
impl Watcher for () {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    /// Nothing failed, but its test runner found no test or skipped them all.
    NoTestsRan,
    TimedOut(Duration),
    Cancelled,
}

impl Ending {
    /// Whether it ran to its end, and so said something about the files.
    pub fn is_verdict(&self) -> bool {
        matches!(self, Self::Exited(_) | Self::NoTestsRan)
    }

    /// Whether it failed because a program is missing or not executable.
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Exited(status) if matches!(status.code(), Some(126 | 127)))
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => match status.code() {
                Some(code) => write!(f, "exited with {code}"),
                None => write!(f, "was ended by {status}"),
            },
            Self::NoTestsRan => f.write_str("ran no tests"),
            Self::TimedOut(limit) => write!(f, "timed out after {} s", limit.as_secs()),
            Self::Cancelled => f.write_str("was cancelled"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Checked {
    pub ending: Ending,
    pub duration: Duration,
    /// The digest of all that it printed.
    pub output: Digest,
    /// The last of what it printed, as it was printed.
    pub tail: String,
}

impl Checked {
    pub fn passed(&self) -> bool {
        matches!(self.ending, Ending::Exited(status) if status.success())
    }
}

/// Runs `script` with `bash` in `folder`. `model::shell` says which of its failures count.
pub fn run(
    script: &str,
    folder: &Path,
    limit: Duration,
    watcher: &mut dyn Watcher,
) -> Result<Checked, ProcessError> {
    run_with(script, folder, &[], limit, watcher)
}

/// As [`run`], with `variables` in place of this process's own of those names.
pub fn run_with(
    script: &str,
    folder: &Path,
    variables: &[Variable],
    limit: Duration,
    watcher: &mut dyn Watcher,
) -> Result<Checked, ProcessError> {
    let mut group = ProcessGroup::take()?;
    let mut command = bash::command(script, folder);
    command.envs(variables.iter().cloned());

    watcher.started(script);
    let started = Instant::now();
    let mut run = Run::new(bash::start(command, &mut group)?, watcher);
    let ending = run.wait(started, limit).map_err(bash::cannot_run)?;
    let duration = started.elapsed();

    group.kill();
    run.read_remaining_output();
    group.give_back();

    let ending = run.by_its_tests(ending);
    Ok(run.finish(ending, duration))
}

/// A program that is no check, such as an agent.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub name: String,
    pub arguments: Vec<String>,
    pub variables: Vec<Variable>,
}

impl Program {
    /// A command line as a person would type it.
    pub fn shell(line: &str) -> Self {
        Self {
            name: "bash".to_owned(),
            arguments: ["--norc", "-c", "--", line].map(str::to_owned).into(),
            variables: Vec::new(),
        }
    }

    pub fn command(&self, folder: &Path) -> Command {
        let mut command = Command::new(self.executable());
        command.args(&self.arguments);
        command.current_dir(folder).env("PWD", folder);
        for name in GIT_LOCAL_VARIABLES {
            command.env_remove(name);
        }
        command.envs(self.variables.iter().cloned());
        command
    }

    /// Windows' own search would miss the `.cmd` files that npm installs, and take WSL's `bash` for Git's.
    fn executable(&self) -> OsString {
        if cfg!(windows)
            && let Ok(path) = which::which(&self.name)
        {
            return path.into();
        }
        self.name.clone().into()
    }
}

/// Runs `command` with `input` on stdin. If it is cut short or we die, its descendants end too, even
/// those in process groups of their own.
pub fn supervise(
    command: Command,
    input: &str,
    limit: Duration,
    watcher: &mut dyn Watcher,
) -> Result<Checked, ProcessError> {
    let cannot_start = |source| ProcessError::start(&command, source);
    let (output, writer) = io::pipe().map_err(cannot_start)?;
    let mut group = ProcessGroup::with_descendants(output.try_clone().map_err(cannot_start)?)?;

    let started = Instant::now();
    let reports = bash::start_with_input(command, input, (output, writer), &mut group)?;
    let mut run = Run::new(reports, watcher);
    let ending = run.wait(started, limit).map_err(bash::cannot_run)?;
    let duration = started.elapsed();

    match ending {
        Ending::Exited(_) => group.dismiss(),
        Ending::NoTestsRan | Ending::TimedOut(_) | Ending::Cancelled => drop(group),
    }
    run.read_remaining_output();
    Ok(run.finish(ending, duration))
}

/// A command that was started, and what it has printed so far.
struct Run<'a> {
    reports: Receiver<Report>,
    watcher: &'a mut dyn Watcher,
    digester: Digester,
    tally: TestTally,
    filtered_tally: TestTally,
    tail: Vec<u8>,
}

impl<'a> Run<'a> {
    fn new(reports: Receiver<Report>, watcher: &'a mut dyn Watcher) -> Self {
        Self {
            reports,
            watcher,
            digester: Digester::default(),
            tally: TestTally::default(),
            filtered_tally: TestTally::default(),
            tail: Vec::new(),
        }
    }

    /// Reads output until the command exits, runs out of time or is cancelled.
    fn wait(&mut self, started: Instant, limit: Duration) -> io::Result<Ending> {
        loop {
            match self.reports.recv_timeout(TICK) {
                Ok(Report::Output(bytes)) => self.record(&bytes),
                Ok(Report::Filtered(bytes)) => self.filtered_tally.read(&bytes),
                Ok(Report::Exit(status)) => return status.map(Ending::Exited),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(Ending::Cancelled),
            }

            if started.elapsed() > limit {
                return Ok(Ending::TimedOut(limit));
            }
            if self.watcher.cancelled() {
                return Ok(Ending::Cancelled);
            }
        }
    }

    /// Reads until the pipe closes. A process that left the group may hold it open for ever.
    fn read_remaining_output(&mut self) {
        let deadline = Instant::now() + GRACE;
        while let Some(left) = deadline.checked_duration_since(Instant::now())
            && let Ok(report) = self.reports.recv_timeout(left)
        {
            match report {
                Report::Output(bytes) => self.record(&bytes),
                Report::Filtered(bytes) => self.filtered_tally.read(&bytes),
                Report::Exit(_) => {}
            }
        }
    }

    fn record(&mut self, bytes: &[u8]) {
        self.watcher.output(bytes);
        self.digester.update(bytes);
        self.tally.read(bytes);

        self.tail.extend_from_slice(bytes);
        let excess = self.tail.len().saturating_sub(TAIL_BYTES);
        self.tail.drain(..excess);
    }

    /// `ending`, unless nothing failed only because no test ran.
    fn by_its_tests(&mut self, ending: Ending) -> Ending {
        let tally = mem::take(&mut self.tally).merge(mem::take(&mut self.filtered_tally));
        if let Ending::Exited(status) = ending
            && matches!(status.code(), Some(0 | NO_TESTS_CODE))
            && tally.no_tests_ran()
        {
            return Ending::NoTestsRan;
        }
        ending
    }

    fn finish(self, ending: Ending, duration: Duration) -> Checked {
        Checked {
            ending,
            duration,
            output: self.digester.finish(),
            tail: String::from_utf8_lossy(&self.tail).into_owned(),
        }
    }
}
