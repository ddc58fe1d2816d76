//! `git plan next`

use super::{Context, Outcome};
use crate::render::outcome;

/// Show the steps that are ready
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, context: &Context) -> Outcome {
        context.report(&context.workspace()?.next()?, outcome::next)
    }
}
