//! Which command may start next, and which shard a command belongs to. Pure.

use std::collections::HashMap;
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
    /// Each command that has started, and once it has ended whether it passed.
    commands: HashMap<&'a str, Option<bool>>,
}

impl<'a> Schedule<'a> {
    pub fn new(tasks: &'a [Task<'a>]) -> Self {
        Self {
            tasks,
            settled: vec![None; tasks.len()],
            commands: HashMap::new(),
        }
    }

    /// A command that can start now, with its task's position. No command is given twice.
    pub fn start(&mut self) -> Option<(usize, &'a str)> {
        for (at, task) in self.tasks.iter().enumerate() {
            if self.settled[at].is_some()
                || task.needs.iter().any(|&need| self.settled[need].is_none())
            {
                continue;
            }
            let cause = task
                .needs
                .iter()
                .find_map(|&need| match self.settled[need]? {
                    TaskOutcome::Passed => None,
                    TaskOutcome::Failed => Some(need),
                    TaskOutcome::Blocked(cause) => Some(cause),
                });
            self.settled[at] = match (cause, task.command) {
                (Some(cause), _) => Some(TaskOutcome::Blocked(cause)),
                (None, None) => Some(TaskOutcome::Passed),
                (None, Some(command)) => match self.commands.get(command) {
                    Some(ended) => ended.map(|passed| {
                        if passed {
                            TaskOutcome::Passed
                        } else {
                            TaskOutcome::Failed
                        }
                    }),
                    None => {
                        self.commands.insert(command, None);
                        return Some((at, command));
                    }
                },
            };
        }
        None
    }

    pub fn end(&mut self, command: &'a str, passed: bool) {
        self.commands.insert(command, Some(passed));
    }
}

/// One of `count` machines that share the commands, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    /// The shard of each task. Tasks that depend on each other or share a command stay together, since
    /// a command may need what an earlier one left behind.
    pub(super) fn assign(self, tasks: &[Task<'_>]) -> Vec<usize> {
        let (mut group, mut first) = (Vec::from_iter(0..tasks.len()), HashMap::new());
        for (at, task) in tasks.iter().enumerate() {
            let twin = task
                .command
                .map(|command| *first.entry(command).or_insert(at));
            for &other in task.needs.iter().chain(&twin) {
                let (kept, joined) = (group[at].min(group[other]), group[at].max(group[other]));
                if kept != joined {
                    group[..=at]
                        .iter_mut()
                        .filter(|own| **own == joined)
                        .for_each(|own| *own = kept);
                }
            }
        }
        let mut weight = vec![0; tasks.len()];
        first.values().for_each(|&at| weight[group[at]] += 1);
        let mut heaviest_first = Vec::from_iter(0..tasks.len());
        heaviest_first.sort_by_key(|&at| std::cmp::Reverse(weight[at]));
        let (mut load, mut shard) = (vec![0; self.count.min(tasks.len())], vec![0; tasks.len()]);
        for at in heaviest_first {
            shard[at] = (0..load.len())
                .min_by_key(|&index| load[index])
                .unwrap_or(0);
            load[shard[at]] += weight[at];
        }
        group.into_iter().map(|own| shard[own] + 1).collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self {
                index: index.parse().ok()?,
                count: count.parse().ok()?,
            })
        };
        let shard = text
            .split_once('/')
            .and_then(parse)
            .filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or("expected I/N, such as 2/4, with I from 1 to N")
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
            let (mut schedule, mut running, mut ran) = (Schedule::new(&tasks), Vec::new(), Vec::new());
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
