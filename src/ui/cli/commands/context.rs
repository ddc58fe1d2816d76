//! `git plan context`

use crate::model::session::AgentName;
use crate::ops::sessions;
use crate::ui::cli::{CommandResult, Context};

/// Print what an agent needs to resume
///
/// The latest summary and the notes since, the mode, the live plan in full, progress, open comments,
/// the continuation and the todos.
#[derive(clap::Args)]
pub struct Args {
    /// Shorten the notes to keep within this size; nothing else is ever cut [default: 24000]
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
