//! `git plan reject`

use crate::base::text::Digest;
use crate::ops::review;
use crate::ui::cli::{CommandResult, Context, input, waiting};
use crate::ui::render::outcome;

/// Reject the pending plan, or the open amendment
#[derive(clap::Args)]
pub struct Args {
    /// Why
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    /// Refuse unless the plan still has this digest
    #[arg(long, value_parser = input::digest)]
    digest: Option<Digest>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let person = context.workspace()?.caller.person("reject a plan")?;
        let workspace = &waiting::workspace_to_decide_in(context)?;
        let reason = self.message.unwrap_or_default();

        let status = review::reject(workspace, person, self.digest, &reason)?;
        context.report(&status, outcome::rejected)
    }
}
