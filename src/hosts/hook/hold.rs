//! Whether a worktree is held, read from its repository.

use std::path::{Path, PathBuf};

use super::resolve;
use crate::base::error::{Error, Result};
use crate::git;
use crate::git::{Repo, StoreError};
use crate::model::guard::{Cause, Hold};
use crate::model::policy::{Policy, Trust};
use crate::model::session::Phase;
use crate::ops::{Caller, Workspace, planning};

/// The hold on the worktree at `root`. `GIT_PLAN_SESSION` speaks only of the agent's own.
pub fn on(root: &Path, repo: Result<Repo>, is_own: bool) -> Option<Hold> {
    let mut hold = Hold {
        root: root.to_owned(),
        cause: Cause::Drafting,
        scope: Vec::new(),
        draft: PathBuf::new(),
        read_only_commands: Vec::new(),
        read_only_tools: Vec::new(),
    };
    let cause = repo.and_then(|repo| {
        // The name is not resolved: a link in its place must not open the file that it leads to.
        hold.draft = resolve(&repo.own_dir()).join("draft.md");
        let mut workspace = Workspace::new(repo, caller(), None)?;
        workspace.chosen.take_if(|_| !is_own);
        cause(&workspace, &mut hold)
    });
    hold.cause = cause.unwrap_or_else(unreadable)?;
    Some(hold)
}

pub fn caller() -> Caller {
    Caller::Agent("its host runs this hook".into())
}

fn cause(workspace: &Workspace, hold: &mut Hold) -> Result<Option<Cause>> {
    let repo = &workspace.repo;
    let trust = git::trusted(repo)?.trust();
    if let Some(policy) = trust.policy() {
        hold.read_only_commands
            .clone_from(&policy.read_only_commands);
        hold.read_only_tools.clone_from(&policy.read_only_tools);
    }
    let mut is_executing = false;
    for session in workspace.holding_sessions()?.iter().flatten() {
        let brief = git::session_brief(repo, session)?;
        match brief.phase {
            Phase::Idle => {}
            Phase::Executing => is_executing |= !brief.only_shipped,
            Phase::Drafting | Phase::Pending => {
                if planning::scope_binds(workspace, &brief.scope) {
                    hold.scope = brief.scope;
                }
                return Ok(Some(if brief.phase == Phase::Drafting {
                    Cause::Drafting
                } else {
                    Cause::Pending
                }));
            }
        }
    }
    Ok(match trust {
        Trust::Team(policy) if policy.require_plan && !is_executing => Some(Cause::PlanRequired),
        // It may be one that requires a plan.
        Trust::Broken(why) => Some(Cause::Unreadable {
            why: why.clone(),
            way_out: format!(
                "mend {} or fetch the trusted branch; `git plan doctor` says which",
                Policy::PATH
            ),
        }),
        _ => None,
    })
}

fn unreadable(error: Error) -> Option<Cause> {
    if matches!(error.as_a(), Some(StoreError::NoRepository)) {
        return None;
    }
    let (hint, leave) = (
        error.advice().hint,
        "`git plan switch --none` leaves the session",
    );
    let way_out = if hint.contains("switch --none") {
        hint
    } else {
        format!("{hint}; {leave}")
    };
    Some(Cause::Unreadable {
        why: error.to_string(),
        way_out,
    })
}
