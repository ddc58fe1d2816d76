//! The agents commands.

use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _: &mut Context) -> Outcome {
        match self {}
    }
}

/// Answers a hook before the command line is parsed, if that is what `args` ask for.
pub fn shortcut(_args: &[std::ffi::OsString]) -> Option<std::process::ExitCode> {
    None
}
