//! `git plan compact`

use crate::ops::sessions;
use crate::ui::cli::{CommandResult, Context};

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
    pub fn run(self, context: &Context) -> CommandResult {
        let status = sessions::compact(context.workspace()?, &self.message)?;
        context.report_status(&status, "Compacted the notes.")
    }
}
