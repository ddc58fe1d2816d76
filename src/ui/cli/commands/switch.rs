//! `git plan switch`

use crate::model::session::SessionName;
use crate::ops::sessions;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::status;

/// Make another session this worktree's current one
#[derive(clap::Args)]
pub struct Args {
    /// The session
    #[arg(value_parser = SessionName::typed, required_unless_present = "none")]
    name: Option<SessionName>,
    /// Have no current session
    #[arg(long, conflicts_with = "name")]
    none: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let status = sessions::switch(context.workspace()?, self.name.as_ref())?;
        context.report(&status, status::status)
    }
}
