//! `git plan why`

use std::path::PathBuf;

use serde_json::json;

use super::{Context, Outcome};
use crate::render::history;

/// Name the plans, steps and approvers behind a file
#[derive(clap::Args)]
pub struct Args {
    /// A file or folder, which need not exist any more
    path: PathBuf,
}

impl Args {
    pub fn run(self, context: &Context) -> Outcome {
        let workspace = context.workspace()?;
        let whole = std::path::absolute(&self.path).unwrap_or_else(|_| self.path.clone());
        let inside = workspace.repo.root().ok().and_then(|root| whole.strip_prefix(root).ok());
        let path = inside.unwrap_or(&self.path).to_string_lossy();
        let plans = workspace.why(&path)?;
        context
            .report_paged(&json!({"path": path, "plans": plans}), |look, _| history::why(look, &path, &plans))
    }
}
