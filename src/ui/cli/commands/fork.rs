//! `git plan fork`

use crate::model::session::SessionName;
use crate::ops::sessions;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::outcome;

/// Branch off a session and make the fork current
#[derive(clap::Args)]
pub struct Args {
    /// The new session's name
    #[arg(value_parser = SessionName::typed)]
    name: SessionName,
    /// Fork at this commit instead of the tip; `~2` is two commits back
    #[arg(long, value_name = "REV")]
    at: Option<String>,
    /// Carry along what was said after that commit, as one note
    #[arg(long)]
    summary: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let (workspace, at) = (context.workspace()?, self.at.as_deref());
        let status = sessions::fork(
            workspace,
            &self.name,
            at,
            if self.summary {
                sessions::path_summary(workspace, at)?
            } else {
                None
            },
        )?;
        let sentence = format!(
            "Forked into session {}, which is {}.",
            self.name,
            status.phase.name()
        );
        context.report(&status, |look, status| {
            outcome::said(look, &sentence, status)
        })
    }
}
