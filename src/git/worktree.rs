//! Moving a session's branch when someone has it checked out.

use std::collections::HashMap;
use std::fs;

use git2::Repository;

use super::{RefUpdate, Repo, StoreError, Swap};
use crate::base::error::Result;
use crate::git::program::Git;

impl Repo {
    /// Moves a branch. A worktree that has it checked out moves with it, which it can only do forwards.
    pub fn move_branch(&self, update: RefUpdate) -> Result<Swap> {
        let same_files = |old, new| {
            Ok::<_, crate::base::error::Error>(self.commit(old)?.tree == self.commit(new)?.tree)
        };
        let worktree = match (update.old, update.new) {
            (None, _) => None,
            (Some(old), Some(new)) if same_files(old, new)? => None,
            (Some(_), _) => self.checked_out(&update.name)?,
        };
        let Some(git) = worktree else {
            return self.swap(&[update]);
        };
        let _lock = self.lock()?;
        if self.tip(&update.name)? != update.old {
            return Ok(Swap::Lost);
        }
        let cause = match update.new.map(|new| git.fast_forward(new)) {
            Some(Ok(())) if self.tip(&update.name)? == update.new => return Ok(Swap::Done),
            Some(Err(_)) if self.tip(&update.name)? != update.old => return Ok(Swap::Lost),
            Some(Err(error)) => error.to_string(),
            Some(Ok(())) | None => "the branch would go back or be removed".to_owned(),
        };
        Err(StoreError::CheckedOut {
            worktree: git.work_tree.unwrap_or_default(),
            cause,
        }
        .into())
    }

    /// The worktree whose HEAD is the branch `name`, if one is.
    pub fn checked_out(&self, name: &str) -> Result<Option<Git>> {
        Ok(self.checked_out_branches().remove(name))
    }

    /// Each branch that is some worktree's HEAD, with that worktree.
    pub fn checked_out_branches(&self) -> HashMap<String, Git> {
        let held = |repo: &Repository| {
            let branch = repo
                .find_reference("HEAD")
                .ok()?
                .symbolic_target()
                .ok()??
                .to_owned();
            let work_tree = Some(repo.workdir().filter(|root| root.exists())?.to_owned());
            Some((
                branch,
                Git {
                    git_dir: repo.path().to_owned(),
                    work_tree,
                },
            ))
        };
        let common = self.raw().commondir();
        let linked = fs::read_dir(common.join("worktrees"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let others = linked
            .chain([common.to_owned()])
            .filter(|git_dir| git_dir != self.raw().path());
        others
            .filter_map(|git_dir| held(self.other_worktree(&git_dir).ok()?.raw()))
            .chain(held(self.raw()))
            .collect()
    }
}
