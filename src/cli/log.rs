//! `git plan log`

use serde::Serialize;

use super::{Context, Outcome};
use crate::render::history;
use crate::workflow::Entry;

/// Show the session's events
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, context: &Context) -> Outcome {
        let workspace = context.workspace()?;
        let events = workspace.log(workspace.session()?.tip)?;
        context.report_paged(&Log { events }, |look, log| history::log(look, &log.events))
    }
}

#[derive(Serialize)]
struct Log {
    events: Vec<Entry>,
}
