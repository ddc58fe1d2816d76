//! `git plan enter`

use super::{Context, Outcome};
use crate::render::outcome;

/// Enter plan mode with a goal
///
/// Until a plan is approved, guarded agents may read but not write. It uses the current session if that
/// is idle, and otherwise starts one named after the goal.
#[derive(clap::Args)]
pub struct Args {
    /// What the plan is for
    goal: String,
    /// Limit what agents read to this path, from the repository's root
    #[arg(long, value_name = "PATH")]
    scope: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Outcome {
        let workspace = context.workspace()?;
        let status = workspace.enter(&self.goal, &self.scope)?;
        context.report(&status, |look, status| {
            outcome::entered(look, status, workspace.scope_binds(&status.scope))
        })
    }
}
