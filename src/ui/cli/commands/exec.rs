//! `git plan exec`

use std::ffi::OsString;
use std::path::PathBuf;

use crate::base::error::Result;
use crate::git::{self, Repo};
use crate::system::process::sandbox;
use crate::ui::cli::{CommandResult, Context};

/// Run a command with its writes blocked by the kernel
///
/// It can write only to temporary directories and ~/.cache, and never to a worktree or the git directory.
/// The network stays open. Its output and exit status are passed on as they are.
#[derive(clap::Args)]
pub struct Args {
    /// The program
    #[arg(value_name = "COMMAND")]
    program: OsString,
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let protected = protected_places(&context.workspace()?.repo)?;

        // The command replaces this process, so the call returns only with an error.
        let Err(error) = sandbox::exec(&self.program, &self.arguments, &protected);
        Err(error)
    }
}

/// The git directory, every worktree, and whatever repository holds this one.
fn protected_places(repo: &Repo) -> Result<Vec<PathBuf>> {
    let mut own = vec![repo.common_dir().to_owned()];
    for checkout in [repo].into_iter().chain(&git::worktrees(repo)?) {
        if let Ok(root) = checkout.root() {
            own.push(root.to_owned());
        }
    }

    let mut places: Vec<_> = own
        .iter()
        .flat_map(|place| place.ancestors())
        .filter(|folder| folder.join(".git").exists())
        .map(PathBuf::from)
        .collect();
    places.extend(own);
    Ok(places)
}
