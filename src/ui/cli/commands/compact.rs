//! `git plan compact`

use crate::ui::cli::{Context, Outcome};

/// Let a summary stand for the notes so far
///
/// Only `context` changes: the plan, its progress and the notes themselves stay as they are.
#[derive(clap::Args)]
pub struct Args {
    /// The summary
    #[arg(short, long, value_name = "SUMMARY", allow_hyphen_values = true)]
    message: String,
}

impl Args {
    pub fn run(self, context: &Context) -> Outcome {
        context.report(&context.workspace()?.compact(&self.message)?, |_, _| {
            "Compacted the notes.\n".to_owned()
        })
    }
}
