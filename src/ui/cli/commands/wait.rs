//! `git plan wait`

use std::time::{Duration, Instant};

use crate::ops::review::{self, Decision};
use crate::ui::cli::{CommandResult, Context, input, output};
use crate::ui::render::outcome;

/// Wait until a person decides
///
/// If the plan is approved, it tries the first steps' commands once and exits 0 with the prompt to go on.
/// Otherwise it exits 1, with the comments.
#[derive(Default, clap::Args)]
pub struct Args {
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", value_parser = input::seconds)]
    timeout: Option<Duration>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let started = Instant::now();
        let mut should_announce = context.is_interactive();
        let is_time_up = || {
            if should_announce {
                context.tell(
                    "Waiting for a reviewer, or for `git plan approve` in another terminal…\n",
                );
                should_announce = false;
            }
            self.timeout.is_some_and(|limit| started.elapsed() >= limit)
        };

        let mut workspace = context.open()?;
        let mut waited = review::wait_for_decision(&mut workspace, is_time_up)?;
        review::locate_comments(&workspace.repo, &mut waited.status)?;
        waited.try_first_steps(&workspace, &mut ());

        context.report(&waited, outcome::waited)?;
        Ok(output::verdict(waited.decision == Decision::Approved))
    }
}
