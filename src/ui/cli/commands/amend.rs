//! `git plan amend`

use clap::ArgGroup;

use crate::model::plan::{StepEdit, StepId};
use crate::ops::planning::{self, Amendment};
use crate::ui::cli::{CommandResult, Context};

/// Propose to change, add or remove a step of the approved plan
///
/// Only what you give changes. Amendments gather into one, with all their reasons, for one signature.
///
/// Adding a file holds no step up and voids no evidence. After any other change the step cannot be
/// done until a person decides; if they approve, it and the steps that depend on it lose their evidence.
#[derive(clap::Args)]
#[command(group(ArgGroup::new("edit").multiple(true)))]
pub struct Args {
    /// The step's number
    #[arg(value_name = "N", required_unless_present = "new")]
    step: Option<StepId>,
    /// Add a step at the end
    #[arg(long, conflicts_with_all = ["step", "remove"], requires = "description")]
    new: bool,
    /// Remove the step
    #[arg(long, conflicts_with = "edit")]
    remove: bool,
    /// Why, for the person who decides
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    /// What the step does
    #[arg(long, group = "edit", value_name = "TEXT", allow_hyphen_values = true)]
    description: Option<String>,
    /// Its command, or `manual: ` and what a person checks
    #[arg(
        long,
        group = "edit",
        value_name = "COMMAND",
        allow_hyphen_values = true
    )]
    verify: Option<String>,
    /// One more file that it may change, as a path from the repository's root
    #[arg(long = "add-file", group = "edit", value_name = "PATH")]
    add_files: Vec<String>,
    /// A file to take off its list
    #[arg(long = "drop-file", group = "edit", value_name = "PATH")]
    drop_files: Vec<String>,
    /// Its files, in place of those that it has
    #[arg(long = "file", group = "edit", value_name = "PATH")]
    files: Option<Vec<String>>,
    /// The steps that it waits for, in place of those that it has
    #[arg(long, group = "edit", value_name = "N,...", value_delimiter = ',')]
    depends_on: Option<Vec<StepId>>,
    /// Whether its command still holds after later steps, and so runs in CI
    #[arg(long, group = "edit", value_name = "yes|no", hide_possible_values = true,
        value_parser = clap::builder::BoolishValueParser::new())]
    ci: Option<bool>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let amendment = Amendment {
            step: self.step,
            remove: self.remove,
            edit: StepEdit {
                description: self.description,
                verification: self.verify,
                files: self.files,
                add_files: self.add_files,
                drop_files: self.drop_files,
                depends_on: self.depends_on,
                ci: self.ci,
            },
            reason: self.reason.unwrap_or_default(),
        };

        let submitted = planning::amend(context.workspace()?, &amendment)?;
        super::submit::report(context, &submitted)
    }
}
