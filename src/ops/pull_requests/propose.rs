//! Opening a plan's pull request, and keeping its description current.

use serde::Serialize;

use super::remote::{RemoteForge, base_branch, session_branch};
use super::{description, work_report};
use crate::base::error::Result;
use crate::base::text;
use crate::forge::{Description, ForgeClient, PullRequest, RequestState};
use crate::git;
use crate::model::session::SessionName;
use crate::ops::Workspace;
use crate::ops::sessions::InspectError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PullRequestAction {
    Opened,
    Updated,
    Unchanged,
    /// It is left to the user.
    Manual,
}

#[derive(Serialize)]
pub struct Proposed {
    pub session: SessionName,
    pub action: PullRequestAction,
    /// Why it is left to the user.
    pub reason: Option<String>,
    /// The pull request, or else the page that opens one.
    pub url: Option<String>,
    pub title: String,
    pub body: String,
}

/// Opens the pull request of a session that has been pushed to `remote`, or brings it up to date.
pub fn propose(workspace: &Workspace, remote: &str) -> Result<Proposed> {
    let repo = &workspace.repo;
    let session = workspace.session()?;
    let state = git::session_state(repo, &session)?;
    let revision = state.head_or_last().ok_or(InspectError::NoPlan)?;
    let work = work_report::write(repo, &session.name, &state)?;
    let description = description::write(&session.name, revision, work.as_deref())?;

    let forge = RemoteForge::of(repo, remote)?;
    let branch = session_branch(&session.name);
    let base = base_branch(repo)?;

    let (action, url, reason) = match forge.connect() {
        Ok(client) => {
            let (action, request) = open_or_update(&*client, &branch, &base, &description)?;
            let url = text::printable(&request.url).into_owned();
            (action, Some(url), None)
        }
        Err(no_client) => {
            let url = forge.new_request_url(&branch, &base);
            (PullRequestAction::Manual, url, Some(no_client.reason))
        }
    };

    Ok(Proposed {
        session: session.name,
        action,
        reason,
        url,
        title: description.title,
        body: description.body,
    })
}

fn open_or_update(
    client: &dyn ForgeClient,
    branch: &str,
    base: &str,
    ours: &Description,
) -> Result<(PullRequestAction, PullRequest)> {
    let request = match client.pull_request(branch)? {
        Some(request) if request.state == RequestState::Open => request,
        _ => return Ok((PullRequestAction::Opened, client.open(branch, base, ours)?)),
    };

    let wanted = description::merge(&request.description, ours);
    if wanted == request.description {
        return Ok((PullRequestAction::Unchanged, request));
    }

    let updated = client.update(&request, &wanted)?;
    Ok((PullRequestAction::Updated, updated))
}
