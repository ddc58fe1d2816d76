//! `git plan comment`

use crate::base::text::counted;
use crate::model::plan::StepId;
use crate::ops::review;
use crate::ui::cli::{CommandResult, Context};

/// Comment on the plan, a step or a line
///
/// A comment stays open, and is shown to the agent, until the next revision.
#[derive(clap::Args)]
pub struct Args {
    /// The comment
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: String,
    /// The step that it is about
    #[arg(long, value_name = "N")]
    step: Option<StepId>,
    /// The line of the plan's file that it is about
    #[arg(long, value_name = "N")]
    line: Option<u32>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let commenting = review::Commenting {
            text: &self.message,
            step: self.step,
            line: self.line,
            ..Default::default()
        };
        let status = review::comment(workspace, &commenting)?;

        let open = counted(status.open_comments, "open comment");
        context.report_line(&status, &format!("Commented ({open})."))
    }
}
