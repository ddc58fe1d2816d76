//! The file that a person edits a plan in. It is under the git directory, and stays until it is submitted.

use std::path::PathBuf;

use super::basis::{Basis, under_way};
use super::error::AuthoringError;
use super::revisions::{self, Submission, Submitted};
use crate::base::error::Result;
use crate::model::plan::{Draft, MAX_FILE};
use crate::model::session::{SessionName, State};
use crate::ops::Workspace;

pub struct EditFile {
    /// There is one for each session and basis, so that kept text never opens over another revision or goal.
    pub path: PathBuf,
    pub goal: String,
    /// The latest revision's file, if there is one.
    pub stored: Option<String>,
    session: SessionName,
    based_on: Basis,
}

impl EditFile {
    /// Best effort: a file that stays behind is only offered again.
    pub fn discard(&self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

/// The file for the live plan, its open amendment, or the plan that is yet to be drafted.
pub fn open_edit(workspace: &Workspace) -> Result<EditFile> {
    let state = under_way(workspace, "edit")?;
    let session = workspace.session()?.name;
    let based_on = Basis::of(&state).ok_or(AuthoringError::NoPlan("edit"))?;

    let file = match based_on {
        Basis::Revision(digest) => format!("{session}-{}.md", &digest.hex()[..12]),
        Basis::Goal(digest) => format!("{session}-new-{}.md", &digest.hex()[..12]),
    };
    let goal = state.history.cycle.as_ref().map_or("", |cycle| &cycle.goal);

    Ok(EditFile {
        path: workspace.repo.own_dir().join("edits").join(file),
        goal: goal.to_owned(),
        stored: latest_text(workspace, &state)?,
        session,
        based_on,
    })
}

/// Submits what was written in `file`, unless the session has moved on since it was opened.
pub fn submit_edit(
    workspace: &Workspace,
    file: &EditFile,
    draft: &Draft,
    reason: &str,
) -> Result<Submitted> {
    if workspace.session()?.name != file.session {
        return Err(AuthoringError::OtherSession(file.session.clone()).into());
    }

    let submission = Submission {
        draft,
        file: None,
        reason,
        based_on: Some(file.based_on),
    };
    let submitted = revisions::submit(workspace, &submission)?;

    file.discard();
    Ok(submitted)
}

/// A revision that a plain commit broke is opened as it is, to be mended.
fn latest_text(workspace: &Workspace, state: &State) -> Result<Option<String>> {
    let Some(head) = state.head() else {
        return Ok(None);
    };
    if let Ok(plan) = &head.plan {
        return Ok(Some(plan.source().to_owned()));
    }

    let path = head.target.id.path();
    if let Some(Ok(broken)) = workspace.repo.file(state.history.tree, &path, MAX_FILE)? {
        return Ok(Some(String::from_utf8_lossy(&broken).into_owned()));
    }

    let approved = state
        .in_force()
        .and_then(|revision| revision.plan.as_ref().ok());
    Ok(approved.map(|plan| plan.source().to_owned()))
}
