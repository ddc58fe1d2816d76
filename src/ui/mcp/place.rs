//! Which worktree a call is for. It is found anew on each call, since agents move between worktrees.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use crate::base::error::Result;
use crate::base::text::Problem;
use crate::git::Repo;
use crate::model::session::SessionName;
use crate::ops::{Caller, Workspace};

thread_local! {
    /// Opening a repository costs more than most calls do.
    static OPEN: RefCell<Option<(WorkspaceLocation, Workspace)>> = const { RefCell::new(None) };
}

#[derive(Clone, PartialEq, Eq)]
pub struct WorkspaceLocation {
    /// `None` is where the server was started.
    pub folder: Option<PathBuf>,
    pub chosen: Option<SessionName>,
}

impl WorkspaceLocation {
    pub fn open(&self) -> Result<Workspace> {
        let repo = self
            .folder
            .as_deref()
            .map_or_else(Repo::from_env, same_repository)?;
        Workspace::new(
            repo,
            Caller::Agent("the request came over MCP".to_owned()),
            self.chosen.clone(),
        )
    }

    /// Runs `call` on this place's workspace, with settings and policy as they are now.
    pub fn with<T>(&self, call: impl FnOnce(&mut Workspace) -> Result<T>) -> Result<T> {
        let kept = OPEN
            .take()
            .filter(|(place, workspace)| place == self && workspace.repo.git_dir().exists());
        let mut workspace = kept.map_or_else(|| self.open(), |(_, workspace)| Ok(workspace))?;
        workspace.repo.refresh();
        let outcome = call(&mut workspace);
        workspace.repo.tidy();
        OPEN.set(Some((self.clone(), workspace)));
        outcome
    }
}

/// A server that was started for one repository acts on no other.
fn same_repository(folder: &Path) -> Result<Repo> {
    let refusal = |why| {
        Problem::new(
            format!("{} {why}", folder.display()),
            "give the folder of one of this repository's worktrees, or leave `worktree` out",
        )
    };
    let repo = Repo::containing(folder).map_err(|_| refusal("is not in a git worktree"))?;
    let common = |repo: &Repo| repo.common_dir().canonicalize().ok();
    match Repo::from_env() {
        Ok(own) if common(&own) != common(&repo) => {
            Err(refusal("belongs to another repository").into())
        }
        _ => Ok(repo),
    }
}
