//! `git plan complete`

use std::time::Duration;

use crate::ops::work::{self, Completing};
use crate::ui::cli::{CommandResult, Context, input, live_output};
use crate::ui::render::outcome;

/// Prove the plan on the final files, and close it
///
/// It runs each step's command that has not passed on these files, then the commands of the plan's own
/// Verification section. It refuses if one fails, if a file changed outside the plan and no deviation
/// names it, or if a request for a change has no reply. With steps skipped, the outcome is `partial`.
#[derive(clap::Args)]
pub struct Args {
    /// What was done
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: String,
    /// How the work departed from the plan. Needed to skip unfinished steps, and to name each file that changed outside it
    #[arg(long = "deviation", value_name = "TEXT", allow_hyphen_values = true)]
    deviations: Vec<String>,
    /// Stop a command after this long [default: plan.timeout, or 1800]
    #[arg(long, value_name = "SECONDS", value_parser = input::seconds)]
    timeout: Option<Duration>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let completing = Completing {
            summary: &self.message,
            deviations: &self.deviations,
            limit: self.timeout,
        };

        let status = live_output::watch(context, |watcher| {
            work::complete(workspace, &completing, watcher)
        })?;
        context.report(&status, outcome::completed)
    }
}
