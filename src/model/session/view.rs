//! From a state to its status.

use super::{Brief, PlanRef, Progress, SessionName, State, Status};

/// It reads no working file, so it has no drift and no stale step.
pub fn status_of(state: &State, session: &SessionName) -> Status {
    let phase = state.phase();
    let steps = state.steps();
    let comments: Vec<_> = state.threads.unresolved().cloned().collect();
    let mut status = Status {
        session: Some(session.clone()),
        tip: Some(state.history.tip),
        mode: phase.mode(),
        phase,
        plan: state.plan().map(PlanRef::from),
        approvals: state.approvals().to_vec(),
        reason: state.reason(),
        rejected_amendment: state.authority.rejected_amendment.clone(),
        changes_requested: state.authority.changes_requested,
        continuation: state.continuation(true, &comments),
        progress: Progress::of(&steps),
        steps,
        verification: state.own_commands(),
        comments,
        open_comments: state.threads.unresolved_count(),
        ..Status::default()
    };

    if let Some(cycle) = &state.history.cycle {
        status.goal = Some(cycle.goal.clone());
        status.scope = cycle.scope.clone();
        status.has_agent = cycle.has_agent;
    } else if let Some((closed, _)) = state.last() {
        status.last = Some(closed.clone());
    }
    if let Some(live) = state.history.live() {
        status.touched = live.touched.clone();
        status.remarks.clone_from(&state.decisions.remarks);
    }
    if let Some(amendment) = state.amendment() {
        status.amendment = Some(amendment.into());
        status.amendment_approvals = state.head_approvals().to_vec();
        status
            .amendment_reasons
            .clone_from(&state.authority.amendment_reasons);
    }
    status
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
        has_amendment: status.amendment.is_some(),
        awaits_decision: status.awaits_decision(),
        continuation_waits: state.continuation_waits(),
        only_shipped: state.is_only_shipped(),
        outcome: status.last.as_ref().map(|last| last.outcome),
        last: status.last.as_ref().map(|last| last.plan.clone()),
    }
}
