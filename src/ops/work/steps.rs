//! Carrying out an approved plan.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::base::error::{Advice, Class, Explain, Result, Trying};
use crate::base::text::{self, Digest};
use crate::git;
use crate::git::snapshot::Snapshot;
use crate::model::plan::StepId;
use crate::model::session::{
    Evidence, Phase, Progress, Run, SessionName, Status, StepStatus, message, rules,
};
use crate::ops::Workspace;
use crate::system::process::check::{self, Ending, Watcher};

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(30 * 60);
const MAX_LOG: usize = 16 * 1024 * 1024;

#[derive(Serialize, JsonSchema)]
pub struct Next {
    pub session: SessionName,
    /// The steps that are ready.
    pub steps: Vec<StepStatus>,
    pub progress: Progress,
}

#[derive(Serialize, JsonSchema)]
pub struct Finished {
    #[serde(flatten)]
    pub status: Status,
    pub step: StepId,
    /// The steps that were waiting only for this one.
    pub unblocked: Vec<StepId>,
}

#[derive(Debug, thiserror::Error)]
#[error("step {step} is not done: its command {ending}")]
pub struct CheckFailed {
    pub step: StepId,
    pub ending: Ending,
    pub log: PathBuf,
    /// The last of what it printed.
    pub tail: String,
}

impl Explain for CheckFailed {
    fn advice(&self) -> Advice {
        let (step, log) = (self.step, self.log.display());
        match self.ending {
            Ending::TimedOut(_) => Class::Refused.advise(
                "check_timed_out",
                format!("`--timeout` or `plan.timeout` allows more; its output is in {log}"),
            ),
            _ => Class::Refused.advise(
                "check_failed",
                format!("make it pass, then `git plan done {step}`; its output is in {log}"),
            ),
        }
    }
}

pub fn ready_steps(workspace: &Workspace) -> Result<Next> {
    let session = workspace.session()?;
    let status = git::session_status(&workspace.repo, &session)?;
    if status.phase != Phase::Executing {
        git::session_state(&workspace.repo, &session)?.approved("take a step")?;
    }
    Ok(Next {
        session: session.name,
        steps: status.ready().cloned().collect(),
        progress: status.progress,
    })
}

/// How long a step's command may run: `given`, else `plan.timeout`, else 30 minutes.
pub fn time_limit(workspace: &Workspace, given: Option<Duration>) -> Result<Duration> {
    Ok(given
        .or(workspace.repo.config()?.seconds("plan.timeout")?)
        .unwrap_or(DEFAULT_TIME_LIMIT))
}

/// Runs the step's approved command and records that it passed. A step without one needs `result`.
pub fn finish_step(
    workspace: &Workspace,
    id: StepId,
    result: &str,
    limit: Option<Duration>,
    watcher: &mut dyn Watcher,
) -> Result<Finished> {
    let session = workspace.session()?;
    let (result, before) = (
        message::text("the result", result)?,
        git::session_state(&workspace.repo, &session)?,
    );
    let (plan, step) = before.workable(id)?;
    let files = Snapshot::take(&workspace.repo)?;
    let run = step
        .verify
        .as_deref()
        .map(|command| run_check(workspace, id, command, limit, watcher))
        .transpose()?;
    files.keep(&workspace.repo)?;
    let tree = Some(files.id());
    let evidence = Evidence { result, run, tree };
    // The command may have run for minutes: `append` validates again against the tip that it swaps.
    let status = git::append_event(&workspace.repo, &session.name, |state| {
        Ok(Some(
            rules::finish_step(state, (&plan, step), &evidence)?.into(),
        ))
    })?
    .status;
    let unblocked = status
        .ready()
        .filter(|step| step.depends_on.contains(&id))
        .map(|step| step.id)
        .collect();
    Ok(Finished {
        status,
        step: id,
        unblocked,
    })
}

pub fn complete(workspace: &Workspace, summary: &str, deviations: &[String]) -> Result<Status> {
    let summary = message::required("the summary", summary)?;
    let deviation = |deviation: &String| {
        message::required("a deviation", deviation).map(|text| text::one_line(&text))
    };
    let deviations = deviations
        .iter()
        .map(deviation)
        .collect::<Result<Vec<_>, _>>()?;
    message::text("the list of deviations", &deviations.concat())?;
    workspace.record(|state| Ok(rules::complete(state, &summary, &deviations)?))
}

/// Where the output with this digest is kept, if it was made in this clone. It may hold secrets.
pub fn log_path(workspace: &Workspace, output: Digest) -> PathBuf {
    logs_folder(workspace).join(format!("{}.log", &output.hex()[..16]))
}

fn logs_folder(workspace: &Workspace) -> PathBuf {
    workspace.repo.shared_dir().join("logs")
}

fn run_check(
    workspace: &Workspace,
    step: StepId,
    command: &str,
    limit: Option<Duration>,
    watcher: &mut dyn Watcher,
) -> Result<Run> {
    let writing = || format!("write to {}", logs_folder(workspace).display());
    let file = git::sharing_of(&workspace.repo)?
        .secret_temp_file(&logs_folder(workspace))
        .trying(writing)?;
    let mut logged = Logged {
        file,
        room: MAX_LOG,
        watcher,
    };
    let checked = check::run(
        command,
        workspace.repo.root()?,
        time_limit(workspace, limit)?,
        &mut logged,
    )?;
    let log = log_path(workspace, checked.output);
    logged
        .file
        .persist(&log)
        .map_err(|error| error.error)
        .trying(writing)?;
    if !checked.passed() {
        return Err(CheckFailed {
            step,
            ending: checked.ending,
            log,
            tail: checked.tail,
        }
        .into());
    }
    Ok(Run {
        duration_ms: checked.duration.as_millis() as u64,
        output: checked.output,
    })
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
