//! `git plan request-changes`

use crate::base::text::Digest;
use crate::ops::review;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::outcome;

/// Send the plan back to be revised, which voids its approvals
#[derive(clap::Args)]
pub struct Args {
    /// What to change
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: String,
    /// Refuse unless the plan still has this digest
    #[arg(long)]
    digest: Option<Digest>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let status = review::request_changes(
            workspace,
            workspace.caller.person("request changes")?,
            self.digest,
            &self.message,
        )?;
        context.report(&status, |look, status| {
            outcome::said(look, "Requested changes.", status)
        })
    }
}
