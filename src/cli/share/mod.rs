//! The commands that share sessions with a team.

mod pr;
mod sync;
mod view;

use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    Sync(sync::Args),
    Pr(pr::Args),
}

impl Command {
    pub fn run(self, context: &mut Context) -> Outcome {
        match self {
            Self::Sync(args) => args.run(context),
            Self::Pr(args) => args.run(context),
        }
    }
}
