//! `git plan done`

use std::time::Duration;

use crate::model::plan::StepId;
use crate::ops::work;
use crate::ui::cli::{CommandResult, Context, input, live_output};
use crate::ui::render::outcome;

/// Run a step's approved command, and record that it passed
///
/// The command runs with `bash` from the repository's root. A step that has no command needs `--result`,
/// and is recorded as asserted, not verified. A done step whose files have changed since is stale, and
/// can be done again. The command of each step that this unblocks is tried once, and should fail.
#[derive(clap::Args)]
pub struct Args {
    /// The step's number
    #[arg(value_name = "N", required_unless_present = "all")]
    step: Option<StepId>,
    /// Do every ready or stale step that has a command, in order, until one fails
    #[arg(long, conflicts_with_all = ["step", "undo", "result"])]
    all: bool,
    /// Reopen the step instead
    #[arg(long, conflicts_with = "timeout")]
    undo: bool,
    /// What you saw, or with --undo, why
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    result: Option<String>,
    /// Stop a command after this long [default: plan.timeout, or 1800]
    #[arg(long, value_name = "SECONDS", value_parser = input::seconds)]
    timeout: Option<Duration>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let Some(step) = self.step else {
            return self.finish_all(context);
        };
        let workspace = context.workspace()?;
        let result = self.result.unwrap_or_default();

        if self.undo {
            let status = work::reopen_step(workspace, step, &result)?;
            return context.report_status(&status, &format!("Reopened step {step}."));
        }

        let finished = live_output::watch(context, |watcher| {
            work::finish_step(workspace, step, &result, self.timeout, watcher)
        })?;
        context.report(&finished, outcome::finished)
    }

    fn finish_all(&self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let finished = live_output::watch(context, |watcher| {
            work::finish_all(workspace, self.timeout, watcher)
        })?;

        let Some(finished) = finished else {
            let mut status = workspace.status()?;
            work::inspect(&workspace.repo, &mut status)?;
            return context.report_status(&status, "No step with a command is ready or stale.");
        };
        context.report(&finished, outcome::finished)
    }
}
