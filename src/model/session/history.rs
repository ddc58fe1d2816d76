//! Replay: events in, history out. It knows nothing of keys or quorum, so a change of policy can
//! never make a history invalid.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::live::Live;
use super::{Commit, Event, Fault, ObjectId, PlanFile, SessionName};
use crate::model::plan::PlanId;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    /// The random id that a session and its forks share.
    pub session: String,
    pub started_as: Option<SessionName>,
    pub start: ObjectId,
    pub tip: ObjectId,
    pub tree: ObjectId,
    /// When the tip was written, in seconds since 1970.
    pub time: i64,
    /// What is under way, from `enter` until the plan closes.
    pub cycle: Option<Cycle>,
    used: BTreeSet<PlanId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cycle {
    pub goal: String,
    pub scope: Vec<String>,
    /// The working files at `enter`.
    pub tree: Option<ObjectId>,
    /// When `enter` was written, in seconds since 1970.
    pub time: i64,
    pub live: Option<Live>,
    /// Whether an agent has written any of its events.
    pub has_agent: bool,
}

impl History {
    pub fn start(commit: &Commit, event: Option<&Event>) -> Result<Self, Fault> {
        let Some(Event::Start { session, name }) = event else {
            return Err(Fault::NoStart);
        };

        Ok(Self {
            session: session.clone(),
            started_as: name.clone(),
            start: commit.id,
            tip: commit.id,
            tree: commit.tree,
            time: commit.time,
            cycle: None,
            used: BTreeSet::new(),
        })
    }

    pub fn live(&self) -> Option<&Live> {
        self.cycle.as_ref()?.live.as_ref()
    }

    pub fn has_used(&self, id: &PlanId) -> bool {
        self.used.contains(id)
    }

    /// The plan whose file has to be read before `commit` can be applied.
    pub fn file_to_read<'a>(
        &'a self,
        commit: &Commit,
        event: Option<&'a Event>,
    ) -> Option<&'a PlanId> {
        if let Some(id) = event.and_then(Event::writes_plan) {
            return Some(id);
        }
        if commit.tree == self.tree {
            return None;
        }
        self.live().map(|live| &live.head.target.id)
    }

    /// Takes a change to the live plan's file that no event announced as a revision.
    /// Returns whether there was one.
    pub(super) fn take_edit(
        &mut self,
        commit: &Commit,
        event: Option<&Event>,
        file: &PlanFile,
    ) -> bool {
        if event.and_then(Event::writes_plan).is_some() {
            return false;
        }

        let live = self.cycle.as_mut().and_then(|cycle| cycle.live.as_mut());
        live.is_some_and(|live| live.take_edit(commit, file))
    }

    /// Applies `event`. Returns the cycle that it closed, if any.
    pub(super) fn apply(
        &mut self,
        commit: &Commit,
        event: &Event,
        file: &PlanFile,
    ) -> Result<Option<Cycle>, Fault> {
        let closes = match event {
            Event::Note { .. } | Event::Comment(_) | Event::Compact { .. } => false,
            Event::Start { .. } => return Err(event.out_of_order("twice")),
            Event::Enter { .. } if self.cycle.is_some() => {
                return Err(event.out_of_order("while a plan is under way"));
            }
            Event::Enter { goal, scope, tree } => {
                self.cycle = Some(Cycle {
                    goal: goal.clone(),
                    scope: scope.clone(),
                    tree: *tree,
                    time: commit.time,
                    live: None,
                    has_agent: false,
                });
                false
            }
            Event::Submit { .. }
            | Event::Amend { .. }
            | Event::Approve { .. }
            | Event::Reject { .. }
            | Event::RequestChanges { .. }
            | Event::Cancel { .. }
            | Event::Step { .. }
            | Event::Reopen { .. }
            | Event::Claim { .. }
            | Event::Release { .. }
            | Event::Complete { .. } => self.apply_in_cycle(commit, event, file)?,
        };

        Ok(self.cycle.take_if(|_| closes))
    }

    /// Returns whether `event` closes the cycle.
    fn apply_in_cycle(
        &mut self,
        commit: &Commit,
        event: &Event,
        file: &PlanFile,
    ) -> Result<bool, Fault> {
        let Some(cycle) = &mut self.cycle else {
            return Err(event.out_of_order("outside plan mode, with no live plan"));
        };
        // Only a `cancel` before the first revision has none.
        let Some(target) = event.target() else {
            return Ok(true);
        };
        if let Some(live) = &mut cycle.live {
            return live.apply(commit, event, target, file);
        }

        let Event::Submit { touched, .. } = event else {
            return Err(event.out_of_order("before a plan is submitted"));
        };
        if !self.used.insert(target.id.clone()) {
            return Err(Fault::IdUsedTwice(target.id.clone()));
        }
        let first = file.revision(target.clone(), 1, commit.id)?;
        cycle.live = Some(Live::new(first, touched.clone()));
        Ok(false)
    }

    pub(super) fn advance(&mut self, commit: &Commit) {
        if let Some(cycle) = &mut self.cycle {
            cycle.has_agent = cycle.has_agent || commit.is_by_agent();
        }

        self.tip = commit.id;
        self.tree = commit.tree;
        self.time = commit.time;
    }
}
