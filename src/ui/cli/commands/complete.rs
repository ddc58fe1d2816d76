//! `git plan complete`

use crate::ui::cli::{Context, Outcome};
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
    pub fn run(self, context: &Context) -> Outcome {
        context.report(
            &context
                .workspace()?
                .complete(&self.message, &self.deviations)?,
            outcome::completed,
        )
    }
}
