//! `git plan amend`

use crate::model::plan::StepId;
use crate::ops::planning::{self, Amendment};
use crate::ui::cli::{CommandResult, Context};

/// Propose a change to one step of the approved plan
///
/// The step cannot be done until a person decides. If they approve, it and the steps that depend on it
/// lose their evidence; the others keep theirs.
#[derive(clap::Args)]
pub struct Args {
    /// The step's number
    #[arg(value_name = "N")]
    step: StepId,
    /// Why the step has to change
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,
    /// What the step now does
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    description: String,
    /// Its files, in place of those that it has
    #[arg(long = "file", value_name = "PATH")]
    files: Option<Vec<String>>,
    /// Its command, or `manual: ` and what a person checks
    #[arg(long, value_name = "COMMAND", allow_hyphen_values = true)]
    verify: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let amendment = Amendment {
            step: self.step,
            reason: self.reason,
            description: self.description,
            files: self.files,
            verification: self.verify,
        };

        let submitted = planning::amend(context.workspace()?, &amendment)?;
        super::submit::report(context, &submitted)
    }
}
