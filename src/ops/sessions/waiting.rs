//! The plans that wait for a decision, for a worktree that has no session of its own.

use crate::base::error::Result;
use crate::git;
use crate::model::plan::Title;
use crate::model::session::SessionName;
use crate::ops::Workspace;

pub struct WaitingPlan {
    pub session: SessionName,
    pub title: Title,
}

/// The plans that a decision here may be meant for. If a session is named or current, there are none.
pub fn waiting_elsewhere(workspace: &Workspace) -> Result<Vec<WaitingPlan>> {
    let mut waiting = Vec::new();
    if !matches!(workspace.meant_session(), Ok(None)) {
        return Ok(waiting);
    }

    for listed in git::list_sessions(&workspace.repo, false)? {
        if let Ok(brief) = listed.brief
            && brief.awaits_decision
            && let Some(plan) = brief.plan
        {
            waiting.push(WaitingPlan {
                session: listed.session.name,
                title: plan.title,
            });
        }
    }
    Ok(waiting)
}
