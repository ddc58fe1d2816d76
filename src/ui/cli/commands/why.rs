//! `git plan why`

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::ops::sessions;
use crate::ops::sessions::PlanRecord;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render;

/// Name the plans, steps and approvers behind a file
#[derive(clap::Args)]
pub struct Args {
    /// A file or folder, which need not exist any more
    path: PathBuf,
}

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    path: String,
    plans: Vec<PlanRecord>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let whole = std::path::absolute(&self.path).unwrap_or_else(|_| self.path.clone());
        let inside = workspace
            .repo
            .root()
            .ok()
            .and_then(|root| whole.strip_prefix(root).ok());
        let path = inside.unwrap_or(&self.path).to_string_lossy();
        let plans = sessions::why(workspace, &path)?;
        context.report_paged(
            &Answer {
                path: path.into_owned(),
                plans,
            },
            |look, answer| render::sessions::why(look, &answer.path, &answer.plans),
        )
    }
}
