//! `git plan list`

use serde_json::json;

use super::{Context, Outcome};
use crate::render::history;

/// List the sessions
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, context: &Context) -> Outcome {
        let workspace = context.workspace()?;
        let (sessions, current) = (workspace.repo.list(false)?, workspace.repo.current_name().ok().flatten());
        context.report_paged(&json!({}), |look, _| history::sessions(look, &sessions, current.as_ref()))
    }
}
