//! `git plan diff`

use schemars::JsonSchema;
use serde::Serialize;

use crate::ops::sessions;
use crate::ops::sessions::Comparison;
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
        let comparison = sessions::compare(
            context.workspace()?,
            self.from.as_deref(),
            self.to.as_deref(),
        )?;
        let old = comparison.old.as_ref().map_or("", |old| old.source());
        let diff = if context.json() {
            diff::words(&Look::default(), old, comparison.new.source())
        } else {
            String::new()
        };
        context.report_paged(
            &Answer {
                comparison: &comparison,
                diff,
            },
            |look, _| diff::comparison(look, &comparison),
        )
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Answer<'a> {
    #[serde(flatten)]
    comparison: &'a Comparison,
    diff: String,
}
