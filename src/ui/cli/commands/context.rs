//! `git plan context`

use crate::model::session::AgentName;
use crate::ops::sessions;
use crate::ui::cli::{CommandResult, Context};

/// Print what an agent needs to resume
///
/// First the mode, the branch, progress, the next step, drift and uncommitted files. Then, as far as they
/// fit: open comments, the continuation, the steps, the todos, the plan, the latest summary and the notes.
#[derive(clap::Args)]
pub struct Args {
    /// Keep within this size, and name what is left out [default: 24000]
    #[arg(long, value_name = "CHARACTERS")]
    budget: Option<usize>,
    /// Whose todos
    #[arg(long, value_name = "NAME")]
    agent: Option<AgentName>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let agent = workspace.agent(self.agent)?;

        let resumed = sessions::agent_context(workspace, &agent, self.budget)?;
        context.report_paged(&resumed, |_, resumed| resumed.text.clone())
    }
}
