//! `git plan comment`

use crate::base::text::counted;
use crate::model::plan::StepId;
use crate::ops::review;
use crate::ui::cli::{CommandResult, Context, waiting};

/// Comment on the plan, a step or a line
///
/// A comment stays open, and is shown to the agent, until the next revision. One that requests a change
/// stays open until it has a reply, and the plan cannot be completed before that.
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
    /// Keep the plan from being completed until somebody replies
    #[arg(long)]
    request_change: bool,
    /// Answer the open comment with this id, as `status` shows it
    #[arg(long, value_name = "ID")]
    reply: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = &waiting::workspace_to_decide_in(context)?;
        let commenting = review::Commenting {
            text: &self.message,
            step: self.step,
            line: self.line,
            based_on: None,
            asks_for_change: self.request_change,
            reply_to: self.reply.as_deref(),
        };
        let status = review::comment(workspace, &commenting)?;

        let open = counted(status.open_comments, "open comment");
        context.report_status(&status, &format!("Commented ({open})."))
    }
}
