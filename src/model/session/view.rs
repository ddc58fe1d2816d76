//! From a state to its status.

use std::collections::HashSet;

use super::authority::counted;
use super::{
    Brief, Live, Phase, PlanRef, Progress, SessionName, State, Status, StepState, StepStatus,
};
use crate::model::plan::{Step, StepChanges};

impl State {
    pub fn steps(&self) -> Vec<StepStatus> {
        self.history
            .live()
            .map(|live| self.steps_of(live))
            .unwrap_or_default()
    }

    pub fn status(&self, session: &SessionName) -> Status {
        let (phase, cycle, steps) = (self.phase(), self.history.cycle.as_ref(), self.steps());
        Status {
            session: Some(session.clone()),
            tip: Some(self.history.tip),
            mode: phase.mode(),
            phase,
            goal: cycle.map(|cycle| cycle.goal.clone()),
            scope: cycle.map(|cycle| cycle.scope.clone()).unwrap_or_default(),
            plan: self.plan().map(PlanRef::from),
            approvals: self.approvals().to_vec(),
            reason: self.reason(),
            amendment: self.amendment().map(PlanRef::from),
            amendment_approvals: self
                .amendment()
                .map(|_| self.head_approvals().to_vec())
                .unwrap_or_default(),
            rejected_amendment: self.authority.rejected_amendment.clone(),
            changes_requested: self.authority.changes_requested,
            continuation: self.continuation(true),
            progress: Progress::of(&steps),
            steps,
            comments: self.comments.iter().cloned().collect(),
            open_comments: self.open_comments,
            touched: self
                .history
                .live()
                .map(|live| live.touched.clone())
                .unwrap_or_default(),
            last: self
                .last()
                .filter(|_| phase == Phase::Idle)
                .map(|(closed, _)| closed.clone()),
        }
    }

    /// The short form of `status`, which is this state's.
    pub fn brief(&self, status: &Status) -> Brief {
        Brief {
            tip: self.history.tip,
            time: self.history.time,
            phase: status.phase,
            goal: status.goal.clone(),
            scope: status.scope.clone(),
            plan: status.plan.clone(),
            progress: status.progress,
            awaits_decision: status.awaits_decision(),
            continuation_waits: self.continuation_waits(),
            only_shipped: self.is_only_shipped(),
            outcome: status.last.as_ref().map(|last| last.outcome),
            last: status.last.as_ref().map(|last| last.plan.clone()),
        }
    }

    /// Why the latest revision is not in force.
    pub fn reason(&self) -> Option<String> {
        let head = self
            .history
            .live()
            .filter(|live| !self.authority.head_is_in_force(live))
            .map(|live| &live.head)?;
        let approvals = &self.authority.approvals;
        let tally = format!("{} of {} approvals", counted(approvals), self.quorum.needed);
        let uncounted = approvals
            .iter()
            .rev()
            .find_map(|approval| Some((&approval.by, approval.reason.as_ref()?)));
        Some(match (&head.plan, &self.quorum.obstacle, uncounted) {
            (Err(problem), ..) => format!("revision {} is broken: {problem}", head.number),
            _ if self.authority.changes_requested => "changes were requested".to_owned(),
            (_, Some(obstacle), _) => obstacle.clone(),
            (_, _, Some((by, why))) => format!("{tally}; the one by {by} does not count: {why}"),
            _ => tally,
        })
    }

    pub(super) fn steps_of(&self, live: &Live) -> Vec<StepStatus> {
        let revision = self.in_force().unwrap_or(&live.head);
        let Ok(plan) = &revision.plan else {
            return Vec::new();
        };
        let proposed = live
            .head
            .plan
            .as_ref()
            .ok()
            .filter(|head| head.digest() != plan.digest());
        let changes = proposed
            .map(|head| StepChanges::between(plan.steps(), head.steps()))
            .unwrap_or_default();
        let held: HashSet<_> = changes.changed.iter().chain(&changes.removed).collect();
        let evidence: Vec<_> = plan
            .steps()
            .iter()
            .map(|step| self.authority.done(live, revision, step))
            .collect();
        let done: HashSet<_> = plan
            .steps()
            .iter()
            .zip(&evidence)
            .filter(|(_, done)| done.is_some())
            .map(|(step, _)| step.id)
            .collect();
        let is_free = |step: &Step| {
            self.in_force().is_some()
                && !held.contains(&step.id)
                && step.depends_on.iter().all(|id| done.contains(id))
        };
        let status = |(step, evidence): (&Step, Option<_>)| {
            let claimed_by = self
                .authority
                .claims
                .get(&step.id)
                .filter(|_| evidence.is_none())
                .cloned();
            StepStatus {
                id: step.id,
                description: step.description.clone(),
                files: step.files.clone(),
                depends_on: step.depends_on.clone(),
                verification: step.verification(),
                status: match (&evidence, &claimed_by) {
                    (Some(_), _) => StepState::Done,
                    _ if !is_free(step) => StepState::Waiting,
                    (_, Some(_)) => StepState::Claimed,
                    (None, None) => StepState::Ready,
                },
                evidence,
                claimed_by,
                held: held.contains(&step.id),
            }
        };
        plan.steps().iter().zip(evidence).map(status).collect()
    }
}
