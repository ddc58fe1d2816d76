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

impl RunOptions<'_> {
    /// Runs what is due in the working files.
    pub(super) fn steps(&self, repo: &Repo, plans: &mut [PlanReport]) -> Result<()> {
        if let Some(shard) = self.shard {
            let shards = shard.assign(&tasks(plans, |step| step.is_due));
            for (step, own) in steps_mut(plans)
                .zip(shards)
                .filter(|(step, own)| step.is_due && *own != shard.index)
            {
                (step.is_due, step.detail) = (
                    false,
                    Some(format!("it belongs to shard {own}/{}", shard.count)),
                );
            }
        }
        let ids = ids(plans);
        let (settled, checked) =
            self.execute(&tasks(plans, |step| step.is_due), &ids, repo.root()?, false)?;
        for (step, settled) in steps_mut(plans)
            .zip(settled)
            .filter(|(step, _)| step.is_due)
        {
            match (
                settled,
                step.command
                    .as_ref()
                    .and_then(|command| checked.get(command)),
            ) {
                (Some(TaskOutcome::Blocked(cause)), _) => {
                    step.detail = Some(format!("step {} failed", ids[cause]))
                }
                (_, Some(checked)) => step.record(checked),
                (_, None) => {}
            }
        }
        Ok(())
    }

    /// Runs the commands that passed in a checkout of `base`, to find those that prove nothing.
    pub(super) fn on_base(
        &self,
        repo: &Repo,
        base: ObjectId,
        plans: &mut [PlanReport],
    ) -> Result<Vec<Finding>> {
        let mut tasks = tasks(plans, |step| step.outcome == StepOutcome::Verified);
        if tasks.iter().all(|task| task.command.is_none()) {
            return Ok(Vec::new());
        }
        // Most are meant to fail there, which must not hold the others back.
        tasks.iter_mut().for_each(|task| task.needs.clear());
        let scratch = tempfile::tempdir().trying(|| "make a folder for the base")?;
        let folder = scratch.path().join("base");
        repo.git().add_worktree(&folder, base)?;
        let ran = self.execute(&tasks, &ids(plans), &folder, true);
        repo.git().remove_worktree(&folder)?;
        let ((_, checked), mut findings) = (ran?, Vec::new());
        for plan in plans {
            for step in plan
                .steps
                .iter_mut()
                .filter(|step| step.outcome == StepOutcome::Verified)
            {
                step.passes_on_base = step
                    .command
                    .as_ref()
                    .and_then(|command| checked.get(command))
                    .map(Checked::passed);
                findings.extend(
                    (step.passes_on_base == Some(true))
                        .then(|| Issue::PassesOnBase(step.id).about(&plan.id)),
                );
            }
        }
        Ok(findings)
    }

    fn execute(
        &self,
        tasks: &[Task<'_>],
        ids: &[StepId],
        folder: &Path,
        on_base: bool,
    ) -> Result<Results> {
        let (mut schedule, mut results, mut running) = (Schedule::new(tasks), HashMap::new(), 0);
        let (ended, endings) = mpsc::channel();
        let run = |at: usize, command| {
            check::run(
                command,
                folder,
                self.limit,
                &mut *self.observer.watch(ids[at], on_base),
            )
        };
        std::thread::scope(|scope| {
            loop {
                while running < self.jobs.get()
                    && let Some((at, command)) = schedule.start()
                {
                    let ended = ended.clone();
                    scope.spawn(move || ended.send((command, run(at, command))).ok());
                    running += 1;
                }
                let Some((command, checked)) = (running > 0).then(|| endings.recv().ok()).flatten()
                else {
                    return Ok((schedule.settled, results));
                };
                let checked = checked?;
                running -= 1;
                schedule.end(command, checked.passed());
                results.insert(command.to_owned(), checked);
            }
        })
    }
}

/// How each task ended, and what each command did.
type Results = (Vec<Option<TaskOutcome>>, HashMap<String, Checked>);

impl StepReport {
    fn record(&mut self, checked: &Checked) {
        self.duration_ms = Some(checked.duration.as_millis() as u64);
        (self.outcome, self.detail, self.output) = if checked.passed() {
            (StepOutcome::Verified, None, None)
        } else {
            (
                StepOutcome::Failed,
                Some(format!("its command {}", checked.ending)),
                Some(checked.tail.clone()),
            )
        };
    }
}

fn steps_mut(plans: &mut [PlanReport]) -> impl Iterator<Item = &mut StepReport> {
    plans.iter_mut().flat_map(|plan| &mut plan.steps)
}

fn ids(plans: &[PlanReport]) -> Vec<StepId> {
    plans
        .iter()
        .flat_map(|plan| &plan.steps)
        .map(|step| step.id)
        .collect()
}

/// A task for every step, with its command if `runs`.
fn tasks(plans: &[PlanReport], runs: impl Fn(&StepReport) -> bool) -> Vec<Task<'_>> {
    let mut tasks = Vec::new();
    for plan in plans {
        let mut positions = HashMap::new();
        for step in &plan.steps {
            let needs = step
                .depends_on
                .iter()
                .filter_map(|id| positions.get(id).copied())
                .collect();
            positions.insert(step.id, tasks.len());
            tasks.push(Task {
                command: step.command.as_deref().filter(|_| runs(step)),
                needs,
            });
        }
    }
    tasks
}
