//! `git plan mcp`

use std::process::ExitCode;

use crate::ui::cli::{Context, Outcome};

/// Serve the agent's tools over MCP, on stdin and stdout
///
/// `git plan setup HOST` adds it to a host's settings.
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, context: &Context) -> Outcome {
        crate::ui::mcp::serve(context.chosen()).map(|()| ExitCode::SUCCESS)
    }
}
