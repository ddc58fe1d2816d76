//! `git plan switch`

use crate::model::session::SessionName;
use crate::ui::cli::{Context, Outcome};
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
    pub fn run(self, context: &Context) -> Outcome {
        context.report(
            &context.workspace()?.switch(self.name.as_ref())?,
            status::status,
        )
    }
}
