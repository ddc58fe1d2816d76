//! `git plan mcp`

use std::process::ExitCode;

use crate::ui::cli::{CommandResult, Context};

/// Serve the agent's tools over MCP, on stdin and stdout
///
/// `git plan setup HOST` adds it to a host's settings.
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        crate::ui::mcp::serve(context.chosen())?;
        Ok(ExitCode::SUCCESS)
    }
}
