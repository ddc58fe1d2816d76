//! Entering plan mode, and leaving it without a decision.

use std::path::Path;

use super::{revisions, touched};
use crate::base::error::Result;
use crate::git;
use crate::git::{NewEvent, StoreError};
use crate::model::plan::{Draft, paths};
use crate::model::session::{
    Event, Mode, Phase, Refusal, SessionName, State, Status, Touched, message, rules,
};
use crate::ops::Workspace;

/// Enters plan mode: in this session if it is idle, else in a new one named after the goal.
pub fn enter(workspace: &Workspace, goal: &str, scope: &[String]) -> Result<Status> {
    enter_with(workspace, goal, scope, None)
}

/// Enters plan mode and submits `draft`, both or neither.
pub fn enter_and_submit(
    workspace: &Workspace,
    goal: &str,
    scope: &[String],
    draft: &Draft,
) -> Result<Status> {
    enter_with(workspace, goal, scope, Some(draft))
}

fn enter_with(
    workspace: &Workspace,
    goal: &str,
    scope: &[String],
    draft: Option<&Draft>,
) -> Result<Status> {
    let (goal, scope) = (
        message::required("the goal", goal)?,
        checked_scope(workspace, scope)?,
    );
    let tree = touched::record(&workspace.repo)?;
    let enter = NewEvent::from(Event::Enter {
        goal: goal.clone(),
        scope,
        tree,
    });
    let _lock = git::lock_writers(&workspace.repo)?;
    loop {
        let (name, existing) = session_for(workspace, &goal)?;
        let old = existing.as_ref().map(|state| state.history.tip);
        let mut state = existing.map_or_else(|| git::begin_session(&workspace.repo, &name), Ok)?;
        git::extend_session(&workspace.repo, &mut state, &enter)?;
        if let Some(draft) = draft {
            let plan = revisions::seal(workspace, draft, &state)?;
            let event = Event::Submit {
                plan: plan.as_ref().into(),
                touched: Touched::default(),
            };
            git::extend_session(
                &workspace.repo,
                &mut state,
                &NewEvent {
                    event,
                    plan: Some(plan),
                    signing: None,
                },
            )?;
        }
        let Some(status) = git::publish_session(&workspace.repo, &name, old, &state)? else {
            continue;
        };
        if workspace.chosen.is_none() || matches!(git::current_session(&workspace.repo), Ok(None)) {
            git::set_current_session(&workspace.repo, Some(&name))?;
        }
        return Ok(status);
    }
}

/// The session that takes a new goal, and its state if it exists.
fn session_for(workspace: &Workspace, goal: &str) -> Result<(SessionName, Option<State>)> {
    let found = workspace.chosen.as_ref().map_or_else(
        || git::current_session(&workspace.repo),
        |name| git::locate_session(&workspace.repo, name),
    )?;
    let generated = || Ok((SessionName::generate(goal, fastrand::u32(..)), None));
    let Some(session) = found else {
        return workspace
            .chosen
            .clone()
            .map_or_else(generated, |name| Ok((name, None)));
    };
    if session.archived {
        return Err(StoreError::Archived(session.name).into());
    }
    let state = git::session_state(&workspace.repo, &session)?;
    match (rules::can_enter(&state)?, &workspace.chosen) {
        (true, _) => Ok((session.name, Some(state))),
        (false, None) => generated(),
        // Every later request would still go to the session that was named, and miss a new one.
        (false, Some(_)) => Err(Refusal::WrongPhase {
            action: "enter plan mode",
            phase: Phase::Executing,
        }
        .into()),
    }
}

/// Paths from the repository's root. Words that are no path are kept, and only advise.
fn checked_scope(workspace: &Workspace, entries: &[String]) -> Result<Vec<String>> {
    let mut scope = Vec::new();
    for entry in entries {
        let entry = message::text("the scope", entry)?;
        let inside = workspace
            .repo
            .root()
            .ok()
            .and_then(|root| Path::new(&entry).strip_prefix(root).ok()?.to_str());
        let path = paths::normalize(inside.unwrap_or(&entry))
            .map_err(|problem| problem.within("the scope"))?;
        let entry = if inside.is_none() {
            entry
        } else if path.is_empty() {
            ".".to_owned()
        } else {
            path
        };
        scope.extend((!entry.is_empty()).then_some(entry));
    }
    Ok(scope)
}

/// Whether any of `scope` names something that exists. If not, it only advises.
pub fn scope_binds(workspace: &Workspace, scope: &[String]) -> bool {
    let exists = |entry: &String| {
        let path = paths::normalize(entry).unwrap_or_default();
        let fixed: Vec<_> = path
            .split('/')
            .take_while(|part| !paths::is_glob(part))
            .collect();
        workspace.repo.root().is_ok_and(|root| {
            root.join(&path).exists()
                || (paths::is_glob(&path) && root.join(fixed.join("/")).exists())
        })
    };
    scope.iter().any(exists)
}

/// Closes whatever is under way. In plan mode that is for a person to do.
pub fn cancel(workspace: &Workspace, reason: &str) -> Result<Status> {
    let reason = message::text("the message", reason)?;
    workspace.record(|state| {
        if state.phase().mode() == Mode::Plan {
            workspace.caller.person("leave plan mode")?;
        }
        Ok(rules::cancel(state, &reason)?)
    })
}
