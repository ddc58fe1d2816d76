//! `git plan enter`

use crate::ops::planning;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::outcome;

/// Enter plan mode with a goal
///
/// Until a plan is approved, guarded agents may read but not write. It uses the current session if that
/// is idle, and otherwise starts one named after the goal.
#[derive(clap::Args)]
pub struct Args {
    /// What the plan is for
    goal: String,
    /// Limit what agents read to this path, from here or from the repository's root
    #[arg(long, value_name = "PATH")]
    scope: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let from_here = |entry: String| {
            let path = std::path::absolute(&entry)
                .ok()
                .filter(|path| path.exists());
            path.and_then(|path| path.into_os_string().into_string().ok())
                .unwrap_or(entry)
        };
        let status = planning::enter(
            workspace,
            &self.goal,
            &self.scope.into_iter().map(from_here).collect::<Vec<_>>(),
        )?;
        context.report(&status, |look, status| {
            outcome::entered(
                look,
                status,
                planning::scope_binds(workspace, &status.scope),
            )
        })
    }
}
