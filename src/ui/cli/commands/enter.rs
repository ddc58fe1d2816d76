//! `git plan enter`

use crate::ops::planning;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::outcome;

/// Enter plan mode with a goal
///
/// Until a plan is approved, guarded agents may read but not write. It starts a session named after the
/// goal on this branch, unless the current one is idle and was named by you.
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
        let scope: Vec<_> = self.scope.into_iter().map(from_here).collect();

        let status = planning::enter(workspace, &self.goal, &scope)?;
        context.report(&status, |look, status| {
            let scope_binds = planning::scope_binds(workspace, &status.scope);
            outcome::entered(look, status, scope_binds)
        })
    }
}

/// `entry` as an absolute path, if it names something from the current directory.
fn from_here(entry: String) -> String {
    match std::path::absolute(&entry) {
        Ok(path) if path.exists() => path.into_os_string().into_string().unwrap_or(entry),
        _ => entry,
    }
}
