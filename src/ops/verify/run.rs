//! Runs the commands of the steps that a change delivers, and enters the results in their reports.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use super::report::{CheckReport, PlanReport, StepOutcome};
use super::schedule::{Schedule, Shard, Task, TaskOutcome};
use crate::base::error::Result;
use crate::git::Repo;
use crate::model::plan::{Step, StepId};
use crate::system::process::check::{self, Checked, Ending, Watcher};

/// Whoever follows the commands. Several may run at once.
pub trait Observer: Sync {
    /// A watcher for the command of `step`, or else for one of the plan's own. It is about to run on
    /// the change or else on the base.
    fn watch(&self, step: Option<StepId>, on_base: bool) -> Box<dyn Watcher + '_>;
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
    let mut checks = plans.iter().flat_map(PlanReport::checks);
    checks.any(|check| check.is_due)
}

/// Runs what is due in the working files.
pub fn on_change(repo: &Repo, options: &RunOptions<'_>, plans: &mut [PlanReport]) -> Result<()> {
    if let Some(shard) = options.shard {
        leave_to_other_shards(shard, plans);
    }

    let steps: Vec<_> = plans.iter().flat_map(step_of_each_check).collect();
    let tasks = tasks(plans, OwnCommands::AfterTheSteps);
    let ran = execute(options, &tasks, repo.root()?, |task| {
        options.observer.watch(steps[task], false)
    })?;

    let checks = plans.iter_mut().flat_map(PlanReport::checks_mut);
    for (check, outcome) in checks.zip(&ran.outcomes) {
        if !check.is_due {
            continue;
        }
        if let Some(TaskOutcome::Blocked(cause)) = outcome {
            check.detail = Some(match steps[*cause] {
                Some(step) => format!("step {step} failed"),
                None => "an earlier command failed".to_owned(),
            });
        } else if let Some(checked) = ran.result_of(check) {
            record(check, checked);
        }
    }
    Ok(())
}

fn step_of_each_check(plan: &PlanReport) -> impl Iterator<Item = Option<StepId>> {
    let steps = plan.steps.iter().map(|step| Some(step.id));
    steps.chain(plan.commands.iter().map(|_| None))
}

fn leave_to_other_shards(shard: Shard, plans: &mut [PlanReport]) {
    let owners = shard.assign(&tasks(plans, OwnCommands::Apart));
    let checks = plans.iter_mut().flat_map(PlanReport::checks_mut);
    for (check, owner) in checks.zip(owners) {
        if check.is_due && owner != shard.index {
            check.is_due = false;
            check.detail = Some(format!("it belongs to shard {owner}/{}", shard.count));
        }
    }
}

fn record(check: &mut CheckReport, checked: &Checked) {
    check.duration_ms = Some(checked.duration.as_millis() as u64);
    if checked.passed() {
        check.outcome = StepOutcome::Verified;
        check.detail = None;
        return;
    }

    check.outcome = StepOutcome::Failed;
    check.code = Some(match checked.ending {
        Ending::NoTestsRan => "no_tests_ran",
        Ending::TimedOut(_) => "check_timed_out",
        Ending::Exited(_) | Ending::Cancelled => "check_failed",
    });
    check.detail = Some(format!("its command {}", checked.ending));
    check.output = Some(checked.tail.clone());
}

/// What each command of `steps` does in `folder`. They run one at a time, in order, so that none fails
/// because another is in its way.
pub fn again(
    options: &RunOptions<'_>,
    steps: &[&Step],
    folder: &Path,
    on_base: bool,
) -> Result<HashMap<String, Checked>> {
    let mut results = HashMap::new();
    for step in steps {
        if let Some(command) = &step.verify
            && !results.contains_key(command)
        {
            let mut watcher = options.observer.watch(Some(step.id), on_base);
            let checked = check::run(command, folder, options.limit, &mut *watcher)?;
            results.insert(command.clone(), checked);
        }
    }
    Ok(results)
}

struct RanTasks {
    /// How each task ended.
    outcomes: Vec<Option<TaskOutcome>>,
    /// What each command did.
    results: HashMap<String, Checked>,
}

impl RanTasks {
    fn result_of(&self, check: &CheckReport) -> Option<&Checked> {
        self.results.get(check.command.as_ref()?)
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

/// What the first of a plan's own commands waits for. Each of the others waits for the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OwnCommands {
    AfterTheSteps,
    /// Nothing, or else they would pull every step into one shard.
    Apart,
}

/// A task for every check, with its command if that is due.
fn tasks(plans: &[PlanReport], own_commands: OwnCommands) -> Vec<Task<'_>> {
    let mut tasks = Vec::new();
    for plan in plans {
        let first = tasks.len();
        let mut positions = HashMap::new();
        for step in &plan.steps {
            let needs = step.depends_on.iter().filter_map(|id| positions.get(id));
            let needs = needs.copied().collect();

            positions.insert(step.id, tasks.len());
            tasks.push(task(&step.check, needs));
        }

        let mut needs = match own_commands {
            OwnCommands::AfterTheSteps => Vec::from_iter(first..tasks.len()),
            OwnCommands::Apart => Vec::new(),
        };
        for check in &plan.commands {
            tasks.push(task(check, needs));
            needs = vec![tasks.len() - 1];
        }
    }
    tasks
}

fn task(check: &CheckReport, needs: Vec<usize>) -> Task<'_> {
    let command = check.command.as_deref().filter(|_| check.is_due);
    Task { command, needs }
}
