//! `git plan wait`

use std::process::ExitCode;
use std::time::{Duration, Instant};

use crate::ops::review;
use crate::ops::review::Decision;
use crate::ui::cli::{CommandResult, Context, input};
use crate::ui::render::outcome;

/// Wait until a person decides
///
/// Exits 0 with the prompt to go on if the plan is approved. Otherwise it exits 1, with the comments.
#[derive(clap::Args)]
pub struct Args {
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", value_parser = input::seconds)]
    timeout: Option<Duration>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let (started, mut told) = (Instant::now(), !context.is_interactive());
        let waited = review::wait_for_decision(&mut context.open()?, || {
            if !std::mem::replace(&mut told, true) {
                context.tell("Waiting for `git plan approve` in another terminal…\n");
            }
            self.timeout.is_some_and(|limit| started.elapsed() >= limit)
        })?;
        context.report(&waited, outcome::waited)?;
        Ok(if waited.decision == Decision::Approved {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}
