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
        let own = if workspace.caller == Caller::Person {
            Role::User
        } else {
            Role::Assistant
        };
        context.report(
            &sessions::add_note(workspace, self.role.unwrap_or(own), &self.text)?,
            |_, _| "Noted.\n".to_owned(),
        )
    }
}
