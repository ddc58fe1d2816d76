//! `git plan status`

use crate::ops::sessions;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::status;

/// Show where the session stands, and what comes next
#[derive(clap::Args, Default)]
pub struct Args {
    /// As it was at this commit; `~2` is two commits back
    #[arg(long, value_name = "REV")]
    at: Option<String>,
    /// One line, for a shell prompt or a status line
    #[arg(short, long)]
    short: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let status = self.at.map_or_else(
            || workspace.status(),
            |at| sessions::status_at(workspace, &at),
        )?;
        context.report(&status, |look, status| {
            if self.short {
                status::line(status)
            } else {
                status::status(look, status)
            }
        })
    }
}
