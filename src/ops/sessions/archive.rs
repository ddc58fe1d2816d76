//! Putting sessions away, out of the list of branches, and bringing them back.

use crate::base::error::{Error, Result};
use crate::git;
use crate::git::{RefUpdate, SessionRef, StoreError, Swap};
use crate::model::session::{Mode, SessionName};
use crate::ops::Workspace;

/// Archives the session `name`, or else this one, whatever its phase.
pub fn archive(workspace: &Workspace, name: Option<&SessionName>) -> Result<SessionName> {
    let _lock = git::lock_writers(&workspace.repo)?;
    let session = name.map_or_else(
        || workspace.session(),
        |name| git::find_session(&workspace.repo, name),
    )?;
    let mode = match git::session_brief(&workspace.repo, &session) {
        _ if session.archived => return Err(StoreError::Archived(session.name).into()),
        Err(error) if matches!(error.as_a(), Some(StoreError::OrdinaryBranch(_))) => {
            return Err(error);
        }
        brief => brief.map_or(Mode::Plan, |brief| brief.phase.mode()),
    };
    if mode == Mode::Plan {
        workspace
            .caller
            .person("archive a session that is in plan mode")?;
    }
    if let Some(git) = git::worktree_of_branch(&workspace.repo, &session.name.branch())? {
        let (worktree, cause) = (
            git.work_tree.unwrap_or_default(),
            "the branch would be removed".to_owned(),
        );
        return Err(StoreError::CheckedOut { worktree, cause }.into());
    }
    move_all(workspace, std::slice::from_ref(&session)).map(|()| session.name)
}

/// Archives every session whose plan has closed, except those that are checked out.
pub fn archive_finished(workspace: &Workspace) -> Result<Vec<SessionName>> {
    let (_lock, in_use) = (
        git::lock_writers(&workspace.repo)?,
        git::checked_out_branches(&workspace.repo)?,
    );
    let finished = git::list_sessions(&workspace.repo, false)?
        .into_iter()
        .filter(|one| {
            one.brief
                .as_ref()
                .is_ok_and(|brief| brief.outcome.is_some())
        });
    let finished: Vec<_> = finished
        .map(|one| one.session)
        .filter(|session| !in_use.contains_key(&session.name.branch()))
        .collect();
    move_all(workspace, &finished)?;
    git::forget_deleted_and_finished(&workspace.repo)?;
    Ok(finished.into_iter().map(|session| session.name).collect())
}

pub fn unarchive(workspace: &Workspace, name: &SessionName) -> Result<()> {
    let tip = workspace
        .repo
        .tip(&name.archive())?
        .ok_or_else(|| StoreError::UnknownSession(name.clone()))?;
    move_all(
        workspace,
        &[SessionRef {
            name: name.clone(),
            tip,
            archived: true,
        }],
    )
}

/// Moves each session to the place where it is not: all of them, or none.
fn move_all(workspace: &Workspace, sessions: &[SessionRef]) -> Result<()> {
    let mut updates = Vec::new();
    for SessionRef {
        name,
        tip,
        archived,
    } in sessions
    {
        let (from, to) = if *archived {
            (name.archive(), name.branch())
        } else {
            (name.branch(), name.archive())
        };
        if workspace.repo.tip(&to)?.is_some() {
            return Err(StoreError::NameTaken(name.clone()).into());
        }
        updates.extend([
            RefUpdate {
                name: to,
                old: None,
                new: Some(*tip),
            },
            RefUpdate {
                name: from,
                old: Some(*tip),
                new: None,
            },
        ]);
    }
    match git::swap_refs(&workspace.repo, &updates)? {
        Swap::Done => Ok(()),
        Swap::Lost => Err(Error::from(StoreError::Moved)),
    }
}
