//! Importing a plan, for the first time or again.

use serde::Serialize;

use super::basis::Basis;
use super::checkout::Checkout;
use super::error::AuthoringError;
use super::revisions::Submission;
use super::source::ImportSource;
use super::{checkout, plan_mode, revisions};
use crate::base::error::Result;
use crate::git;
use crate::model::import::{
    Dialect, EarlierImport, ImportNote, ImportedPlan, NoteKind, SOURCE_KEY,
};
use crate::model::lint::LintFinding;
use crate::model::plan::{PlanId, Step, StepChanges, StepObject, Title};
use crate::model::session::{Mode, Progress, Revision, State, Status, StepState};
use crate::ops::Workspace;

/// What an import stored.
#[derive(Serialize)]
pub struct StoredImport {
    #[serde(flatten)]
    pub status: Status,
    /// `false` if an update found nothing new.
    pub changed: bool,
    pub dialect: Dialect,
    pub notes: Vec<ImportNote>,
    pub lint: Vec<LintFinding>,
    /// Of an update, against the revision before it.
    pub changes: Option<StepChanges>,
}

/// What an import would store.
#[derive(Serialize)]
pub struct Preview {
    pub title: Title,
    /// The plan file, which `submit` takes as it is.
    pub markdown: String,
    pub steps: Vec<PreviewStep>,
    pub progress: Progress,
    pub dialect: Dialect,
    pub notes: Vec<ImportNote>,
    pub changes: Option<StepChanges>,
}

#[derive(Serialize)]
pub struct PreviewStep {
    #[serde(flatten)]
    pub step: StepObject,
    /// `done` or `waiting`.
    pub status: StepState,
}

impl Preview {
    pub fn of(
        ImportedPlan {
            draft,
            dialect,
            notes,
        }: ImportedPlan,
        changes: Option<StepChanges>,
    ) -> Result<Self> {
        let title = draft
            .title
            .clone()
            .unwrap_or_else(|| Title::nearest(UNTITLED));
        let id = draft
            .id
            .clone()
            .unwrap_or_else(|| PlanId::generate(&title, 0));
        let plan = draft.seal(&id, &title)?;
        // The real id is only chosen when the plan is stored.
        let lines = plan.source().split_inclusive('\n').enumerate();
        let markdown = lines
            .filter(|&(index, _)| index != 1 || draft.id.is_some())
            .map(|(_, line)| line)
            .collect();
        let status = |step: &Step| {
            if step.imported {
                StepState::Done
            } else {
                StepState::Waiting
            }
        };
        let steps: Vec<_> = plan
            .steps()
            .iter()
            .map(|step| PreviewStep {
                step: step.into(),
                status: status(step),
            })
            .collect();
        let done = steps
            .iter()
            .filter(|step| step.status == StepState::Done)
            .count();
        Ok(Self {
            title,
            markdown,
            progress: Progress {
                done,
                total: steps.len(),
            },
            steps,
            dialect,
            notes,
            changes,
        })
    }
}

const UNTITLED: &str = "Imported plan";

/// Enters plan mode and submits the plan that `text` converts to, both or neither.
pub fn import(workspace: &Workspace, source: &ImportSource, text: &str) -> Result<StoredImport> {
    let ImportedPlan {
        draft,
        dialect,
        notes,
    } = source.convert(text, &Checkout::of(Some(&workspace.repo)), None)?;
    let current = workspace
        .session_if_any()
        .ok()
        .flatten()
        .map(|session| git::session_brief(&workspace.repo, &session))
        .transpose()?;
    if current.is_some_and(|brief| brief.phase.mode() == Mode::Plan) {
        return Err(AuthoringError::InPlanMode.into());
    }
    let status = plan_mode::enter_and_submit(
        workspace,
        draft.title.as_ref().map_or(UNTITLED, Title::as_str),
        &[],
        &draft,
    )?;
    let stored = workspace
        .state()?
        .head()
        .map(|head| head.valid().cloned())
        .transpose()?;
    let lint = stored
        .map(|plan| checkout::lint_draft(workspace, plan.draft(), &[]))
        .unwrap_or_default();
    Ok(StoredImport {
        status,
        changed: true,
        dialect,
        notes,
        lint,
        changes: None,
    })
}

/// Makes the plan that `text` converts to the next revision of the live one.
pub fn import_update(
    workspace: &Workspace,
    source: &ImportSource,
    text: &str,
) -> Result<StoredImport> {
    let state = under_way(workspace, "update")?;
    let (
        ImportedPlan {
            draft,
            dialect,
            notes,
        },
        changes,
    ) = convert_again(workspace, &state, source, text)?;
    let submitted = revisions::submit(
        workspace,
        &Submission {
            draft: &draft,
            file: Some(&source.file),
            reason: "The source was imported again.",
            based_on: Basis::of(&state),
        },
    )?;

    Ok(StoredImport {
        status: submitted.status,
        changed: submitted.changed,
        dialect,
        notes,
        lint: submitted.lint,
        changes: Some(changes),
    })
}

pub fn preview_update(workspace: &Workspace, source: &ImportSource, text: &str) -> Result<Preview> {
    let (imported, changes) =
        convert_again(workspace, &under_way(workspace, "update")?, source, text)?;
    Preview::of(imported, Some(changes))
}

/// The session's state, unless there is no plan, nor one being drafted, to do `action` to.
pub fn under_way(workspace: &Workspace, action: &'static str) -> Result<State> {
    let state = workspace
        .session_if_any()?
        .map(|session| git::session_state(&workspace.repo, &session))
        .transpose()?;
    Ok(state
        .filter(|state| state.history.cycle.is_some())
        .ok_or(AuthoringError::NoPlan(action))?)
}

fn convert_again(
    workspace: &Workspace,
    state: &State,
    source: &ImportSource,
    text: &str,
) -> Result<(ImportedPlan, StepChanges)> {
    let mut imported = source.convert(
        text,
        &Checkout::of(Some(&workspace.repo)),
        Some(&earlier(state)),
    )?;
    let before = state.head().and_then(|head| head.plan.as_ref().ok());
    if before.is_some_and(|plan| plan.draft().key(SOURCE_KEY) != imported.draft.key(SOURCE_KEY)) {
        let message = "the live plan came from elsewhere, and this replaces it".to_owned();
        imported.notes.insert(
            0,
            ImportNote {
                kind: NoteKind::Guessed,
                line: None,
                message,
            },
        );
    }
    let changes = StepChanges::between(steps_of(state.head()), &imported.draft.outline().steps);
    Ok((imported, changes))
}

fn steps_of(revision: Option<&Revision>) -> &[Step] {
    revision
        .and_then(|revision| revision.plan.as_ref().ok())
        .map_or(&[], |plan| plan.steps())
}

/// The latest steps, and the approved ones that an open amendment drops, since the source may have them back.
fn earlier(state: &State) -> EarlierImport {
    let (latest, approved) = (steps_of(state.head()), steps_of(state.in_force()));
    let amended = StepChanges::between(approved, latest);
    let dropped = approved
        .iter()
        .filter(|step| amended.removed.contains(&step.id));
    let done = state
        .steps()
        .into_iter()
        .filter(|step| step.status == StepState::Done)
        .map(|step| step.id);
    EarlierImport {
        steps: latest.iter().chain(dropped).cloned().collect(),
        done: done.filter(|id| !amended.changed.contains(id)).collect(),
    }
}
