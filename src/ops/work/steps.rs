//! Finishing and reopening the steps of an approved plan.

use std::path::Path;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;

use super::changes::Start;
use super::checks::{CheckFailed, CheckOf, run_for_steps, time_limit};
use super::in_run::refuse_in_run;
use super::inspect::{inspect, inspect_files, inspect_snapshot, is_stale};
use super::red_green::Passed;
use super::runs::{Runs, TryOutcome};
use super::tries::{StepTry, try_steps};
use crate::base::error::Result;
use crate::git;
use crate::git::snapshot::Snapshot;
use crate::model::guard::shell::only_reads;
use crate::model::plan::{Step, StepId};
use crate::model::session::{
    Event, Evidence, Phase, Progress, Refusal, Run, SessionName, State, Status, StepInHand,
    StepState, StepStatus, Target, message, rules,
};
use crate::ops::Workspace;
use crate::system::process::check::{Checked, Watcher};

#[derive(Serialize, JsonSchema)]
pub struct Next {
    pub session: SessionName,
    /// The steps that are ready.
    pub steps: Vec<StepStatus>,
    pub progress: Progress,
    /// What the command of a step that was just claimed does before its work.
    pub tries: Vec<StepTry>,
}

#[derive(Serialize, JsonSchema)]
pub struct Finished {
    #[serde(flatten)]
    pub status: Status,
    /// The step that was finished last.
    pub step: StepId,
    /// Every step that was finished, in order.
    pub finished: Vec<StepId>,
    /// The steps that were waiting only for those.
    pub unblocked: Vec<StepId>,
    /// What their commands do before their work.
    pub tries: Vec<StepTry>,
}

/// A step whose command has passed, which is not recorded yet.
pub struct PassedStep {
    plan: Target,
    step: Step,
    was_done: bool,
    pub evidence: Evidence,
    /// The files that it passed on.
    pub files: Snapshot,
    /// When the look at those began, and how long it took.
    looked_at: Instant,
    look_took: Duration,
}

impl PassedStep {
    /// The command may have run for minutes, so the rules are asked again of `state`.
    pub fn event(&self, state: &State) -> Result<Event> {
        let checked = StepInHand {
            plan: self.plan.clone(),
            step: &self.step,
            is_done: self.was_done,
        };
        Ok(rules::finish_step(state, &checked, &self.evidence)?)
    }

    /// The files that it passed on, if they need no second look: its command cannot have changed
    /// them, and anybody else has had no longer to do so than they had while the look went on.
    fn current_files(self, root: &Path) -> Option<Snapshot> {
        let is_recent = self.looked_at.elapsed() < 2 * self.look_took;
        let command = self.step.verify.as_deref();
        let is_current = is_recent && command.is_none_or(|command| only_reads(command, root));
        is_current.then_some(self.files)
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
        tries: Vec::new(),
    })
}

/// Runs the step's approved command and records that it passed. A step without one needs `result`.
/// A step that is done is run again only if it is stale.
pub fn finish_step(
    workspace: &Workspace,
    id: StepId,
    result: &str,
    limit: Option<Duration>,
    watcher: &mut dyn Watcher,
) -> Result<Finished> {
    let result = message::text("the result", result)?;
    let limit = time_limit(workspace, limit)?;

    let repo = &workspace.repo;
    let (mut status, passed) = check_and_record(workspace, id, &result, limit, watcher)?;
    inspect_files(repo, &workspace.state()?, &passed.files, &mut status)?;

    let files = passed.current_files(repo.root()?);
    Ok(hand_over(workspace, status, id, vec![id], files, watcher))
}

/// Finishes each step that has a command and is ready or stale, in order, until one fails. `None` if
/// there is no such step.
pub fn finish_all(
    workspace: &Workspace,
    limit: Option<Duration>,
    watcher: &mut dyn Watcher,
) -> Result<Option<Finished>> {
    let limit = time_limit(workspace, limit)?;
    workspace.state()?.approved("work on a step")?;

    let mut status = workspace.status()?;
    inspect(&workspace.repo, &mut status)?;
    let stale: Vec<_> = status
        .steps
        .iter()
        .filter(|step| step.stale)
        .map(|step| step.id)
        .collect();

    let mut finished = Vec::new();
    while let Some(id) = next_to_finish(&status, &stale, &finished) {
        (status, _) = check_and_record(workspace, id, "", limit, watcher)?;
        finished.push(id);
    }

    let Some(&last) = finished.last() else {
        return Ok(None);
    };
    let files = Snapshot::take(&workspace.repo)?;
    inspect_snapshot(&workspace.repo, &files, &mut status)?;

    let handed_over = hand_over(workspace, status, last, finished, Some(files), watcher);
    Ok(Some(handed_over))
}

fn next_to_finish(status: &Status, stale: &[StepId], finished: &[StepId]) -> Option<StepId> {
    let is_due = |step: &StepStatus| {
        matches!(step.status, StepState::Ready | StepState::Claimed) || stale.contains(&step.id)
    };
    let can_run =
        |step: &StepStatus| step.command().is_some() && !step.held && !finished.contains(&step.id);
    status
        .steps
        .iter()
        .find(|step| is_due(step) && can_run(step))
        .map(|step| step.id)
}

/// Takes back a step that is done.
pub fn reopen_step(workspace: &Workspace, id: StepId, reason: &str) -> Result<Status> {
    refuse_in_run(workspace, "reopen a step")?;
    let reason = message::text("the reason", reason)?;
    workspace.record(|state| Ok(rules::reopen_step(state, id, &reason)?))
}

/// Reopens a step whose command has failed, unless somebody else has already.
pub(super) fn reopen_failed(workspace: &Workspace, id: StepId, checked: &Checked) -> Result<()> {
    let reason = format!("Its command {}.", checked.ending);
    git::append_event(&workspace.repo, &workspace.session()?.name, |state| {
        Ok(rules::reopen_step(state, id, &reason).ok().map(Into::into))
    })?;
    Ok(())
}

/// Returns the status after the step, and the step.
fn check_and_record(
    workspace: &Workspace,
    id: StepId,
    result: &str,
    limit: Duration,
    watcher: &mut dyn Watcher,
) -> Result<(Status, PassedStep)> {
    refuse_in_run(workspace, "finish a step")?;
    let session = workspace.session()?;

    let mut passed = check_step(workspace, id, limit, watcher)?;
    passed.evidence.result = result.to_owned();

    let appended = git::append_event(&workspace.repo, &session.name, |state| {
        Ok(Some(passed.event(state)?.into()))
    })?;
    Ok((appended.status, passed))
}

/// Runs the step's approved command on the working files. It fails unless that passes.
pub fn check_step(
    workspace: &Workspace,
    id: StepId,
    limit: Duration,
    watcher: &mut dyn Watcher,
) -> Result<PassedStep> {
    let repo = &workspace.repo;
    let before = workspace.state()?;
    let in_hand = before.step_in_hand(id)?;

    let looked_at = Instant::now();
    let files = Snapshot::take(repo)?;
    let look_took = looked_at.elapsed();

    let earlier = before
        .steps()
        .into_iter()
        .find(|step| step.id == id && step.is_done());
    if let Some(earlier) = &earlier
        && !is_stale(repo, earlier, &files)?
    {
        return Err(Refusal::AlreadyDone(id).into());
    }

    let evidence = run_step(workspace, &before, &in_hand, &files, limit, watcher)?;
    Ok(PassedStep {
        plan: in_hand.plan,
        step: in_hand.step.clone(),
        was_done: in_hand.is_done,
        evidence,
        files,
        looked_at,
        look_took,
    })
}

/// Runs the step's command, if it has one, on `files`.
fn run_step(
    workspace: &Workspace,
    state: &State,
    in_hand: &StepInHand<'_>,
    files: &Snapshot,
    limit: Duration,
    watcher: &mut dyn Watcher,
) -> Result<Evidence> {
    let repo = &workspace.repo;
    let step = in_hand.step;
    let unchecked = Evidence {
        tree: Some(files.id()),
        ..Evidence::default()
    };
    let Some(command) = &step.verify else {
        files.keep(repo)?;
        return Ok(unchecked);
    };

    let plan = state.approved("work on a step")?;
    let runs = Runs::of(repo, state, plan, command);
    let checked = run_for_steps(workspace, plan, &[step.id], command, limit, watcher)?;
    runs.add(files, TryOutcome::of(&checked))?;
    if !checked.passed() {
        return Err(step_failed(workspace, in_hand, checked)?.into());
    }

    let start = &Start::of(repo, state, files)?;
    let passed = Passed {
        repo,
        plan,
        step,
        start,
        now: files,
    };
    let failed_before = match runs.all().as_slice() {
        // Whatever was seen before this run was seen in another clone.
        [_] if in_hand.is_done => recorded_failed_before(state, step.id),
        runs => passed.failed_before(runs)?,
    };

    let run = Run {
        duration_ms: checked.duration.as_millis() as u64,
        output: checked.output,
    };
    Ok(Evidence {
        run: Some(run),
        failed_before,
        ..unchecked
    })
}

fn recorded_failed_before(state: &State, id: StepId) -> Option<bool> {
    let step = state.steps().into_iter().find(|step| step.id == id)?;
    step.evidence?.failed_before
}

/// A step that was done is open again, unless its command did not get to its end.
fn step_failed(
    workspace: &Workspace,
    in_hand: &StepInHand<'_>,
    checked: Checked,
) -> Result<CheckFailed> {
    let step = in_hand.step.id;
    if !in_hand.is_done {
        return Ok(CheckFailed::new(workspace, CheckOf::Step(step), checked));
    }

    let mut reopened = Vec::new();
    if checked.ending.is_verdict() {
        reopen_failed(workspace, step, &checked)?;
        reopened.push(step);
    }
    Ok(CheckFailed::new(
        workspace,
        CheckOf::DoneStep { step, reopened },
        checked,
    ))
}

/// Tries the steps that the `finished` ones have unblocked, on the working `files` if those are known.
fn hand_over(
    workspace: &Workspace,
    status: Status,
    step: StepId,
    finished: Vec<StepId>,
    files: Option<Snapshot>,
    watcher: &mut dyn Watcher,
) -> Finished {
    let waited_for_them =
        |ready: &&StepStatus| ready.depends_on.iter().any(|id| finished.contains(id));
    let unblocked: Vec<_> = status
        .ready()
        .filter(waited_for_them)
        .map(|ready| ready.id)
        .collect();

    let tries = try_steps(workspace, &unblocked, files, watcher);
    Finished {
        status,
        step,
        finished,
        unblocked,
        tries,
    }
}
