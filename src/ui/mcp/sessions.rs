//! Listing sessions through `plan_status`, and resuming one through `plan_enter`.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::advice::next_action;
use super::reply::Reply;
use crate::base::error::Result;
use crate::base::text::{self, Problem};
use crate::git::{self, ListedSession};
use crate::model::session::{Phase, SessionName};
use crate::ops::conversations::{self, Conversation};
use crate::ops::{Workspace, sessions};
use crate::ui::render::state;

const MOST_LISTED: usize = 20;
const LONGEST_GOAL: usize = 100;

/// Those with something under way come first, and then the newest.
pub(super) fn list(workspace: &Workspace) -> Result<Reply> {
    let mut all = git::list_sessions(&workspace.repo, false)?;
    all.sort_by_key(|listed| {
        let brief = listed.brief.as_ref().ok();
        Reverse(brief.map(|brief| (brief.phase != Phase::Idle, brief.time)))
    });

    let current = workspace.session_if_any()?.map(|session| session.name);
    let first = all.iter().take(MOST_LISTED);
    let rows: Vec<_> = first.map(|listed| row(listed, current.as_ref())).collect();

    let mut advice = "To take one up, call plan_enter with resume.".to_owned();
    if all.len() > MOST_LISTED {
        advice += " `git plan list` has the rest.";
    }
    let listed = json!({"sessions": rows, "total": all.len()});
    Ok(Reply::new(workspace, &listed, advice))
}

fn row(listed: &ListedSession, current: Option<&SessionName>) -> Value {
    let brief = listed.brief.as_ref().ok();
    let goal = brief.and_then(|brief| brief.goal.as_deref());
    json!({
        "session": listed.session.name,
        "phase": state::listed_phase(listed),
        "goal": goal.map(|goal| text::shorten(goal, LONGEST_GOAL)),
        "progress": brief.map(|brief| brief.progress),
        "current": current == Some(&listed.session.name),
    })
}

/// Switches to the session, and answers with its context. An agent cannot leave a plan that way.
pub(super) fn resume(
    workspace: &mut Workspace,
    conversation: &Conversation,
    name: &str,
) -> Result<Reply> {
    let name = SessionName::typed(name)?;
    let status = conversations::resume(workspace, conversation, |workspace| {
        if let Some(chosen) = &workspace.chosen
            && *chosen != name
        {
            let message = format!("this server acts only on the session {chosen}");
            return Err(
                Problem::new(message, "ask the person to start it for the other one").into(),
            );
        }

        sessions::switch(workspace, Some(&name))
    })?;

    let list = conversations::list_to_read(workspace, conversation)?;
    let context = sessions::agent_context(workspace, &list, None)?;

    let resumed = json!({
        "session": status.session,
        "mode": status.mode,
        "phase": status.phase,
        "context": context.text,
    });
    Ok(Reply::new(workspace, &resumed, next_action(&status)))
}
