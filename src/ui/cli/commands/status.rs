//! `git plan status`

use crate::ops::{sessions, work};
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::status;

/// Show where the session stands, and what comes next
///
/// While a plan is executing, it also names the files that changed outside the plan, and the steps that
/// are stale. `--short` and `--at` read no working file.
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
        let mut status = match &self.at {
            Some(at) => sessions::status_at(workspace, at)?,
            None => workspace.status()?,
        };

        if self.short {
            return context.report(&status, |_, status| status::line(status));
        }
        if self.at.is_some() {
            return context.report(&status, status::rows);
        }

        work::inspect(&workspace.repo, &mut status)?;
        context.report(&status, status::status)
    }
}
