//! Submitting a plan, its revisions and its amendments.

use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::basis::Basis;
use super::{checkout, touched};
use crate::base::error::Result;
use crate::git;
use crate::git::{NewEvent, StoreError};
use crate::model::lint::LintFinding;
use crate::model::plan::{Draft, Plan, PlanId, Step, StepId, StepObject, Title};
use crate::model::session::{Refusal, State, Status, Touched, message, rules};
use crate::ops::Workspace;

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
    // Lint gives lines of the file that its author has, where there is one.
    let written = Some(submission.draft).filter(|draft| draft.is_from_file());
    revise(workspace, &touched, &reason, None, written, |state| {
        if let Some(basis) = submission.based_on {
            basis.check(state)?;
        }
        seal(workspace, submission.draft, state)
    })
}

/// Proposes a change to one step of the approved plan, on top of any amendment that is open.
pub fn amend(workspace: &Workspace, amendment: &Amendment) -> Result<Submitted> {
    let reason = message::required("the reason", &amendment.reason)?;
    revise(
        workspace,
        &Touched::default(),
        &reason,
        Some(amendment.step),
        None,
        |state| {
            let approved = state.approved("amend a step")?;
            let base = state.head().map_or(Ok(approved), |head| head.valid())?;
            let old = base
                .outline()
                .step(amendment.step)
                .ok_or(Refusal::UnknownStep(amendment.step))?;
            let asked = StepObject {
                description: amendment.description.clone(),
                files: amendment.files.clone().unwrap_or_else(|| old.files.clone()),
                verification: amendment.verification.clone().unwrap_or_default(),
                ..StepObject::from(old)
            };
            let mut step = Step {
                span: old.span.clone(),
                local_only: old.local_only,
                ..asked.to_step()?
            };
            if amendment.verification.is_none() {
                (step.verify, step.check) = (old.verify.clone(), old.check.clone());
            }
            Ok(if step.fingerprint() == old.fingerprint() {
                base.clone()
            } else {
                Arc::new(base.with_step(&step)?)
            })
        },
    )
}

fn revise(
    workspace: &Workspace,
    touched: &Touched,
    reason: &str,
    step: Option<StepId>,
    written: Option<&Draft>,
    make: impl Fn(&State) -> Result<Arc<Plan>>,
) -> Result<Submitted> {
    let mut stored = None;
    let appended = git::append_event(&workspace.repo, &workspace.session()?.name, |state| {
        let plan = stored.insert(make(state)?);
        Ok(
            rules::revise(state, plan, touched, reason, step)?.map(|event| NewEvent {
                event,
                plan: Some(plan.clone()),
                signing: None,
            }),
        )
    })?;
    let stored = stored.ok_or(StoreError::NoSession)?;
    let lint = checkout::lint_draft(
        workspace,
        written.unwrap_or(stored.draft()),
        &appended.status.scope,
    );
    Ok(Submitted {
        status: appended.status,
        changed: appended.changed,
        lint,
        stored,
    })
}

/// `draft` under the live plan's id, or else under one that nothing here has had.
pub(super) fn seal(workspace: &Workspace, draft: &Draft, state: &State) -> Result<Arc<Plan>> {
    let same = [state.head(), state.in_force()]
        .into_iter()
        .flatten()
        .find(|revision| draft.came_from(revision.target.digest));
    if let Some(Ok(plan)) = same.map(|revision| &revision.plan) {
        return Ok(plan.clone());
    }
    let untitled = Title::nearest(state.history.cycle.as_ref().map_or("", |cycle| &cycle.goal));
    let id = state.head().map_or_else(
        || unused_id(workspace, draft, &untitled, state),
        |head| Ok(head.target.id.clone()),
    )?;
    Ok(Arc::new(draft.seal(&id, &untitled)?))
}

fn unused_id(
    workspace: &Workspace,
    draft: &Draft,
    untitled: &Title,
    state: &State,
) -> Result<PlanId> {
    let generate = || PlanId::generate(draft.title.as_ref().unwrap_or(untitled), fastrand::u32(..));
    let mut id = draft.id.clone().unwrap_or_else(generate);
    while state.history.has_used(&id)
        || workspace
            .repo
            .entry(state.history.tree, &id.path())?
            .is_some()
    {
        id = generate();
    }
    Ok(id)
}
