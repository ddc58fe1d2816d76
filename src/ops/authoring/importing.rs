//! Importing a plan, for the first time or again.

use serde::Serialize;

use super::{AuthoringError, Basis, Checkout, Source};
use crate::base::error::Result;
use crate::model::import::{Dialect, Earlier, Imported, Note, NoteKind, SOURCE_KEY};
use crate::model::lint::Finding;
use crate::model::plan::{PlanId, Step, StepChanges, StepObject, Title};
use crate::model::session::{Mode, Progress, Revision, State, Status, StepState};
use crate::ops::{Submission, Workspace};

/// What an import stored.
#[derive(Serialize)]
pub struct Taken {
    #[serde(flatten)]
    pub status: Status,
    /// `false` if an update found nothing new.
    pub changed: bool,
    pub dialect: Dialect,
    pub notes: Vec<Note>,
    pub lint: Vec<Finding>,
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
    pub notes: Vec<Note>,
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
        Imported {
            draft,
            dialect,
            notes,
        }: Imported,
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

impl Workspace {
    /// Enters plan mode and submits the plan that `text` converts to, both or neither.
    pub fn import(&self, source: &Source, text: &str) -> Result<Taken> {
        let Imported {
            draft,
            dialect,
            notes,
        } = source.convert(text, &Checkout::of(Some(&self.repo)), None)?;
        let current = self
            .session_if_any()
            .ok()
            .flatten()
            .map(|session| self.repo.brief(&session))
            .transpose()?;
        if current.is_some_and(|brief| brief.phase.mode() == Mode::Plan) {
            return Err(AuthoringError::InPlanMode.into());
        }
        let status = self.enter_and_submit(
            draft.title.as_ref().map_or(UNTITLED, Title::as_str),
            &[],
            &draft,
        )?;
        let stored = self
            .state()?
            .head()
            .map(|head| head.valid().cloned())
            .transpose()?;
        let lint = stored
            .map(|plan| self.lint(plan.draft(), &[]))
            .unwrap_or_default();
        Ok(Taken {
            status,
            changed: true,
            dialect,
            notes,
            lint,
            changes: None,
        })
    }

    /// Makes the plan that `text` converts to the next revision of the live one.
    pub fn import_update(&self, source: &Source, text: &str) -> Result<Taken> {
        let state = self.under_way("update")?;
        let (
            Imported {
                draft,
                dialect,
                notes,
            },
            changes,
        ) = self.convert_again(&state, source, text)?;
        let submitted = self.submit(&Submission {
            draft: &draft,
            file: Some(&source.file),
            reason: "The source was imported again.",
            based_on: Basis::of(&state),
        })?;

        Ok(Taken {
            status: submitted.status,
            changed: submitted.changed,
            dialect,
            notes,
            lint: submitted.lint,
            changes: Some(changes),
        })
    }

    pub fn preview_update(&self, source: &Source, text: &str) -> Result<Preview> {
        let (imported, changes) = self.convert_again(&self.under_way("update")?, source, text)?;
        Preview::of(imported, Some(changes))
    }

    /// The session's state, unless there is no plan, nor one being drafted, to do `action` to.
    pub fn under_way(&self, action: &'static str) -> Result<State> {
        let state = self
            .session_if_any()?
            .map(|session| self.repo.state(&session))
            .transpose()?;
        Ok(state
            .filter(|state| state.history.cycle.is_some())
            .ok_or(AuthoringError::NoPlan(action))?)
    }

    fn convert_again(
        &self,
        state: &State,
        source: &Source,
        text: &str,
    ) -> Result<(Imported, StepChanges)> {
        let mut imported =
            source.convert(text, &Checkout::of(Some(&self.repo)), Some(&earlier(state)))?;
        let before = state.head().and_then(|head| head.plan.as_ref().ok());
        if before.is_some_and(|plan| plan.draft().key(SOURCE_KEY) != imported.draft.key(SOURCE_KEY))
        {
            let message = "the live plan came from elsewhere, and this replaces it".to_owned();
            imported.notes.insert(
                0,
                Note {
                    kind: NoteKind::Guessed,
                    line: None,
                    message,
                },
            );
        }
        let changes = StepChanges::between(steps_of(state.head()), &imported.draft.outline().steps);
        Ok((imported, changes))
    }
}

fn steps_of(revision: Option<&Revision>) -> &[Step] {
    revision
        .and_then(|revision| revision.plan.as_ref().ok())
        .map_or(&[], |plan| plan.steps())
}

/// The latest steps, and the approved ones that an open amendment drops, since the source may have them back.
fn earlier(state: &State) -> Earlier {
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
    Earlier {
        steps: latest.iter().chain(dropped).cloned().collect(),
        done: done.filter(|id| !amended.changed.contains(id)).collect(),
    }
}
