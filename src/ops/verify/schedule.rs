//! Which command may start next, and which shard a command belongs to. Pure.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::str::FromStr;

use serde::Serialize;

pub struct Task<'a> {
    pub command: Option<&'a str>,
    /// The positions of the tasks that it depends on, all before its own.
    pub needs: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskOutcome {
    /// Its command passed, or it has none.
    Passed,
    Failed,
    /// The task at this position, which it depends on, failed.
    Blocked(usize),
}

pub struct Schedule<'a> {
    tasks: &'a [Task<'a>],
    pub settled: Vec<Option<TaskOutcome>>,
    started: HashSet<&'a str>,
    ended: HashMap<&'a str, TaskOutcome>,
}

impl<'a> Schedule<'a> {
    pub fn new(tasks: &'a [Task<'a>]) -> Self {
        Self {
            tasks,
            settled: vec![None; tasks.len()],
            started: HashSet::new(),
            ended: HashMap::new(),
        }
    }

    /// A command that can start now, with its task's position. No command is given twice.
    pub fn start(&mut self) -> Option<(usize, &'a str)> {
        for (at, task) in self.tasks.iter().enumerate() {
            let is_waiting = task.needs.iter().any(|&need| self.settled[need].is_none());
            if self.settled[at].is_some() || is_waiting {
                continue;
            }
            if let Some(cause) = self.failure_before(task) {
                self.settled[at] = Some(TaskOutcome::Blocked(cause));
                continue;
            }
            let Some(command) = task.command else {
                self.settled[at] = Some(TaskOutcome::Passed);
                continue;
            };

            if self.started.insert(command) {
                return Some((at, command));
            }
            self.settled[at] = self.ended.get(command).copied();
        }
        None
    }

    pub fn end(&mut self, command: &'a str, passed: bool) {
        let outcome = if passed {
            TaskOutcome::Passed
        } else {
            TaskOutcome::Failed
        };
        self.ended.insert(command, outcome);
    }

    /// The position of a failed task that `task` depends on, directly or not.
    fn failure_before(&self, task: &Task<'_>) -> Option<usize> {
        task.needs
            .iter()
            .find_map(|&need| match self.settled[need]? {
                TaskOutcome::Passed => None,
                TaskOutcome::Failed => Some(need),
                TaskOutcome::Blocked(cause) => Some(cause),
            })
    }
}

/// One of `count` machines that share the commands, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    /// The shard of each task. The group with the most commands goes first, to the shard with the fewest.
    pub(super) fn assign(self, tasks: &[Task<'_>]) -> Vec<usize> {
        let groups = groups(tasks);
        let mut commands = vec![HashSet::new(); tasks.len()];
        for (task, &group) in tasks.iter().zip(&groups) {
            if let Some(command) = task.command {
                commands[group].insert(command);
            }
        }

        let mut largest_first = Vec::from_iter(0..tasks.len());
        largest_first.sort_by_key(|&group| Reverse(commands[group].len()));

        let mut loads = vec![0; self.count.min(tasks.len())];
        let mut shard_of_group = vec![0; tasks.len()];
        for group in largest_first {
            let lightest = (0..loads.len())
                .min_by_key(|&shard| loads[shard])
                .unwrap_or(0);
            loads[lightest] += commands[group].len();
            shard_of_group[group] = lightest + 1;
        }
        groups.iter().map(|&group| shard_of_group[group]).collect()
    }
}

/// For each task, the position of the first task in its group. Tasks that depend on each other or share
/// a command are one group, since a command may need what an earlier one left behind.
fn groups(tasks: &[Task<'_>]) -> Vec<usize> {
    let mut groups = Vec::from_iter(0..tasks.len());
    let mut first_with_command = HashMap::new();
    for (at, task) in tasks.iter().enumerate() {
        for &need in &task.needs {
            join(&mut groups[..=at], at, need);
        }
        if let Some(command) = task.command {
            let first = *first_with_command.entry(command).or_insert(at);
            join(&mut groups[..=at], at, first);
        }
    }
    groups
}

/// Makes one group of the groups of two tasks.
fn join(groups: &mut [usize], one: usize, other: usize) {
    let kept = groups[one].min(groups[other]);
    let dissolved = groups[one].max(groups[other]);
    if kept == dissolved {
        return;
    }

    for group in groups {
        if *group == dissolved {
            *group = kept;
        }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some((index, count)) = text.split_once('/')
            && let Ok(index) = index.parse()
            && let Ok(count) = count.parse()
            && (1..=count).contains(&index)
        {
            return Ok(Self { index, count });
        }
        Err("expected I/N, such as 2/4, with I from 1 to N")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    const COMMANDS: [Option<&str>; 7] = [
        None,
        Some("a"),
        Some("b"),
        Some("c"),
        Some("d"),
        Some("e"),
        Some("fails"),
    ];

    fn tasks(shape: &[(usize, Vec<usize>)]) -> Vec<Task<'static>> {
        let task = |(at, (command, needs)): (usize, &(usize, Vec<usize>))| Task {
            command: COMMANDS[*command],
            needs: needs.iter().copied().filter(|&need| need < at).collect(),
        };
        shape.iter().enumerate().map(task).collect()
    }

    fn shapes() -> impl Strategy<Value = Vec<(usize, Vec<usize>)>> {
        prop::collection::vec(
            (0..COMMANDS.len(), prop::collection::vec(0..12usize, 0..3)),
            0..12,
        )
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn each_command_runs_once_after_its_needs_and_every_task_settles(shape in shapes(), jobs in 1..4usize) {
            let tasks = tasks(&shape);
            let mut schedule = Schedule::new(&tasks);
            let mut running = Vec::new();
            let mut ran = Vec::new();

            loop {
                while running.len() < jobs && let Some((at, command)) = schedule.start() {
                    prop_assert!(tasks[at].needs.iter().all(|&need| schedule.settled[need] == Some(TaskOutcome::Passed)));
                    prop_assert!(!ran.contains(&command));
                    ran.push(command);
                    running.push(command);
                }
                let Some(command) = running.pop() else { break };
                schedule.end(command, command != "fails");
            }
            for (task, settled) in tasks.iter().zip(&schedule.settled) {
                prop_assert!(settled.is_some());
                if let (Some(command), Some(TaskOutcome::Passed)) = (task.command, settled) {
                    prop_assert!(command != "fails" && ran.contains(&command));
                }
            }
        }

        #[test]
        fn related_tasks_share_a_shard(shape in shapes(), count in 1..5usize) {
            let tasks = tasks(&shape);
            let shards = Shard { index: 1, count }.assign(&tasks);
            for (at, task) in tasks.iter().enumerate() {
                prop_assert!((1..=count).contains(&shards[at]));
                let is_twin = |&other: &usize| task.command.is_some() && tasks[other].command == task.command;
                prop_assert!((0..at).filter(is_twin).chain(task.needs.clone()).all(|other| shards[other] == shards[at]));
            }
        }
    }
}
