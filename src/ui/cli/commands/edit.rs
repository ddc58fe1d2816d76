//! `git plan edit`

use crate::git;
use crate::ops::planning::{self, Template};
use crate::ui::cli::editor::{self, Editor};
use crate::ui::cli::{CommandResult, Context};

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
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let file = planning::open_edit(workspace)?;
        let editor = Editor::find(context)?;

        if !file.path.exists() {
            let text = match &file.stored {
                Some(stored) => stored.clone(),
                None => editor::template(workspace, Template::DEFAULT, &file.goal)?,
            };
            git::write_local_file(&workspace.repo, &file.path, text.as_bytes())?;
        }

        editor.edit_and_submit(&file, &self.reason.unwrap_or_default())
    }
}
