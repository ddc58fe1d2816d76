//! What one line of a session's history says about one plan.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::finding::Issue;
use super::sessions::SessionTip;
use crate::base::error::Result;
use crate::base::text::Digest;
use crate::git;
use crate::git::{Repo, Trusted};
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
    /// Every valid revision, approved or not.
    pub revisions: HashMap<Digest, Arc<Plan>>,
    /// The plans that the session took up after this one.
    pub later: BTreeSet<PlanId>,
}

pub struct Approved {
    pub plan: Arc<Plan>,
    /// Only those that count.
    pub approvals: Vec<Approval>,
    /// What the session says of each step. It is never taken as proof.
    pub steps: Vec<StepStatus>,
    /// The revision that waits to replace it.
    pub amendment: Option<Digest>,
}

impl PlanStanding {
    /// `None` if this line never had the plan.
    pub fn replay(
        repo: &Repo,
        trusted: &Trusted,
        tip: &SessionTip,
        plan: &PlanId,
    ) -> Result<Option<Self>> {
        let (mut revisions, mut later, mut closed) = (HashMap::new(), BTreeSet::new(), None);
        let state = git::replay(
            repo,
            tip.commit,
            trusted,
            &mut |_, _, state| match state.head() {
                Some(head) if head.target.id == *plan => {
                    revisions.extend(
                        head.plan
                            .as_ref()
                            .ok()
                            .map(|valid| (valid.digest(), valid.clone())),
                    );
                }
                Some(head) if closed.is_some() => drop(later.insert(head.target.id.clone())),
                None if closed.is_none() => {
                    closed = state
                        .last()
                        .filter(|(last, _)| last.plan.id == *plan)
                        .cloned()
                }
                _ => {}
            },
        )?;
        let (approved, revision) =
            match (closed, state.plan().filter(|live| live.target.id == *plan)) {
                (Some((closed, revision)), _) => (Approved::closed(closed, &revision), revision),
                (None, Some(revision)) => (Approved::live(&state), revision.clone()),
                (None, None) => return Ok(None),
            };
        let (session, session_id) = (tip.name.clone(), state.history.session);
        Ok(Some(Self {
            session,
            session_id,
            start: state.history.start,
            approved,
            revision,
            revisions,
            later,
        }))
    }

    /// The steps of `plan` that `deliveries` have delivered. One that was amended since, and all that
    /// depends on it, is open again.
    pub fn delivered(&self, plan: &Plan, deliveries: &[Delivery]) -> BTreeSet<StepId> {
        let mut delivered = BTreeSet::new();
        for delivery in deliveries {
            let old = self
                .revisions
                .get(&delivery.digest)
                .filter(|old| old.digest() != plan.digest());
            let reopened = old.map(|old| amended(old, plan)).unwrap_or_default();
            delivered.extend(
                delivery
                    .steps
                    .difference(&reopened)
                    .filter(|&&id| plan.outline().step(id).is_some()),
            );
        }
        delivered
    }
}

fn amended(old: &Plan, new: &Plan) -> BTreeSet<StepId> {
    let mut amended = BTreeSet::from_iter(StepChanges::between(old.steps(), new.steps()).changed);
    for step in dependency_order(new.steps()).unwrap_or_default() {
        if step.depends_on.iter().any(|id| amended.contains(id)) {
            amended.insert(step.id);
        }
    }
    amended
}

impl Approved {
    fn live(state: &State) -> Result<Self, Issue> {
        let revision = state
            .in_force()
            .ok_or_else(|| Issue::NotApproved(state.reason().unwrap_or_default()))?;
        let amendment = state.amendment().map(|amendment| amendment.target.digest);
        Self::new(revision, state.approvals(), state.steps()).map(|approved| Self {
            amendment,
            ..approved
        })
    }

    fn closed(closed: Closed, revision: &Revision) -> Result<Self, Issue> {
        match closed.outcome {
            Outcome::Completed => Self::new(revision, &closed.approvals, closed.steps),
            Outcome::Unauthorised => {
                let why = closed
                    .approvals
                    .iter()
                    .find_map(|one| Some((&one.by, one.reason.as_ref()?)));
                let why = why.map(|(by, why)| format!("; the one by {by} does not count: {why}"));
                Err(Issue::NotApproved(format!(
                    "it was completed with too few approvals{}",
                    why.unwrap_or_default()
                )))
            }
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
            .map_err(|refusal| Issue::NotApproved(refusal.to_string()))?
            .clone();
        let approvals = approvals
            .iter()
            .filter(|approval| approval.counted)
            .cloned()
            .collect();
        Ok(Self {
            plan,
            approvals,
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
