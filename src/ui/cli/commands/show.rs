//! `git plan show`

use crate::ops::sessions::{self, Which};
use crate::ui::cli::{CommandResult, Context, waiting};
use crate::ui::render::{graph, markdown};

/// Show the plan with its progress
#[derive(clap::Args)]
pub struct Args {
    /// Print the stored file, byte for byte
    #[arg(long, conflicts_with = "graph")]
    raw: bool,
    /// Show how the steps depend on each other
    #[arg(long)]
    graph: bool,
    /// Show the open amendment instead of the approved plan
    #[arg(long)]
    amendment: bool,
    /// As it was at this commit; `~2` is two commits back
    #[arg(long, value_name = "REV")]
    at: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let which = if self.amendment {
            Which::Amendment
        } else {
            Which::Plan
        };
        let workspace = match self.at {
            Some(_) => context.open()?,
            None => waiting::workspace_to_decide_in(context)?,
        };
        let shown = sessions::show(&workspace, self.at.as_deref(), which)?;

        context.report_paged(&shown, |look, shown| {
            if self.raw {
                shown.plan.source().to_owned()
            } else if self.graph {
                graph::graph(look, shown.plan.steps(), &shown.steps)
            } else {
                markdown::plan(look, shown)
            }
        })
    }
}
