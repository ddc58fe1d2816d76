//! `git plan submit`

use std::path::PathBuf;

use super::{Context, Outcome, input};
use crate::render::outcome;
use crate::workflow::Submission;

/// Submit a plan, or a new revision of it, for approval
///
/// A revision of a pending plan voids its approvals. A revision of an approved plan is an amendment:
/// the approved one holds until a person signs the new one.
#[derive(clap::Args)]
pub struct Args {
    /// Markdown, a plan object in a `.json` file, or `-` for Markdown on stdin
    file: PathBuf,
    /// Why, if this amends an approved plan
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Outcome {
        let draft = input::draft(&self.file)?;
        let reason = self.reason.as_deref().unwrap_or_default();
        let submitted =
            context.workspace()?.submit(&Submission { file: Some(&self.file), reason, ..(&draft).into() })?;
        draft
            .outline()
            .doubts
            .iter()
            .for_each(|doubt| context.tell(&context.aside_look().warning(&doubt.to_string())));
        context.report(&submitted, outcome::submitted)
    }
}
