//! `git plan switch`

use crate::base::text::Problem;
use crate::model::session::SessionName;
use crate::ops::sessions;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::status;

/// Put this branch on another session
///
/// Checking a branch out brings its session back by itself, so this is only for changing which one it has.
#[derive(clap::Args)]
pub struct Args {
    /// The session, the start of its name, or `-` for the one that you last left
    #[arg(value_parser = target, required_unless_present = "none")]
    name: Option<Target>,
    /// Have no current session
    #[arg(long, conflicts_with = "name")]
    none: bool,
}

#[derive(Clone)]
enum Target {
    Previous,
    Named(SessionName),
}

fn target(text: &str) -> Result<Target, Problem> {
    match text {
        "-" => Ok(Target::Previous),
        name => SessionName::typed(name).map(Target::Named),
    }
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let status = match &self.name {
            Some(Target::Previous) => sessions::switch_back(workspace)?,
            Some(Target::Named(name)) => sessions::switch(workspace, Some(name))?,
            None => sessions::switch(workspace, None)?,
        };
        context.report(&status, status::status)
    }
}
