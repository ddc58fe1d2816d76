//! `git plan new`

use crate::git;
use crate::ops::planning::{self, Template};
use crate::ui::cli::editor::{self, Editor};
use crate::ui::cli::{CommandResult, Context};

/// Write a plan in your editor, from a template, and submit it
///
/// It enters plan mode first. If the text is refused, it is kept and reopened at the fault.
#[derive(clap::Args)]
pub struct Args {
    /// What the plan is for
    goal: String,
    /// feature, bugfix, refactor, migration, or the name of a file in .plans/templates/
    #[arg(short, long, value_name = "NAME", default_value = Template::DEFAULT)]
    template: String,
    /// Limit what agents read to this path, from the repository's root
    #[arg(long, value_name = "PATH")]
    scope: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let text = editor::template(workspace, &self.template, &self.goal)?;
        let editor = Editor::find(context)?;

        planning::enter(workspace, &self.goal, &self.scope)?;
        let file = planning::open_edit(workspace)?;
        git::write_local_file(&workspace.repo, &file.path, text.as_bytes())?;

        editor.edit_and_submit(&file, "")
    }
}
