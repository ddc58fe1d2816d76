//! What one line of a session's history says about one plan.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::finding::Issue;
use crate::base::error::Result;
use crate::base::text::Digest;
use crate::git::{self, Repo, StoreError, Trusted};
use crate::model::plan::{Plan, PlanId, StepChanges, StepId, dependency_order};
use crate::model::receipt::Delivery;
use crate::model::session::{
    Approval, Closed, ObjectId, Outcome, Revision, SessionName, State, StepStatus,
};

pub struct PlanStanding {
    pub session: SessionName,
    pub session_id: String,
    pub start: ObjectId,
    /// The latest approved revision, or why there is none.
    pub approved: Result<Approved, Issue>,
    /// The revision in force, or else the latest.
    pub revision: Revision,
    /// The session as it was when that revision was made.
    pub at_revision: State,
    /// Every valid revision, approved or not.
    pub revisions: HashMap<Digest, Arc<Plan>>,
    /// The plans that the session took up after this one.
    pub later: BTreeSet<PlanId>,
    /// The plan's own commands, as far as its approvers signed them.
    pub own_commands: Vec<String>,
}

impl PlanStanding {
    /// Replays `session` up to `tip`. `None` if `tip` is no session, or its line never had the plan.
    pub fn replay(
        repo: &Repo,
        trusted: &Trusted,
        session: &SessionName,
        tip: ObjectId,
        plan: &PlanId,
    ) -> Result<Option<Self>> {
        let mut trail = PlanTrail::default();
        let replayed = git::replay(repo, tip, trusted, &mut |_, _, state| {
            trail.follow(plan, state)
        });
        let state = match replayed {
            Err(error) if matches!(error.as_a(), Some(StoreError::NotInSession(_))) => {
                return Ok(None);
            }
            replayed => replayed?,
        };

        let (approved, revision) = match (trail.closed, state.plan()) {
            (Some((closed, revision)), _) => (Approved::closed(closed, &revision), revision),
            (None, Some(live)) if live.target.id == *plan => (Approved::live(&state), live.clone()),
            (None, _) => return Ok(None),
        };
        let Some(at_revision) = trail.states.remove(&revision.commit) else {
            return Ok(None);
        };

        Ok(Some(Self {
            at_revision,
            own_commands: trail.own_commands,
            session: session.clone(),
            session_id: state.history.session,
            start: state.history.start,
            approved,
            revision,
            revisions: trail.revisions,
            later: trail.later,
        }))
    }

    /// Whether `digest` is that of one of the plan's revisions.
    pub fn has_revision(&self, digest: Option<Digest>) -> bool {
        digest.is_some_and(|digest| self.revisions.contains_key(&digest))
    }

    /// The steps of `plan` that `deliveries` have delivered. One that was amended since, and all that
    /// depends on it, is open again.
    pub fn delivered(&self, plan: &Plan, deliveries: &[Delivery]) -> BTreeSet<StepId> {
        let mut delivered = BTreeSet::new();
        for delivery in deliveries {
            let reopened = match self.revisions.get(&delivery.digest) {
                Some(old) if old.digest() != plan.digest() => reopened_steps(old, plan),
                _ => BTreeSet::new(),
            };
            delivered.extend(delivery.steps.difference(&reopened));
        }

        delivered.retain(|&id| plan.outline().step(id).is_some());
        delivered
    }
}

/// The steps that `new` changes, and those that depend on them.
fn reopened_steps(old: &Plan, new: &Plan) -> BTreeSet<StepId> {
    let mut reopened = BTreeSet::from_iter(StepChanges::between(old.steps(), new.steps()).changed);
    for step in dependency_order(new.steps()).unwrap_or_default() {
        if step.depends_on.iter().any(|id| reopened.contains(id)) {
            reopened.insert(step.id);
        }
    }
    reopened
}

/// What a replay passes of one plan, and its final state no longer has.
#[derive(Default)]
struct PlanTrail {
    revisions: HashMap<Digest, Arc<Plan>>,
    /// The state after each commit that made a revision.
    states: HashMap<ObjectId, State>,
    closed: Option<(Closed, Revision)>,
    later: BTreeSet<PlanId>,
    own_commands: Vec<String>,
}

impl PlanTrail {
    fn follow(&mut self, plan: &PlanId, state: &State) {
        let Some(head) = state.head() else {
            if self.closed.is_none() {
                self.closed = state
                    .last()
                    .filter(|(last, _)| last.plan.id == *plan)
                    .cloned();
            }
            return;
        };

        if head.target.id == *plan {
            if head.commit == state.history.tip {
                self.states.insert(head.commit, state.clone());
            }
            if let Ok(valid) = &head.plan {
                self.revisions.insert(valid.digest(), valid.clone());
            }
            if state.in_force().is_some() {
                self.own_commands = state.own_commands();
            }
        } else if self.closed.is_some() {
            self.later.insert(head.target.id.clone());
        }
    }
}

/// A revision that enough people approved.
pub struct Approved {
    pub plan: Arc<Plan>,
    /// Only those that count.
    pub approvals: Vec<Approval>,
    /// What the session says of each step. It is never taken as proof.
    pub steps: Vec<StepStatus>,
    /// The revision that waits to replace it.
    pub amendment: Option<Digest>,
}

impl Approved {
    fn live(state: &State) -> Result<Self, Issue> {
        let Some(revision) = state.in_force() else {
            return Err(Issue::NotApproved(state.reason().unwrap_or_default()));
        };

        let mut approved = Self::new(revision, state.approvals(), state.steps())?;
        approved.amendment = state.amendment().map(|amendment| amendment.target.digest);
        Ok(approved)
    }

    fn closed(closed: Closed, revision: &Revision) -> Result<Self, Issue> {
        match closed.outcome {
            Outcome::Completed | Outcome::Partial | Outcome::Delivered => {
                Self::new(revision, &closed.approvals, closed.steps)
            }
            Outcome::Unauthorised => Err(Issue::NotApproved(too_few(&closed.approvals))),
            outcome => Err(Issue::Closed(outcome.name())),
        }
    }

    fn new(
        revision: &Revision,
        approvals: &[Approval],
        steps: Vec<StepStatus>,
    ) -> Result<Self, Issue> {
        let plan = revision
            .valid()
            .map_err(|refusal| Issue::NotApproved(refusal.to_string()))?;
        let counted = approvals.iter().filter(|approval| approval.counted);

        Ok(Self {
            plan: plan.clone(),
            approvals: counted.cloned().collect(),
            steps,
            amendment: None,
        })
    }

    /// The steps for which `test` holds.
    pub fn steps_where(&self, test: impl Fn(&StepStatus) -> bool) -> BTreeSet<StepId> {
        self.steps
            .iter()
            .filter(|step| test(step))
            .map(|step| step.id)
            .collect()
    }
}

/// Why a plan that was completed with these approvals is not approved.
fn too_few(approvals: &[Approval]) -> String {
    let summary = "it was completed with too few approvals";
    for approval in approvals {
        if let Some(reason) = &approval.reason {
            let by = &approval.by;
            return format!("{summary}; the one by {by} does not count: {reason}");
        }
    }
    summary.to_owned()
}
