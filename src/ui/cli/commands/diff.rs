//! `git plan diff`

use schemars::JsonSchema;
use serde::Serialize;

use crate::ops::sessions::{self, Comparison};
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::{Look, diff};

/// Show what changed between two revisions or forks, word by word
///
/// Each side is a revision's number, a session or a commit. With none, it compares an open amendment
/// with the approved plan, or else the latest revision with the one before.
#[derive(clap::Args)]
pub struct Args {
    /// The older side
    #[arg(value_name = "A")]
    from: Option<String>,
    /// The newer side [default: the latest revision]
    #[arg(value_name = "B")]
    to: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let comparison = sessions::compare(workspace, self.from.as_deref(), self.to.as_deref())?;
        if !context.json() {
            return context.page(&diff::comparison(&context.look(), &comparison));
        }

        let (old, new) = diff::sources(&comparison);
        let answer = RevisionDiff {
            comparison: &comparison,
            diff: diff::words(&Look::default(), old, new),
        };
        context.report_json(&answer)
    }
}

#[derive(Serialize, JsonSchema)]
pub struct RevisionDiff<'a> {
    #[serde(flatten)]
    comparison: &'a Comparison,
    diff: String,
}
