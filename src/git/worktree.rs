//! A repository's worktrees, and moving a branch that one of them has checked out.

use std::collections::HashMap;

use super::program::Git;
use super::{RefUpdate, Repo, StoreError, Swap, local, refs};
use crate::base::error::Result;

/// Moves a branch. A worktree that has it checked out moves with it, which it can only do forwards.
pub fn move_branch(repo: &Repo, update: RefUpdate) -> Result<Swap> {
    let Some(git) = worktree_to_update(repo, &update)? else {
        return refs::swap_refs(repo, &[update]);
    };

    let _lock = local::lock_writers(repo)?;
    if repo.tip(&update.name)? != update.old {
        return Ok(Swap::Lost);
    }

    let forwarded = update.new.map(|new| git.fast_forward(new));
    let tip = repo.tip(&update.name)?;
    let cause = match forwarded {
        Some(Ok(())) if tip == update.new => return Ok(Swap::Done),
        Some(Err(_)) if tip != update.old => return Ok(Swap::Lost),
        Some(Err(error)) => error.to_string(),
        Some(Ok(())) | None => "the branch would go back or be removed".to_owned(),
    };

    let worktree = git.work_tree.unwrap_or_default();
    Err(StoreError::CheckedOut { worktree, cause }.into())
}

/// The worktree whose files `update` would change, if there is one.
fn worktree_to_update(repo: &Repo, update: &RefUpdate) -> Result<Option<Git>> {
    let Some(old) = update.old else {
        return Ok(None);
    };
    if let Some(new) = update.new
        && repo.commit(old)?.tree == repo.commit(new)?.tree
    {
        return Ok(None);
    }
    worktree_of_branch(repo, &update.name)
}

/// The worktree whose HEAD is the branch `name`, if one is.
pub fn worktree_of_branch(repo: &Repo, name: &str) -> Result<Option<Git>> {
    Ok(checked_out_branches(repo)?.remove(name))
}

/// Each branch that is some worktree's HEAD, with that worktree.
pub fn checked_out_branches(repo: &Repo) -> Result<HashMap<String, Git>> {
    let mut branches = HashMap::new();
    for worktree in worktrees(repo)? {
        if worktree.root().is_ok() {
            branches.insert(worktree.target_of("HEAD")?, worktree.git());
        }
    }
    Ok(branches)
}

/// The main repository, which may be bare, and each linked worktree whose folder still exists.
pub fn worktrees(repo: &Repo) -> Result<Vec<Repo>> {
    let mut found = vec![repo.other_worktree(repo.common_dir())?];
    for name in repo.raw().worktrees()?.iter() {
        let name = name?;
        if repo.raw().find_worktree(name)?.path().exists() {
            let git_dir = repo.common_dir().join("worktrees").join(name);
            found.push(repo.other_worktree(&git_dir)?);
        }
    }
    Ok(found)
}

/// Whether the ignore rules of this worktree match `path`, which is from its top.
pub fn is_ignored(repo: &Repo, path: &str) -> Result<bool> {
    Ok(repo.raw().is_path_ignored(path)?)
}
