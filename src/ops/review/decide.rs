//! What a person does with a submitted plan.

use std::ffi::OsString;
use std::sync::Arc;

use crate::base::error::Result;
use crate::base::text::{Digest, Problem};
use crate::git;
use crate::git::NewEvent;
use crate::git::program::Signing;
use crate::model::lint::LintFinding;
use crate::model::plan::{Plan, StepId};
use crate::model::policy::Trust;
use crate::model::session;
use crate::model::session::{Comment, Event, Refusal, Status, message, rules};
use crate::ops::planning::Basis;
use crate::ops::{Person, Workspace, planning, sessions};
use crate::system::signing::{ApproverKey, KeyError};

/// What an approver is shown.
pub struct Review {
    pub status: Status,
    /// The revision to decide on.
    pub plan: Arc<Plan>,
    /// The approved revision, if `plan` amends one.
    pub amends: Option<Arc<Plan>>,
    /// Why it does, as its author said.
    pub reason: String,
    pub lint: Vec<LintFinding>,
}

pub struct Approving<'a> {
    /// The digest of what the person read. Nothing else is signed.
    pub seen: Digest,
    pub message: &'a str,
    /// For the signing program, such as where it gets a passphrase.
    pub env: Vec<(OsString, OsString)>,
}

pub fn prepare_review(workspace: &Workspace) -> Result<Review> {
    let session = workspace.session()?;
    let state = git::session_state(&workspace.repo, &session)?;
    let revision = state.undecided("approve", None)?;
    let (plan, reason) = (
        revision.valid()?.clone(),
        sessions::said_in(workspace, revision.commit)?,
    );
    let amends = state
        .in_force()
        .map(|approved| approved.valid().cloned())
        .transpose()?;
    let status = session::status_of(&state, &session.name);
    Ok(Review {
        lint: planning::lint_draft(workspace, plan.draft(), &status.scope),
        status,
        plan,
        amends,
        reason,
    })
}

/// Signs with the user's approver key. A signature that would not count is not recorded.
pub fn approve(workspace: &Workspace, _: Person, approving: Approving<'_>) -> Result<Status> {
    workspace
        .state()?
        .undecided("approve", Some(approving.seen))?;
    let signing = Signing {
        env: approving.env,
        ..git::signing_with(&workspace.repo, &git::approver_key(&workspace.repo)?)?
    };
    sign(workspace, approving.seen, approving.message, None, &signing)
}

/// Signs with a delegate's `key` for the approver who has the forge `login`.
pub fn approve_for(
    workspace: &Workspace,
    login: &str,
    seen: Digest,
    message: &str,
    key: &ApproverKey,
) -> Result<Status> {
    sign(
        workspace,
        seen,
        message,
        Some(login),
        &git::signing_with(&workspace.repo, key)?,
    )
}

fn sign(
    workspace: &Workspace,
    seen: Digest,
    said: &str,
    login: Option<&str>,
    signing: &Signing,
) -> Result<Status> {
    if let Trust::Broken(cause) = git::trusted(&workspace.repo)?.trust() {
        return Err(KeyError::NoPolicy(cause.clone()).into());
    }
    let message = message::text("the message", said)?;
    let appended = git::append_event(&workspace.repo, &workspace.session()?.name, |state| {
        let plan = state
            .undecided("approve", Some(seen))?
            .valid()?
            .as_ref()
            .into();
        let event = Event::Approve {
            plan,
            message: message.clone(),
            login: login.map(str::to_owned),
        };
        Ok(Some(NewEvent {
            event,
            plan: None,
            signing: Some(signing.clone()),
        }))
    })?;
    Ok(appended.status)
}

/// Closes the pending plan, or drops the open amendment.
pub fn reject(
    workspace: &Workspace,
    _: Person,
    seen: Option<Digest>,
    said: &str,
) -> Result<Status> {
    let message = message::text("the message", said)?;
    workspace.record(|state| Ok(rules::reject(state, seen, &message)?))
}

pub fn request_changes(
    workspace: &Workspace,
    _: Person,
    seen: Option<Digest>,
    said: &str,
) -> Result<Status> {
    let message = message::required("the message", said)?;
    workspace.record(|state| {
        let plan = state.undecided("request changes", seen)?.target.clone();
        Ok(Event::RequestChanges {
            plan,
            message: message.clone(),
        })
    })
}

/// Comments on the latest revision, or on one of its steps or lines.
/// A line or step means something else in another revision, so a comment `based_on` one is refused there.
pub fn comment(
    workspace: &Workspace,
    said: &str,
    step: Option<StepId>,
    line: Option<u32>,
    based_on: Option<Basis>,
) -> Result<Status> {
    let text = message::required("the comment", said)?;
    workspace.record(|state| {
        if let Some(basis) = based_on {
            basis.check(state)?;
        }

        let plans = || {
            [state.head(), state.in_force()]
                .into_iter()
                .filter_map(|revision| revision?.plan.as_ref().ok())
        };
        if let Some(step) =
            step.filter(|&step| plans().all(|plan| plan.outline().step(step).is_none()))
        {
            return Err(Refusal::UnknownStep(step).into());
        }
        let lines = plans()
            .next()
            .map_or(0, |plan| plan.source().lines().count());
        if let Some(line) = line.filter(|&line| !(1..=lines).contains(&(line as usize))) {
            return Err(Problem::new(
                format!("the plan has no line {line}"),
                "`git plan show --raw` prints its file",
            )
            .into());
        }
        let plan = state.head().map(|head| head.target.clone());
        Ok(Event::Comment(Comment {
            text: text.clone(),
            plan,
            step,
            line,
            ..Comment::default()
        }))
    })
}
