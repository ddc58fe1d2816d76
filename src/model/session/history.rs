//! Replay: events in, history out. It knows nothing of keys or quorum, so a change of policy can
//! never make a history invalid.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Commit, Event, ObjectId, Refusal, SessionName, Target, Touched, message};
use crate::base::text::{Digest, Digester, Problem};
use crate::model::plan::{self, Plan, PlanId, StepId, Title};

/// Why a commit cannot follow the ones before it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("it is in storage format {0}, and this version reads format {known}", known = message::FORMAT)]
    Format(u32),
    #[error("`{0}` is not an event that this version knows")]
    UnknownEvent(String),
    #[error("{0}")]
    Malformed(String),
    #[error("`{event}` cannot happen {when}")]
    Order {
        event: &'static str,
        when: &'static str,
    },
    #[error("it names the plan {named}, but the live plan is {live}")]
    OtherPlan { named: PlanId, live: PlanId },
    #[error("it names the digest {}, which is not that of the plan", .0.short())]
    OtherDigest(Digest),
    #[error("the plan id {0} was used before in this session")]
    IdUsedTwice(PlanId),
    #[error("it names step {0}, which that revision does not have")]
    UnknownStep(StepId),
    #[error("its plan is not valid: {0}")]
    InvalidPlan(Box<Problem>),
    #[error("it is a merge that hides this session's event {} behind its second parent", .0.short())]
    HiddenEvents(ObjectId),
    #[error("no `start` event comes before it")]
    NoStart,
}

/// The live plan's file in one commit.
pub enum PlanFile {
    /// As in the parent, or of no concern.
    Unchanged,
    Bytes(Vec<u8>),
    /// Deleted, too large or not a file.
    Unusable(Problem),
}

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
    pub live: Option<Live>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Live {
    /// The revision that the branch's tip holds.
    pub head: Revision,
    pub touched: Touched,
    revisions: u32,
    /// The revisions that anyone at all has approved, which alone can have been worked on.
    signed: BTreeMap<Digest, Signed>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Signed {
    number: u32,
    commit: ObjectId,
    /// For each step, a digest of it and of all that it depends on.
    prints: BTreeMap<StepId, Digest>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    pub target: Target,
    pub number: u32,
    pub commit: ObjectId,
    pub title: Title,
    /// A commit made with plain git may have broken the file.
    pub plan: Result<Arc<Plan>, Problem>,
}

impl Revision {
    pub fn valid(&self) -> Result<&Arc<Plan>, Refusal> {
        self.plan
            .as_ref()
            .map_err(|problem| Refusal::Broken(Box::new(problem.clone())))
    }
}

impl History {
    pub fn start(commit: &Commit, event: Option<&Event>) -> Result<Self, Fault> {
        let Some(Event::Start { session, name }) = event else {
            return Err(Fault::NoStart);
        };
        let Commit { id, tree, time, .. } = *commit;
        let (session, started_as) = (session.clone(), name.clone());
        Ok(Self {
            session,
            started_as,
            start: id,
            tip: id,
            tree,
            time,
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
        match event.and_then(written) {
            Some((id, _)) => Some(id),
            None => self
                .live()
                .map(|live| &live.head.target.id)
                .filter(|_| commit.tree != self.tree),
        }
    }

    /// Takes a change to the live plan's file that no event announced as a revision.
    /// Returns whether there was one.
    pub(super) fn edit(&mut self, commit: &Commit, event: Option<&Event>, file: &PlanFile) -> bool {
        let live = self.cycle.as_mut().and_then(|cycle| cycle.live.as_mut());
        let Some(live) = live.filter(|_| event.and_then(written).is_none()) else {
            return false;
        };
        let Some((digest, plan)) = file.read(&live.head.target.id) else {
            return false;
        };
        if digest == live.head.target.digest {
            return false;
        }
        live.revisions += 1;
        let title = plan
            .as_ref()
            .map_or(&live.head.title, |plan| plan.title())
            .clone();
        let target = Target {
            digest,
            ..live.head.target.clone()
        };
        live.head = Revision {
            target,
            number: live.revisions,
            commit: commit.id,
            title,
            plan,
        };
        true
    }

    /// Applies `event`. Returns the cycle that it closed, if any.
    pub(super) fn apply(
        &mut self,
        commit: &Commit,
        event: &Event,
        file: &PlanFile,
    ) -> Result<Option<Cycle>, Fault> {
        let impossible = |when| Fault::Order {
            event: event.kind(),
            when,
        };
        let cycle = match (event, &mut self.cycle) {
            (Event::Note { .. } | Event::Comment(_) | Event::Compact { .. }, _) => return Ok(None),
            (Event::Start { .. }, _) => return Err(impossible("twice")),
            (Event::Enter { .. }, Some(_)) => return Err(impossible("while a plan is under way")),
            (Event::Enter { goal, scope, tree }, None) => {
                self.cycle = Some(Cycle {
                    goal: goal.clone(),
                    scope: scope.clone(),
                    tree: *tree,
                    live: None,
                });
                return Ok(None);
            }
            (_, None) => return Err(impossible("outside plan mode, with no live plan")),
            (_, Some(cycle)) => cycle,
        };
        let closes = match (event, &mut cycle.live) {
            (Event::Cancel { plan: None, .. }, _) => true,
            (Event::Submit { plan, touched }, None) => {
                if !self.used.insert(plan.id.clone()) {
                    return Err(Fault::IdUsedTwice(plan.id.clone()));
                }
                let head = file.revision(plan, 1, commit.id)?;
                cycle.live = Some(Live {
                    head,
                    touched: touched.clone(),
                    revisions: 1,
                    signed: BTreeMap::new(),
                });
                false
            }
            (_, None) => return Err(impossible("before a plan is submitted")),
            (_, Some(live)) => live.apply(commit, event, file)?,
        };
        Ok(self.cycle.take_if(|_| closes))
    }

    pub(super) fn advance(&mut self, commit: &Commit) {
        (self.tip, self.tree, self.time) = (commit.id, commit.tree, commit.time);
    }
}

/// The plan whose file `event` itself writes, and the digest that it must then have.
fn written(event: &Event) -> Option<(&PlanId, Digest)> {
    match event {
        Event::Submit { plan, .. } | Event::Amend { plan, .. } => Some((&plan.id, plan.digest)),
        Event::Reject {
            plan,
            restores: Some(digest),
            ..
        } => Some((&plan.id, *digest)),
        _ => None,
    }
}

impl Live {
    /// What identifies `step` of an approved revision, together with everything that it depends on.
    pub(super) fn print(&self, revision: Digest, step: StepId) -> Option<Digest> {
        self.signed.get(&revision)?.prints.get(&step).copied()
    }

    /// Returns whether `event` closes the plan.
    fn apply(&mut self, commit: &Commit, event: &Event, file: &PlanFile) -> Result<bool, Fault> {
        let Some(target) = event.target() else {
            return Ok(false);
        };
        if target.id != self.head.target.id {
            return Err(Fault::OtherPlan {
                named: target.id.clone(),
                live: self.head.target.id.clone(),
            });
        }
        let names_head = target.digest == self.head.target.digest;
        let signed = |digest| match self.signed.get(&digest) {
            None if self.signed.is_empty() => Err(Fault::Order {
                event: event.kind(),
                when: "before any approval",
            }),
            found => found.ok_or(Fault::OtherDigest(digest)),
        };
        match event {
            Event::Submit { .. } | Event::Amend { .. } => {
                self.revisions += 1;
                self.head = file.revision(target, self.revisions, commit.id)?;
                if let Event::Submit { touched, .. } = event {
                    self.touched = touched.clone();
                }
            }
            Event::Approve { .. } | Event::Reject { .. } | Event::RequestChanges { .. }
                if !names_head =>
            {
                return Err(Fault::OtherDigest(target.digest));
            }
            Event::Approve { .. } => self.sign_head()?,
            Event::Reject {
                restores: Some(digest),
                ..
            } => {
                let Signed { number, commit, .. } = *signed(*digest)?;
                self.head = file.revision(
                    &Target {
                        digest: *digest,
                        ..target.clone()
                    },
                    number,
                    commit,
                )?;
            }
            Event::Reject { .. } => return Ok(true),
            Event::Cancel { .. } if names_head => return Ok(true),
            Event::Cancel { .. } | Event::Complete { .. } => {
                return signed(target.digest).map(|_| true);
            }
            Event::Step { step, .. } | Event::Claim { step, .. } | Event::Release { step, .. } => {
                signed(target.digest)?
                    .prints
                    .get(step)
                    .ok_or(Fault::UnknownStep(*step))?;
            }
            _ => {}
        }
        Ok(false)
    }

    fn sign_head(&mut self) -> Result<(), Fault> {
        let Revision {
            target,
            number,
            commit,
            plan,
            ..
        } = &self.head;
        let plan = plan.as_ref().map_err(|problem| invalid(problem.clone()))?;
        let mut prints: BTreeMap<StepId, Digest> = BTreeMap::new();
        for step in plan::dependency_order(plan.steps()).map_err(invalid)? {
            let mut digester = Digester::default();
            digester.update(step.fingerprint().as_bytes());
            step.depends_on
                .iter()
                .filter_map(|id| prints.get(id))
                .for_each(|print| digester.update(print.as_bytes()));
            prints.insert(step.id, digester.finish());
        }
        self.signed.insert(
            target.digest,
            Signed {
                number: *number,
                commit: *commit,
                prints,
            },
        );
        Ok(())
    }
}

impl PlanFile {
    fn read(&self, id: &PlanId) -> Option<(Digest, Result<Arc<Plan>, Problem>)> {
        let with_its_id = |plan: Plan| match plan.id() {
            found if found == id => Ok(Arc::new(plan)),
            found => Err(Problem::new(
                format!("its `id` was changed to {found}"),
                format!("set it back to {id}"),
            )),
        };
        let (digest, plan) = match self {
            Self::Unchanged => return None,
            Self::Bytes(bytes) => (Digest::of(bytes), Plan::read(bytes).and_then(with_its_id)),
            Self::Unusable(problem) => (Digest::of(""), Err(problem.clone())),
        };
        Some((digest, plan.map_err(|problem| problem.within(id.path()))))
    }

    /// The file as the valid revision that an event says it is.
    fn revision(&self, target: &Target, number: u32, commit: ObjectId) -> Result<Revision, Fault> {
        let (digest, plan) = self
            .read(&target.id)
            .ok_or(Fault::OtherDigest(target.digest))?;
        let plan = plan.map_err(invalid)?;
        if digest != target.digest {
            return Err(Fault::OtherDigest(target.digest));
        }
        Ok(Revision {
            target: target.clone(),
            number,
            commit,
            title: plan.title().clone(),
            plan: Ok(plan),
        })
    }
}

fn invalid(problem: Problem) -> Fault {
    Fault::InvalidPlan(Box::new(problem))
}
