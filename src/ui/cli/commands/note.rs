//! `git plan note`

use crate::model::session::Role;
use crate::ops::{Caller, sessions};
use crate::ui::cli::{CommandResult, Context};

/// Keep a message in the session, for `context` and `summary`
///
/// A note from the user takes up the continuation that an approval left.
#[derive(clap::Args)]
pub struct Args {
    /// The message
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// user or assistant [default: whichever is calling]
    #[arg(long)]
    role: Option<Role>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let role = match self.role {
            Some(role) => role,
            None if workspace.caller == Caller::Person => Role::User,
            None => Role::Assistant,
        };

        let status = sessions::add_note(workspace, role, &self.text)?;
        context.report_status(&status, "Noted.")
    }
}
