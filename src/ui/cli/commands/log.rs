//! `git plan log`

use schemars::JsonSchema;
use serde::Serialize;

use crate::ops::sessions;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::history;

/// Show the session's events
#[derive(clap::Args)]
pub struct Args {
    /// Draw every session, with its forks as a tree
    #[arg(long)]
    all: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        if self.all {
            let log = Log {
                events: sessions::fork_trees(workspace)?,
            };
            return context.report_in_pieces(&log, |look, log, out| {
                history::forks(look, &log.events, out)
            });
        }

        let events = sessions::log(workspace, workspace.session()?.tip)?;
        context.report_paged(&Log { events }, |look, log| history::log(look, &log.events))
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Log<T> {
    events: T,
}
