//! `git plan cancel`

use crate::ops::planning;
use crate::ui::cli::{CommandResult, Context};

/// Leave plan mode, or stop an approved plan
#[derive(clap::Args)]
pub struct Args {
    /// Why
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let reason = self.message.unwrap_or_default();
        let status = planning::cancel(context.workspace()?, &reason)?;
        context.report_status(&status, "Cancelled. The session is idle.")
    }
}
