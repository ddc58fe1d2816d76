//! Runs the commands of the steps that a change delivers, and enters the results in their reports.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use super::finding::{Finding, Issue};
use super::report::{PlanReport, StepOutcome, StepReport};
use super::schedule::{Schedule, Shard, Task, TaskOutcome};
use crate::base::error::{Result, Trying};
use crate::git::Repo;
use crate::model::plan::StepId;
use crate::model::session::ObjectId;
use crate::system::process::check::{self, Checked, Watcher};

/// Whoever follows the commands. Several may run at once.
pub trait Observer: Sync {
    /// A watcher for the command of `step`, which is about to run on the change or else on the base.
    fn watch(&self, step: StepId, on_base: bool) -> Box<dyn Watcher + '_>;
}

pub struct RunOptions<'a> {
    pub jobs: NonZeroUsize,
    pub shard: Option<Shard>,
    /// For each command.
    pub limit: Duration,
    /// Whether to run each command that passes on the base as well.
    pub baseline: bool,
    pub observer: &'a dyn Observer,
}

pub fn is_any_due(plans: &[PlanReport]) -> bool {
    steps(plans).any(|step| step.is_due)
}

/// Runs what is due in the working files.
pub fn on_change(repo: &Repo, options: &RunOptions<'_>, plans: &mut [PlanReport]) -> Result<()> {
    if let Some(shard) = options.shard {
        leave_to_other_shards(shard, plans);
    }

    let ids: Vec<_> = steps(plans).map(|step| step.id).collect();
    let tasks = tasks(plans, |step| step.is_due);
    let ran = execute(options, &tasks, repo.root()?, |task| {
        options.observer.watch(ids[task], false)
    })?;

    for (step, outcome) in steps_mut(plans).zip(&ran.outcomes) {
        if !step.is_due {
            continue;
        }
        if let Some(TaskOutcome::Blocked(cause)) = outcome {
            step.detail = Some(format!("step {} failed", ids[*cause]));
        } else if let Some(checked) = ran.result_of(step) {
            record(step, checked);
        }
    }
    Ok(())
}

fn leave_to_other_shards(shard: Shard, plans: &mut [PlanReport]) {
    let owners = shard.assign(&tasks(plans, |step| step.is_due));
    for (step, owner) in steps_mut(plans).zip(owners) {
        if step.is_due && owner != shard.index {
            step.is_due = false;
            step.detail = Some(format!("it belongs to shard {owner}/{}", shard.count));
        }
    }
}

fn record(step: &mut StepReport, checked: &Checked) {
    step.duration_ms = Some(checked.duration.as_millis() as u64);
    if checked.passed() {
        step.outcome = StepOutcome::Verified;
        step.detail = None;
    } else {
        step.outcome = StepOutcome::Failed;
        step.detail = Some(format!("its command {}", checked.ending));
        step.output = Some(checked.tail.clone());
    }
}

/// Runs the commands that passed again, in a checkout of `base`, to find those that prove nothing.
pub fn on_base(
    repo: &Repo,
    options: &RunOptions<'_>,
    base: ObjectId,
    plans: &mut [PlanReport],
) -> Result<Vec<Finding>> {
    let is_verified = |step: &StepReport| step.outcome == StepOutcome::Verified;
    if !steps(plans).any(is_verified) {
        return Ok(Vec::new());
    }

    // Most commands are meant to fail on the base, so none waits for another.
    let ids: Vec<_> = steps(plans).map(|step| step.id).collect();
    let mut tasks = tasks(plans, is_verified);
    for task in &mut tasks {
        task.needs.clear();
    }

    let scratch = tempfile::tempdir().trying(|| "make a folder for the base")?;
    let folder = scratch.path().join("base");
    repo.git().add_worktree(&folder, base)?;
    let ran = execute(options, &tasks, &folder, |task| {
        options.observer.watch(ids[task], true)
    });
    repo.git().remove_worktree(&folder)?;
    let ran = ran?;

    let mut findings = Vec::new();
    for plan in plans {
        for step in plan.steps.iter_mut().filter(|step| is_verified(step)) {
            step.passes_on_base = ran.result_of(step).map(Checked::passed);
            if step.passes_on_base == Some(true) {
                findings.push(Issue::PassesOnBase(step.id).about(&plan.id));
            }
        }
    }
    Ok(findings)
}

struct RanTasks {
    /// How each task ended.
    outcomes: Vec<Option<TaskOutcome>>,
    /// What each command did.
    results: HashMap<String, Checked>,
}

impl RanTasks {
    fn result_of(&self, step: &StepReport) -> Option<&Checked> {
        self.results.get(step.command.as_ref()?)
    }
}

/// Runs `tasks` in `folder`, as many at once as `options` allows. `watch` is given a task's position.
fn execute<'a>(
    options: &RunOptions<'_>,
    tasks: &[Task<'_>],
    folder: &Path,
    watch: impl Fn(usize) -> Box<dyn Watcher + 'a> + Sync,
) -> Result<RanTasks> {
    let mut schedule = Schedule::new(tasks);
    let mut results = HashMap::new();
    let mut running = 0;
    let (sender, ended) = mpsc::channel();
    let run = |task, command| check::run(command, folder, options.limit, &mut *watch(task));

    std::thread::scope(|scope| -> Result<()> {
        loop {
            while running < options.jobs.get()
                && let Some((task, command)) = schedule.start()
            {
                let sender = sender.clone();
                scope.spawn(move || sender.send((command, run(task, command))).ok());
                running += 1;
            }
            if running == 0 {
                return Ok(());
            }

            let Ok((command, checked)) = ended.recv() else {
                return Ok(());
            };
            let checked = checked?;
            running -= 1;
            schedule.end(command, checked.passed());
            results.insert(command.to_owned(), checked);
        }
    })?;

    Ok(RanTasks {
        outcomes: schedule.settled,
        results,
    })
}

fn steps(plans: &[PlanReport]) -> impl Iterator<Item = &StepReport> {
    plans.iter().flat_map(|plan| &plan.steps)
}

fn steps_mut(plans: &mut [PlanReport]) -> impl Iterator<Item = &mut StepReport> {
    plans.iter_mut().flat_map(|plan| &mut plan.steps)
}

/// A task for every step, with its command if `runs`.
fn tasks(plans: &[PlanReport], runs: impl Fn(&StepReport) -> bool) -> Vec<Task<'_>> {
    let mut tasks = Vec::new();
    for plan in plans {
        let mut positions = HashMap::new();
        for step in &plan.steps {
            let command = if runs(step) {
                step.command.as_deref()
            } else {
                None
            };
            let needs = step.depends_on.iter().filter_map(|id| positions.get(id));
            let needs = needs.copied().collect();

            positions.insert(step.id, tasks.len());
            tasks.push(Task { command, needs });
        }
    }
    tasks
}
