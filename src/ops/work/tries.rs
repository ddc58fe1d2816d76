//! Trying a step's command when the step is handed over. It is expected to fail: a check that passes
//! without the work proves nothing.

use std::fmt;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::changes::Start;
use super::checks::run_logged;
use super::runs::Runs;
use crate::base::error::Result;
use crate::git::snapshot::Snapshot;
use crate::model::plan::{Plan, StepId};
use crate::model::session::{State, StepState};
use crate::ops::Workspace;
use crate::system::process::check::{Checked, Ending, Watcher};

const DEFAULT_TRY_LIMIT: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct StepTry {
    pub step: StepId,
    pub outcome: TryOutcome,
    /// Why the command could not be run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TryOutcome {
    /// It is red, as it should be before the work.
    Failed,
    Passed,
    /// A program that it needs is missing, which says nothing about the work.
    NotFound,
    TimedOut,
    /// It was stopped, or could not be started.
    NotRun,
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

impl TryOutcome {
    pub(super) fn of(checked: &Checked) -> Self {
        match checked.ending {
            _ if checked.passed() => Self::Passed,
            ending if ending.is_not_found() => Self::NotFound,
            Ending::Exited(_) | Ending::NoTestsRan => Self::Failed,
            Ending::TimedOut(_) => Self::TimedOut,
            Ending::Cancelled => Self::NotRun,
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

/// Tries the steps that were just handed over.
pub(super) fn try_steps(
    workspace: &Workspace,
    steps: &[StepId],
    watcher: &mut dyn Watcher,
) -> Vec<StepTry> {
    match workspace.state() {
        Ok(state) => try_when(workspace, &state, steps, Moment::Any, watcher),
        Err(_) => Vec::new(),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Moment {
    Any,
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
    let limit = repo
        .config()?
        .seconds_or_zero("plan.tryTimeout")?
        .unwrap_or(DEFAULT_TRY_LIMIT);
    if limit.is_zero() || repo.root().is_err() {
        return Ok(Vec::new());
    }

    let files = Snapshot::take(repo)?;
    if moment == Moment::BeforeTheWork && has_work_begun(workspace, state, &files)? {
        return Ok(Vec::new());
    }

    let plan = state.approved("try a step")?;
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
                let outcome = TryOutcome::of(&run_logged(workspace, command, left, watcher)?);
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

/// Whether a file has changed that the approver was not told of.
fn has_work_begun(workspace: &Workspace, state: &State, files: &Snapshot) -> Result<bool> {
    let repo = &workspace.repo;
    let changed = Start::of(repo, state, files)?.changed_paths(repo, files)?;

    let told = state.history.live().map(|live| &live.touched.paths);
    Ok(changed
        .iter()
        .any(|path| told.is_none_or(|told| !told.contains(path))))
}
