//! Importing a plan, for the first time or again.

use serde::Serialize;

use super::basis::{Basis, under_way};
use super::checkout::{Checkout, lint_draft};
use super::error::AuthoringError;
use super::plan_mode;
use super::preview::{Preview, UNTITLED};
use super::revisions::{self, Submission};
use super::source::ImportSource;
use crate::base::error::Result;
use crate::git;
use crate::model::import::{
    Dialect, EarlierImport, ImportNote, ImportedPlan, NoteKind, SOURCE_KEY,
};
use crate::model::lint::LintFinding;
use crate::model::plan::{Step, StepChanges, Title};
use crate::model::session::{Mode, Revision, State, Status, StepState};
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

/// Enters plan mode and submits the plan that `text` converts to, both or neither.
pub fn import(workspace: &Workspace, source: &ImportSource, text: &str) -> Result<StoredImport> {
    let repo = &workspace.repo;
    let imported = source.convert(text, &Checkout::of(Some(repo)), None)?;

    // A session that was named and does not exist yet is made on entering.
    if let Ok(Some(session)) = workspace.session_if_any()
        && git::session_brief(repo, &session)?.phase.mode() == Mode::Plan
    {
        return Err(AuthoringError::InPlanMode.into());
    }

    let goal = imported
        .draft
        .title
        .as_ref()
        .map_or(UNTITLED, Title::as_str);
    let status = plan_mode::enter_and_submit(workspace, goal, &[], &imported.draft)?;
    let lint = match workspace.state()?.head() {
        Some(stored) => lint_draft(workspace, stored.valid()?.draft(), &[]),
        None => Vec::new(),
    };

    Ok(StoredImport {
        status,
        changed: true,
        dialect: imported.dialect,
        notes: imported.notes,
        lint,
        changes: None,
    })
}

/// Makes the plan that `text` converts to the next revision of the live one. Its steps are numbered
/// after that one's, so it is refused if another revision comes in between.
pub fn import_update(
    workspace: &Workspace,
    source: &ImportSource,
    text: &str,
) -> Result<StoredImport> {
    let state = under_way(workspace, "update")?;
    let (imported, changes) = convert_again(workspace, &state, source, text)?;

    let submission = Submission {
        draft: &imported.draft,
        file: Some(&source.file),
        reason: "The source was imported again.",
        based_on: Basis::of(&state),
    };
    let submitted = revisions::submit(workspace, &submission)?;

    Ok(StoredImport {
        status: submitted.status,
        changed: submitted.changed,
        dialect: imported.dialect,
        notes: imported.notes,
        lint: submitted.lint,
        changes: Some(changes),
    })
}

pub fn preview_update(workspace: &Workspace, source: &ImportSource, text: &str) -> Result<Preview> {
    let state = under_way(workspace, "update")?;
    let (imported, changes) = convert_again(workspace, &state, source, text)?;
    Preview::of(imported, Some(changes))
}

fn convert_again(
    workspace: &Workspace,
    state: &State,
    source: &ImportSource,
    text: &str,
) -> Result<(ImportedPlan, StepChanges)> {
    let checkout = Checkout::of(Some(&workspace.repo));
    let mut imported = source.convert(text, &checkout, Some(&earlier(state)))?;

    if let Some(head) = state.head()
        && let Ok(live) = &head.plan
        && live.draft().key(SOURCE_KEY) != imported.draft.key(SOURCE_KEY)
    {
        let note = ImportNote {
            kind: NoteKind::Guessed,
            line: None,
            message: "the live plan came from elsewhere, and this replaces it".to_owned(),
        };
        imported.notes.insert(0, note);
    }

    let changes = StepChanges::between(steps_of(state.head()), &imported.draft.outline().steps);
    Ok((imported, changes))
}

fn steps_of(revision: Option<&Revision>) -> &[Step] {
    let plan = revision.and_then(|revision| revision.plan.as_ref().ok());
    plan.map_or(&[], |plan| plan.steps())
}

/// The latest steps, and the approved ones that an open amendment drops, since the source may have them back.
fn earlier(state: &State) -> EarlierImport {
    let latest = steps_of(state.head());
    let approved = steps_of(state.in_force());
    let amended = StepChanges::between(approved, latest);

    let dropped = approved
        .iter()
        .filter(|step| amended.removed.contains(&step.id));
    let done = state
        .steps()
        .into_iter()
        .filter(|step| step.status == StepState::Done)
        .map(|step| step.id)
        .filter(|id| !amended.changed.contains(id));

    EarlierImport {
        steps: latest.iter().chain(dropped).cloned().collect(),
        done: done.collect(),
    }
}
