//! `git plan start`

use crate::model::session::SessionName;
use crate::ops::sessions;
use crate::ui::cli::{CommandResult, Context};

/// Start a session and make it current
#[derive(clap::Args)]
pub struct Args {
    /// The new session's name
    #[arg(value_parser = SessionName::typed)]
    name: SessionName,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let status = sessions::start(context.workspace()?, &self.name)?;
        context.report_status(&status, &format!("Started session {}.", self.name))
    }
}
