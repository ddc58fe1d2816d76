//! From a state to its status.

use super::{Brief, Phase, PlanRef, Progress, SessionName, State, Status};

pub fn status_of(state: &State, session: &SessionName) -> Status {
    let (phase, cycle, steps) = (state.phase(), state.history.cycle.as_ref(), state.steps());
    Status {
        session: Some(session.clone()),
        tip: Some(state.history.tip),
        mode: phase.mode(),
        phase,
        goal: cycle.map(|cycle| cycle.goal.clone()),
        scope: cycle.map(|cycle| cycle.scope.clone()).unwrap_or_default(),
        plan: state.plan().map(PlanRef::from),
        approvals: state.approvals().to_vec(),
        reason: state.reason(),
        amendment: state.amendment().map(PlanRef::from),
        amendment_approvals: state
            .amendment()
            .map(|_| state.head_approvals().to_vec())
            .unwrap_or_default(),
        rejected_amendment: state.authority.rejected_amendment.clone(),
        changes_requested: state.authority.changes_requested,
        continuation: state.continuation(true),
        progress: Progress::of(&steps),
        steps,
        comments: state.comments.iter().cloned().collect(),
        open_comments: state.open_comments,
        touched: state
            .history
            .live()
            .map(|live| live.touched.clone())
            .unwrap_or_default(),
        last: state
            .last()
            .filter(|_| phase == Phase::Idle)
            .map(|(closed, _)| closed.clone()),
    }
}

/// The short form of `status`, which is this state's.
pub fn brief_of(state: &State, status: &Status) -> Brief {
    Brief {
        tip: state.history.tip,
        time: state.history.time,
        phase: status.phase,
        goal: status.goal.clone(),
        scope: status.scope.clone(),
        plan: status.plan.clone(),
        progress: status.progress,
        awaits_decision: status.awaits_decision(),
        continuation_waits: state.continuation_waits(),
        only_shipped: state.is_only_shipped(),
        outcome: status.last.as_ref().map(|last| last.outcome),
        last: status.last.as_ref().map(|last| last.plan.clone()),
    }
}
