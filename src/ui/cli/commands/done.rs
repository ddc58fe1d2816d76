//! `git plan done`

use std::io::{self, Write};
use std::time::Duration;

use crate::model::plan::StepId;
use crate::ops::work;
use crate::system::process::check::Watcher;
use crate::ui::cli::{CommandResult, Context, input};
use crate::ui::render::{Ink, outcome};

/// Run a step's approved command, and record that it passed
///
/// The command runs with `sh` from the repository's root. A step that has no command needs `--result`,
/// and is recorded as asserted, not verified.
#[derive(clap::Args)]
pub struct Args {
    /// The step's number
    #[arg(value_name = "N")]
    step: StepId,
    /// What you saw
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    result: Option<String>,
    /// Stop the command after this long [default: plan.timeout, or 1800]
    #[arg(long, value_name = "SECONDS", value_parser = input::seconds)]
    timeout: Option<Duration>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let result = self.result.unwrap_or_default();
        let mut live = LiveOutput {
            context,
            mid_line: false,
        };

        let finished = work::finish_step(workspace, self.step, &result, self.timeout, &mut live);
        if live.mid_line {
            live.output(b"\n");
        }

        context.report(&finished?, outcome::finished)
    }
}

/// Passes a command's output on as it comes. With `--json`, stdout is kept for the answer.
struct LiveOutput<'a> {
    context: &'a Context,
    mid_line: bool,
}

impl Watcher for LiveOutput<'_> {
    fn started(&mut self, command: &str) {
        let look = if self.context.json() {
            self.context.aside_look()
        } else {
            self.context.look()
        };
        self.output(look.line(Ink::Faint, format!("$ {command}")).as_bytes());
    }

    fn output(&mut self, bytes: &[u8]) {
        let to: &mut dyn Write = if self.context.json() {
            &mut io::stderr()
        } else {
            &mut io::stdout()
        };

        // A closed pipe does not make the step fail.
        let _ = to.write_all(bytes).and_then(|()| to.flush());
        self.mid_line = !bytes.ends_with(b"\n");
    }
}
