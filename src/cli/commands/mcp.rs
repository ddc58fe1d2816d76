//! `git plan mcp`

use std::process::ExitCode;

use crate::cli::{Context, Outcome};

/// Serve the agent's tools over MCP, on stdin and stdout
///
/// `git plan setup HOST` adds it to a host's settings.
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, context: &Context) -> Outcome {
        crate::mcp::serve(context.chosen()).map(|()| ExitCode::SUCCESS)
    }
}
