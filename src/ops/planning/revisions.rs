//! Submitting a plan, its revisions and its amendments.

use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::basis::Basis;
use super::{checkout, touched};
use crate::base::error::Result;
use crate::git::{self, NewEvent, StoreError};
use crate::model::lint::LintFinding;
use crate::model::plan::{Draft, Plan, PlanId, Step, StepId, StepObject, Title};
use crate::model::session::{Event, Refusal, State, Status, Touched, message, rules};
use crate::ops::{Workspace, work};

pub struct Submission<'a> {
    pub draft: &'a Draft,
    /// The file that it was read from, which does not count as written during plan mode.
    pub file: Option<&'a Path>,
    /// Why, if it amends an approved plan.
    pub reason: &'a str,
    /// What it was written against. If the session has moved on since, it is refused.
    pub based_on: Option<Basis>,
}

impl<'a> From<&'a Draft> for Submission<'a> {
    fn from(draft: &'a Draft) -> Self {
        Self {
            draft,
            file: None,
            reason: "",
            based_on: None,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Submitted {
    #[serde(flatten)]
    pub status: Status,
    /// `false` if these were the live plan's bytes already.
    pub changed: bool,
    pub lint: Vec<LintFinding>,
    /// The plan as stored.
    #[serde(skip)]
    pub stored: Arc<Plan>,
}

/// A change to one step. What is `None` stays as it is.
pub struct Amendment {
    pub step: StepId,
    pub reason: String,
    pub description: String,
    pub files: Option<Vec<String>>,
    /// A command, or `manual:` and a check.
    pub verification: Option<String>,
}

/// Makes `draft` the latest revision: the plan to decide on, or an amendment of an approved one.
pub fn submit(workspace: &Workspace, submission: &Submission<'_>) -> Result<Submitted> {
    let reason = message::text("the reason", submission.reason)?;
    let touched = touched::since_enter(workspace, &workspace.state()?, submission.file)?;
    if let Some(file) = submission.file {
        work::note_own_file(&workspace.repo, file)?;
    }

    // Lint gives lines of the file that its author has, where there is one.
    let written = if submission.draft.is_from_file() {
        Some(submission.draft)
    } else {
        None
    };

    store_revision(workspace, written, |state| {
        if let Some(basis) = submission.based_on {
            basis.check(state)?;
        }
        let plan = seal(workspace, submission.draft, state)?;
        let event = rules::revise(state, &plan, &touched, &reason, None)?;
        Ok((plan, event))
    })
}

/// Proposes a change to one step of the approved plan, on top of any amendment that is open.
pub fn amend(workspace: &Workspace, amendment: &Amendment) -> Result<Submitted> {
    let reason = message::required("the reason", &amendment.reason)?;

    store_revision(workspace, None, |state| {
        let plan = amended_plan(state, amendment)?;
        let event = rules::revise(
            state,
            &plan,
            &Touched::default(),
            &reason,
            Some(amendment.step),
        )?;
        Ok((plan, event))
    })
}

fn amended_plan(state: &State, amendment: &Amendment) -> Result<Arc<Plan>> {
    let approved = state.approved("amend a step")?;
    let latest = match state.head() {
        Some(head) => head.valid()?,
        None => approved,
    };
    let Some(old) = latest.outline().step(amendment.step) else {
        return Err(Refusal::UnknownStep(amendment.step).into());
    };

    let asked = StepObject {
        description: amendment.description.clone(),
        files: amendment.files.as_ref().unwrap_or(&old.files).clone(),
        verification: amendment.verification.clone().unwrap_or_default(),
        ..StepObject::from(old)
    };
    let mut step = Step {
        span: old.span.clone(),
        local_only: old.local_only,
        ..asked.to_step()?
    };
    if amendment.verification.is_none() {
        step.verify = old.verify.clone();
        step.check = old.check.clone();
    }

    if step.fingerprint() == old.fingerprint() {
        return Ok(latest.clone());
    }
    Ok(Arc::new(latest.with_step(&step)?))
}

/// Appends the plan that `make` gives, with its event. There is no event if the plan is the live one.
/// `written` is linted, or else the plan as stored.
fn store_revision(
    workspace: &Workspace,
    written: Option<&Draft>,
    make: impl Fn(&State) -> Result<(Arc<Plan>, Option<Event>)>,
) -> Result<Submitted> {
    let session = workspace.session()?;

    let mut stored = None;
    let appended = git::append_event(&workspace.repo, &session.name, |state| {
        let (plan, event) = make(state)?;
        stored = Some(plan.clone());

        let Some(event) = event else {
            return Ok(None);
        };
        Ok(Some(NewEvent {
            event,
            plan: Some(plan),
            signing: None,
        }))
    })?;

    let stored = stored.ok_or(StoreError::NoSession)?;
    if appended.changed && appended.status.amendment.is_some() {
        work::note_amendment(&workspace.repo, &stored)?;
    }

    let linted = written.unwrap_or(stored.draft());
    Ok(Submitted {
        lint: checkout::lint_draft(workspace, linted, &appended.status.scope),
        status: appended.status,
        changed: appended.changed,
        stored,
    })
}

/// `draft` under the live plan's id, or else under one that nothing here has had.
pub(super) fn seal(workspace: &Workspace, draft: &Draft, state: &State) -> Result<Arc<Plan>> {
    let mut live = [state.head(), state.in_force()].into_iter().flatten();
    if let Some(same) = live.find(|revision| draft.came_from(revision.target.digest))
        && let Ok(plan) = &same.plan
    {
        return Ok(plan.clone());
    }

    let goal = state.history.cycle.as_ref().map_or("", |cycle| &cycle.goal);
    let default_title = Title::nearest(goal);
    let id = match state.head() {
        Some(head) => head.target.id.clone(),
        None => unused_id(workspace, draft, &default_title, state)?,
    };
    Ok(Arc::new(draft.seal(&id, &default_title)?))
}

fn unused_id(
    workspace: &Workspace,
    draft: &Draft,
    default_title: &Title,
    state: &State,
) -> Result<PlanId> {
    let title = draft.title.as_ref().unwrap_or(default_title);
    let generate = || PlanId::generate(title, fastrand::u32(..));

    let mut id = draft.id.clone().unwrap_or_else(generate);
    loop {
        let has_file = workspace
            .repo
            .entry(state.history.tree, &id.path())?
            .is_some();
        if !has_file && !state.history.has_used(&id) {
            return Ok(id);
        }
        id = generate();
    }
}
