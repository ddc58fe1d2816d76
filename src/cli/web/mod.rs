//! The web commands.

use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _: &mut Context) -> Outcome {
        match self {}
    }
}
