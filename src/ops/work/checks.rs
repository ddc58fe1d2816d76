//! Running one of a plan's commands, and keeping what it printed.

use std::fmt;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use tempfile::NamedTempFile;

use super::activity::{Recorder, Task};
use crate::base::error::{Advice, Class, Explain, Result, Trying};
use crate::base::text::{Digest, numbered, one_line};
use crate::git;
use crate::model::plan::{Plan, StepId};
use crate::ops::Workspace;
use crate::system::process::check::{self, Checked, Ending, Watcher};

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(30 * 60);
const MAX_LOG: usize = 16 * 1024 * 1024;

#[derive(Debug, thiserror::Error)]
#[error("{of} {ending}")]
pub struct CheckFailed {
    pub of: CheckOf,
    pub ending: Ending,
    pub log: PathBuf,
    /// The last of what it printed.
    pub tail: String,
}

/// Whose command it was.
#[derive(Debug)]
pub enum CheckOf {
    /// A step that was to be finished.
    Step(StepId),
    /// A step that was done. It and any other that failed are `reopened`.
    DoneStep { step: StepId, reopened: Vec<StepId> },
    /// The plan's own.
    Plan { command: String },
}

impl fmt::Display for CheckOf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step(step) => write!(f, "step {step} is not done: its command"),
            Self::DoneStep { step, reopened } => match reopened.as_slice() {
                [] => write!(f, "step {step} could not be checked again: its command"),
                [only] if only == step => write!(f, "step {step} is open again: its command"),
                [only] => write!(
                    f,
                    "step {only} is open again, and the command of step {step}"
                ),
                _ => write!(
                    f,
                    "{} are open again: the command of step {step}",
                    numbered("step", reopened)
                ),
            },
            Self::Plan { command } => write!(
                f,
                "the plan is not complete: its own command `{}`",
                one_line(command)
            ),
        }
    }
}

impl CheckFailed {
    pub(super) fn new(workspace: &Workspace, of: CheckOf, checked: Checked) -> Self {
        Self {
            of,
            ending: checked.ending,
            log: log_path(workspace, checked.output),
            tail: checked.tail,
        }
    }

    pub fn step(&self) -> Option<StepId> {
        match self.of {
            CheckOf::Step(step) | CheckOf::DoneStep { step, .. } => Some(step),
            CheckOf::Plan { .. } => None,
        }
    }
}

impl Explain for CheckFailed {
    fn advice(&self) -> Advice {
        let again = match self.step() {
            Some(step) => format!("`git plan done {step}`"),
            None => "`git plan complete` again".to_owned(),
        };
        let (code, way_out) = match self.ending {
            Ending::TimedOut(_) => (
                "check_timed_out",
                "`--timeout` or `plan.timeout` allows more".to_owned(),
            ),
            Ending::NoTestsRan => (
                "no_tests_ran",
                format!("have it run a test that is not skipped, then {again}"),
            ),
            _ => ("check_failed", format!("make it pass, then {again}")),
        };

        if self.tail.is_empty() {
            return Class::Refused.advise(code, way_out);
        }
        Class::Refused.advise(
            code,
            format!("{way_out}; its output is in {}", self.log.display()),
        )
    }
}

/// How long a command may run: `given`, else `plan.timeout`, else 30 minutes.
pub fn time_limit(workspace: &Workspace, given: Option<Duration>) -> Result<Duration> {
    let configured = workspace.repo.config()?.seconds("plan.timeout")?;
    Ok(given.or(configured).unwrap_or(DEFAULT_TIME_LIMIT))
}

/// Where the output with this digest is kept, if it was made in this clone. It may hold secrets.
pub fn log_path(workspace: &Workspace, output: Digest) -> PathBuf {
    logs_folder(workspace).join(format!("{}.log", &output.hex()[..16]))
}

fn logs_folder(workspace: &Workspace) -> PathBuf {
    workspace.repo.shared_dir().join("logs")
}

/// [`run_logged`] for the command of `steps`, which show as running and then, if so, as failed.
pub(super) fn run_for_steps(
    workspace: &Workspace,
    plan: &Plan,
    steps: &[StepId],
    command: &str,
    limit: Duration,
    watcher: &mut dyn Watcher,
) -> Result<Checked> {
    if steps.is_empty() {
        return run_logged(workspace, command, limit, watcher);
    }

    let session = workspace.session()?.name;
    let task = Task::Command {
        command: command.to_owned(),
    };
    let mut recorder = Recorder::start(&workspace.repo, &session, plan, steps, task, watcher)?;

    let checked = run_logged(workspace, command, limit, &mut recorder)?;
    match checked.ending {
        _ if checked.passed() => recorder.pass(),
        Ending::Cancelled => drop(recorder),
        ending => recorder.fail(&ending.to_string()),
    }
    Ok(checked)
}

/// Runs `command` at the top of the worktree, and keeps its output at [`log_path`].
pub(super) fn run_logged(
    workspace: &Workspace,
    command: &str,
    limit: Duration,
    watcher: &mut dyn Watcher,
) -> Result<Checked> {
    let root = workspace.repo.root()?;
    with_log(workspace, watcher, |logged| {
        let variables = &workspace.variables;
        Ok(check::run_with(command, root, variables, limit, logged)?)
    })
}

/// Keeps at [`log_path`] the output of the process that `run` starts.
pub fn with_log(
    workspace: &Workspace,
    watcher: &mut dyn Watcher,
    run: impl FnOnce(&mut dyn Watcher) -> Result<Checked>,
) -> Result<Checked> {
    let folder = logs_folder(workspace);
    let writing = || format!("write to {}", folder.display());
    let file = git::sharing_of(&workspace.repo)?
        .secret_temp_file(&folder)
        .trying(writing)?;

    let mut logged = Logged {
        file,
        room: MAX_LOG,
        watcher,
    };
    let checked = run(&mut logged)?;

    let kept = logged.file.persist(log_path(workspace, checked.output));
    kept.map_err(|error| error.error).trying(writing)?;
    Ok(checked)
}

struct Logged<'a> {
    file: NamedTempFile,
    room: usize,
    watcher: &'a mut dyn Watcher,
}

impl Watcher for Logged<'_> {
    fn started(&mut self, command: &str) {
        self.watcher.started(command);
    }

    fn output(&mut self, bytes: &[u8]) {
        let kept = &bytes[..bytes.len().min(self.room)];
        self.room = if self.file.write_all(kept).is_ok() {
            self.room - kept.len()
        } else {
            0
        };
        self.watcher.output(bytes);
    }

    fn cancelled(&mut self) -> bool {
        self.watcher.cancelled()
    }
}
