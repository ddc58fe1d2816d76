//! Trying a step's command when the step is handed over. It is expected to fail: a check that passes
//! without the work proves nothing.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fmt, fs};

use schemars::JsonSchema;
use serde::Serialize;

use super::changes::Start;
use super::checks::{run_logged, time_limit};
use super::runs::{Runs, TryOutcome};
use crate::base::error::Result;
use crate::base::text::Digest;
use crate::git;
use crate::git::Repo;
use crate::git::snapshot::Snapshot;
use crate::model::plan::{Plan, StepId};
use crate::model::session::{State, StepState};
use crate::ops::Workspace;
use crate::system::process::check::{Checked, Watcher};

const DEFAULT_TRY_LIMIT: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct StepTry {
    pub step: StepId,
    pub outcome: TryOutcome,
    /// Why the command could not be run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl fmt::Display for StepTry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let result = match self.outcome {
            TryOutcome::Failed => "fails, as it should before the work",
            TryOutcome::Passed => "passes already, so it cannot show that the work is done",
            TryOutcome::NotFound => "needs a program that was not found",
            TryOutcome::TimedOut => "takes longer than `plan.tryTimeout` allows for a try",
            TryOutcome::NotRun => "was not tried",
        };

        write!(f, "The check of step {} {result}", self.step)?;
        match &self.error {
            Some(error) => write!(f, ": {error}."),
            None => f.write_str("."),
        }
    }
}

/// Tries the ready steps of a plan that was just approved, unless the work has begun.
pub fn try_after_approval(workspace: &Workspace, watcher: &mut dyn Watcher) -> Vec<StepTry> {
    let Ok(state) = workspace.state() else {
        return Vec::new();
    };

    let steps = state.steps();
    let ready = steps.iter().filter(|step| step.status == StepState::Ready);
    let ready: Vec<_> = ready.map(|step| step.id).collect();
    try_when(workspace, &state, &ready, Moment::BeforeTheWork, watcher)
}

/// Tries the steps that were just handed over. `files` are the working files, if the caller knows them.
pub(super) fn try_steps(
    workspace: &Workspace,
    steps: &[StepId],
    files: Option<Snapshot>,
    watcher: &mut dyn Watcher,
) -> Vec<StepTry> {
    match workspace.state() {
        Ok(state) => try_when(workspace, &state, steps, Moment::Now(files), watcher),
        Err(_) => Vec::new(),
    }
}

/// Tries `step` on the working `files`, for a worker who is to be shown the output. Nobody waits for
/// this try, so it may take as long as the check unless `plan.tryTimeout` is set. `None` if the step is
/// not one to try.
pub fn try_for_output(
    workspace: &Workspace,
    step: StepId,
    files: &Snapshot,
    limit: Option<Duration>,
    watcher: &mut dyn Watcher,
) -> Result<Option<Checked>> {
    let repo = &workspace.repo;
    let state = workspace.state()?;
    let plan = state.approved("try a step")?;

    let limit = time_limit(workspace, configured_limit(repo)?.or(limit))?;
    let Some(&(_, command)) = commands_to_try(plan, &[step]).first() else {
        return Ok(None);
    };
    if limit.is_zero() {
        return Ok(None);
    }

    let checked = run_logged(workspace, command, limit, watcher)?;
    Runs::of(repo, &state, plan, command).add(files, TryOutcome::of(&checked))?;
    Ok(Some(checked))
}

fn configured_limit(repo: &Repo) -> Result<Option<Duration>> {
    Ok(repo.config()?.seconds_or_zero("plan.tryTimeout")?)
}

enum Moment {
    /// With the working files, if they are known.
    Now(Option<Snapshot>),
    /// Only while the working files are as they were at the submission.
    BeforeTheWork,
}

/// What led to the try is recorded already, so an error is part of the answer and not in its place.
fn try_when(
    workspace: &Workspace,
    state: &State,
    steps: &[StepId],
    moment: Moment,
    watcher: &mut dyn Watcher,
) -> Vec<StepTry> {
    let Ok(plan) = state.approved("try a step") else {
        return Vec::new();
    };
    let commands = commands_to_try(plan, steps);
    let Some(&(first, _)) = commands.first() else {
        return Vec::new();
    };

    let tries = try_commands(workspace, state, &commands, moment, watcher);
    tries.unwrap_or_else(|error| {
        vec![StepTry {
            step: first,
            outcome: TryOutcome::NotRun,
            error: Some(error.to_string()),
        }]
    })
}

fn commands_to_try<'a>(plan: &'a Plan, steps: &[StepId]) -> Vec<(StepId, &'a str)> {
    let handed_over = plan
        .steps()
        .iter()
        .filter(|step| steps.contains(&step.id) && !step.local_only);
    handed_over
        .filter_map(|step| Some((step.id, step.verify.as_deref()?)))
        .collect()
}

fn try_commands(
    workspace: &Workspace,
    state: &State,
    commands: &[(StepId, &str)],
    moment: Moment,
    watcher: &mut dyn Watcher,
) -> Result<Vec<StepTry>> {
    let repo = &workspace.repo;
    let limit = configured_limit(repo)?.unwrap_or(DEFAULT_TRY_LIMIT);
    if limit.is_zero() || repo.root().is_err() {
        return Ok(Vec::new());
    }

    let plan = state.approved("try a step")?;
    let files = match moment {
        Moment::Now(Some(files)) => files,
        Moment::Now(None) => Snapshot::take(repo)?,
        Moment::BeforeTheWork => {
            let files = Snapshot::take(repo)?;
            if changed_since_submission(repo, state, plan, &files)? {
                return Ok(Vec::new());
            }
            files
        }
    };

    let started = Instant::now();
    let mut tries = Vec::new();
    for &(step, command) in commands {
        let runs = Runs::of(repo, state, plan, command);
        let left = limit.saturating_sub(started.elapsed());

        let outcome = match runs.outcome_on(&files) {
            Some(known) if known != TryOutcome::NotRun => known,
            _ if left.is_zero() => TryOutcome::TimedOut,
            _ if watcher.cancelled() => break,
            _ => {
                let outcome = TryOutcome::of(&run_logged(
                    workspace,
                    command,
                    left,
                    &mut Unheard(watcher),
                )?);
                runs.add(&files, outcome)?;
                outcome
            }
        };
        tries.push(StepTry {
            step,
            outcome,
            error: None,
        });
    }
    Ok(tries)
}

/// Notes the working files at which the amendment `plan` was submitted.
pub fn note_amendment(repo: &Repo, plan: &Plan) -> Result<()> {
    if repo.root().is_err() {
        return Ok(());
    }
    git::write_private_file(
        repo,
        &amended_at(repo),
        amendment_mark(plan.digest(), &Snapshot::take(repo)?).as_bytes(),
    )
}

fn amended_at(repo: &Repo) -> PathBuf {
    repo.own_dir().join("amended-at")
}

fn amendment_mark(plan: Digest, files: &Snapshot) -> String {
    format!("{plan} {}", files.id())
}

/// Whether the working files differ from those at which `plan` was submitted.
fn changed_since_submission(
    repo: &Repo,
    state: &State,
    plan: &Plan,
    files: &Snapshot,
) -> Result<bool> {
    let noted = fs::read_to_string(amended_at(repo)).unwrap_or_default();
    if noted == amendment_mark(plan.digest(), files) {
        return Ok(false);
    }

    // A first revision was submitted at the files of `enter`, other than those that it names as touched.
    let changed = Start::of(repo, state, files)?.changed_paths(repo, files)?;
    let touched = state
        .history
        .live()
        .map_or(&[][..], |live| &live.touched.paths);
    Ok(changed.iter().any(|path| !touched.contains(path)))
}

/// Lets a try be stopped, but keeps its expected failure from whoever watches. The log has it.
struct Unheard<'a>(&'a mut dyn Watcher);

impl Watcher for Unheard<'_> {
    fn cancelled(&mut self) -> bool {
        self.0.cancelled()
    }
}
