//! `git plan attach`

use std::collections::BTreeSet;

use crate::model::plan::StepId;
use crate::ops::verify;
use crate::ui::cli::{CommandResult, Context, input};
use crate::ui::render::report::team;

/// Put the approved plan and a receipt in the working files, to commit with the code
///
/// The receipt says which steps this change delivers. Both files survive a squash or a rebase, and
/// `git plan verify` holds the change to them.
#[derive(clap::Args)]
pub struct Args {
    /// The steps to deliver, such as 1,3-5 [default: the finished ones that the base lacks]
    #[arg(long, value_name = "LIST", value_parser = input::step_list)]
    steps: Option<BTreeSet<StepId>>,
    /// What the change will be merged into [default: the trusted branch]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let attached = verify::attach(workspace, self.steps.as_ref(), self.base.as_deref())?;
        context.report(&attached, team::attached)
    }
}
