//! `git plan why`

use std::path::Path;

use crate::git::Repo;
use crate::ops::sessions::{self, Question};
use crate::ui::cli::input::from_root;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render;

/// Name the plan, step, reason and approver behind some code
///
/// For a path, these are all the plans that list it. For a line or a commit, it is the plan whose work
/// that was.
#[derive(clap::Args)]
pub struct Args {
    /// A file or folder, which need not exist any more; PATH:LINE; or a commit
    #[arg(value_name = "PATH[:LINE]|COMMIT", value_hint = clap::ValueHint::AnyPath)]
    code: String,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let question = question(&workspace.repo, &self.code);

        let answer = sessions::why(workspace, &question)?;
        context.report_in_pieces(&answer, render::why::why)
    }
}

/// A file that exists comes before any other reading of its name.
fn question(repo: &Repo, code: &str) -> Question {
    if !Path::new(code).exists() {
        if let Some((path, line)) = code.rsplit_once(':')
            && let Ok(line) = line.parse()
        {
            return Question::Line(from_root(repo, path), line);
        }
        if let Ok(commit) = repo.resolve(code) {
            return Question::Commit(commit);
        }
    }
    Question::Path(from_root(repo, code))
}
