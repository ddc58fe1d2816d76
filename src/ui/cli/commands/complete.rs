//! `git plan complete`

use crate::ops::work;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::outcome;

/// Close the plan as carried out
#[derive(clap::Args)]
pub struct Args {
    /// What was done
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: String,
    /// How the work departed from the plan. Needed if steps are unfinished, which are then skipped
    #[arg(long = "deviation", value_name = "TEXT", allow_hyphen_values = true)]
    deviations: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let completing = work::Completing {
            summary: &self.message,
            deviations: &self.deviations,
            limit: None,
        };
        let status = work::complete(context.workspace()?, &completing, &mut ())?;
        context.report(&status, outcome::completed)
    }
}
