//! `git plan why`

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use crate::git::Repo;
use crate::ops::sessions::{self, PlanRecord};
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render;

/// Name the plans, steps and approvers behind a file
#[derive(clap::Args)]
pub struct Args {
    /// A file or folder, which need not exist any more
    path: PathBuf,
}

#[derive(Serialize, JsonSchema)]
pub struct FilePlans {
    path: String,
    plans: Vec<PlanRecord>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let path = from_root(&workspace.repo, &self.path);

        let plans = sessions::why(workspace, &path)?;
        context.report_paged(&FilePlans { path, plans }, |look, found| {
            render::sessions::why(look, &found.path, &found.plans)
        })
    }
}

/// `path` as seen from the repository's root, or as it was typed if it lies outside.
fn from_root(repo: &Repo, path: &Path) -> String {
    if let Ok(root) = repo.root()
        && let Ok(absolute) = std::path::absolute(path)
        && let Ok(inside) = absolute.strip_prefix(root)
    {
        return inside.to_string_lossy().into_owned();
    }
    path.to_string_lossy().into_owned()
}
