//! `git plan edit`

use crate::ops::authoring::Template;
use crate::ui::cli::editor::{self, Editor};
use crate::ui::cli::{Context, Outcome};

/// Revise the plan in your editor
///
/// It opens the latest revision, or the text that was kept when an edit of it was refused. A revision of
/// a pending plan voids its approvals. A revision of an approved plan is an amendment.
#[derive(clap::Args)]
pub struct Args {
    /// Why, if this amends an approved plan
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Outcome {
        let workspace = context.workspace()?;
        let (sheet, editor) = (workspace.sheet()?, Editor::find(context)?);
        if !sheet.path.exists() {
            let outline = || editor::template(workspace, Template::DEFAULT, &sheet.goal);
            workspace.repo.write_local(
                &sheet.path,
                sheet.stored.clone().map_or_else(outline, Ok)?.as_bytes(),
            )?;
        }
        editor.edit_and_submit(&sheet, self.reason.as_deref().unwrap_or_default())
    }
}
