//! The commands that connect agents, and hold them to plan mode.

mod doctor;
mod exec;
mod hook;
mod setup;

pub use hook::shortcut;

use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    Setup(setup::Args),
    Doctor(doctor::Args),
    Hook(hook::Args),
    Exec(exec::Args),
}

impl Command {
    pub fn run(self, context: &mut Context) -> Outcome {
        match self {
            Self::Setup(args) => args.run(context),
            Self::Doctor(args) => args.run(context),
            Self::Hook(args) => Ok(args.run()),
            Self::Exec(args) => args.run(context),
        }
    }
}
