//! `git plan exec`

use std::ffi::OsString;
use std::path::PathBuf;

use crate::base::error::Result;
use crate::git;
use crate::git::Repo;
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
        match sandbox::exec(
            &self.program,
            &self.arguments,
            &places(&context.workspace()?.repo)?,
        )? {}
    }
}

/// The git directory, every worktree, and whatever repository holds this one.
fn places(repo: &Repo) -> Result<Vec<PathBuf>> {
    let mut places = vec![repo.common_dir().to_owned()];
    places.extend(repo.root().ok().map(PathBuf::from));
    for worktree in git::worktrees(repo)? {
        places.extend(worktree.root().ok().map(PathBuf::from));
    }

    let around = places
        .iter()
        .flat_map(|place| place.ancestors())
        .filter(|dir| dir.join(".git").exists());
    Ok(around.map(PathBuf::from).chain(places.clone()).collect())
}
