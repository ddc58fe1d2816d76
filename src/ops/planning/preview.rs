//! What an import would store, for `import --dry-run`.

use serde::Serialize;

use crate::base::error::Result;
use crate::model::import::{Dialect, ImportNote, ImportedPlan};
use crate::model::plan::{PlanId, Step, StepChanges, StepObject, Title};
use crate::model::session::{Progress, StepState};

/// The title of an import whose source has none.
pub const UNTITLED: &str = "Untitled plan";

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
    pub fn of(imported: ImportedPlan, changes: Option<StepChanges>) -> Result<Self> {
        let draft = &imported.draft;
        let title = draft
            .title
            .clone()
            .unwrap_or_else(|| Title::nearest(UNTITLED));
        let id = draft
            .id
            .clone()
            .unwrap_or_else(|| PlanId::generate(&title, 0));
        let plan = draft.seal(&id, &title)?;

        // The real id is only chosen when the plan is stored, so a stand-in's line is left out.
        let markdown = match draft.id {
            Some(_) => plan.source().to_owned(),
            None => without_second_line(plan.source()),
        };
        let progress = Progress {
            done: plan.steps().iter().filter(|step| step.imported).count(),
            total: plan.steps().len(),
        };

        Ok(Self {
            title,
            markdown,
            steps: plan.steps().iter().map(PreviewStep::of).collect(),
            progress,
            dialect: imported.dialect,
            notes: imported.notes,
            changes,
        })
    }
}

impl PreviewStep {
    fn of(step: &Step) -> Self {
        Self {
            step: step.into(),
            status: if step.imported {
                StepState::Done
            } else {
                StepState::Waiting
            },
        }
    }
}

fn without_second_line(text: &str) -> String {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    first.to_owned() + &lines.skip(1).collect::<String>()
}
