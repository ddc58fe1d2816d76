//! `git plan cancel`

use crate::ops::planning;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::outcome;

/// Leave plan mode, or stop an approved plan
#[derive(clap::Args)]
pub struct Args {
    /// Why
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let status = planning::cancel(
            context.workspace()?,
            self.message.as_deref().unwrap_or_default(),
        )?;
        context.report(&status, |look, status| {
            outcome::said(look, "Cancelled. The session is idle.", status)
        })
    }
}
