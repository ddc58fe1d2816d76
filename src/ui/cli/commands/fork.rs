//! `git plan fork`

use crate::model::session::SessionName;
use crate::ops::sessions;
use crate::ui::cli::{CommandResult, Context};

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
        let workspace = context.workspace()?;
        let at = self.at.as_deref();
        let summary = if self.summary {
            sessions::path_summary(workspace, at)?
        } else {
            None
        };

        let status = sessions::fork(workspace, &self.name, at, summary)?;

        let phase = status.phase.name();
        let sentence = format!("Forked into session {}, which is {phase}.", self.name);
        context.report_status(&status, &sentence)
    }
}
