//! Reviewing plans in pull requests. The session is the record; the pull request is a place to talk.

mod address;
mod body;
mod comments;
mod delegate;
mod github;

use serde::Serialize;

use self::address::Address;
pub use self::comments::Brought;
pub use self::delegate::Delegated;
use self::github::{GitHub, PullRequest};
use crate::base::error::{Advice, Class, Explain, Result};
use crate::git;
use crate::model::session::{SessionName, Status};
use crate::ops::sessions::InspectError;
use crate::ops::{Workspace, sync};
use crate::system::signing::ApproverKey;

#[derive(Debug, thiserror::Error)]
pub enum ForgeError {
    #[error("cannot reach the pull request: {0}")]
    NoClient(String),
    #[error("the session {0} has no pull request")]
    NoPullRequest(SessionName),
    #[error("there is no trusted branch to open a pull request against")]
    NoBase,
    #[error("the forge's answer is not what GitHub documents: {0}")]
    Unreadable(#[from] serde_json::Error),
    #[error("the policy on the trusted branch does not list that key under `delegates`")]
    NotADelegate,
}

impl Explain for ForgeError {
    fn advice(&self) -> Advice {
        match self {
            Self::NoClient(_) => Class::Unknown.advise(
                "no_forge",
                "this needs a GitHub remote (or GH_REPO) and `gh`, after `gh auth login`",
            ),
            Self::NoPullRequest(_) => {
                Class::Refused.advise("no_pull_request", "`git plan pr` opens one")
            }
            Self::NoBase => Class::Refused.advise(
                "no_trusted_branch",
                "name it with `git config plan.trustedRef BRANCH`",
            ),
            Self::Unreadable(_) => {
                Class::Unknown.advise("forge_answer", "check `gh auth status`, and upgrade `gh`")
            }
            Self::NotADelegate => Class::Refused.advise(
                "not_a_delegate",
                "add its public half there, or leave out `--delegate`",
            ),
        }
    }
}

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

#[derive(Default)]
pub struct Pulling<'a> {
    /// Logins to hear, besides the repository's own people and the policy's.
    pub from: &'a [String],
    /// Signs for reviewers who approved on the forge.
    pub delegate: Option<&'a ApproverKey>,
}

#[derive(Serialize)]
pub struct Pulled {
    pub url: String,
    #[serde(flatten)]
    pub brought: Brought,
    /// The forge's approvals, if there was a delegate to weigh them.
    pub delegated: Vec<Delegated>,
    pub status: Status,
}

/// Opens the pull request of a session that has been pushed to `remote`, or brings it up to date.
pub fn propose(workspace: &Workspace, remote: &str) -> Result<Proposed> {
    let session = workspace.session()?;
    let state = git::session_state(&workspace.repo, &session)?;
    let revision = state.head_or_last().ok_or(InspectError::NoPlan)?;
    let (title, body) = (
        format!("Plan: {}", revision.title),
        body::write(&session.name, revision)?,
    );
    let (address, branch, base) = (
        Address::of(&workspace.repo, remote)?,
        branch(&session.name),
        base_branch(workspace)?,
    );
    let (action, reason, url) = match GitHub::at(address.as_ref()) {
        Err(reason) => (
            PullRequestAction::Manual,
            Some(reason),
            address.map(|address| address.new_request(&base, &branch)),
        ),
        Ok(github) => {
            let (action, request) = match github.pull_request(&branch)?.filter(PullRequest::is_open)
            {
                None => (
                    PullRequestAction::Opened,
                    github.open(&branch, &base, &title, &body)?,
                ),
                Some(request) => match body::replace(request.body(), &body) {
                    whole if whole == request.body() && title == request.title => {
                        (PullRequestAction::Unchanged, request)
                    }
                    whole => (
                        PullRequestAction::Updated,
                        github.update(&request, &title, &whole)?,
                    ),
                },
            };
            (action, None, Some(request.url()))
        }
    };
    Ok(Proposed {
        session: session.name,
        action,
        reason,
        url,
        title,
        body,
    })
}

/// Records the pull request's new comments and, through a delegate, its approvals.
pub fn pull_review(workspace: &Workspace, remote: &str, pulling: &Pulling<'_>) -> Result<Pulled> {
    let delegate = pulling
        .delegate
        .map(|key| delegate::delegate_for(workspace, key))
        .transpose()?;
    let name = workspace.session()?.name;
    let address = Address::of(&workspace.repo, remote)?;
    let github = GitHub::at(address.as_ref()).map_err(ForgeError::NoClient)?;
    let request = github
        .pull_request(&branch(&name))?
        .ok_or_else(|| ForgeError::NoPullRequest(name.clone()))?;
    let talk = github.talk(&request)?;
    let brought = comments::bring_comments(workspace, &name, &talk, pulling.from)?;
    let delegated = delegate
        .map(|delegate| delegate.sign(&request, &talk.reviews))
        .transpose()?;
    Ok(Pulled {
        url: request.url(),
        brought,
        delegated: delegated.unwrap_or_default(),
        status: workspace.status()?,
    })
}

fn base_branch(workspace: &Workspace) -> Result<String> {
    for remote in workspace.repo.config()?.remotes() {
        if let Some(branch) = sync::trusted_branch_on(&workspace.repo, remote)? {
            return Ok(branch);
        }
    }
    let local = git::trusted(&workspace.repo)?
        .branch
        .as_ref()
        .and_then(|(name, _)| name.strip_prefix("refs/heads/"));
    Ok(local.ok_or(ForgeError::NoBase)?.to_owned())
}

fn branch(session: &SessionName) -> String {
    format!("plan/{session}")
}
