//! Questions about the commit graph.

use git2::ErrorCode;

use super::Repo;
use super::objects::{id, oid};
use crate::base::error::Result;
use crate::model::session::ObjectId;

/// Whether `commit` is `tip` or comes before it.
pub fn reaches(repo: &Repo, tip: ObjectId, commit: ObjectId) -> Result<bool> {
    Ok(tip == commit || repo.raw().graph_descendant_of(oid(tip)?, oid(commit)?)?)
}

/// The newest commit that `commit` and any of `tips` have in common.
pub fn newest_shared(repo: &Repo, commit: ObjectId, tips: &[ObjectId]) -> Result<Option<ObjectId>> {
    if tips.is_empty() {
        return Ok(None);
    }

    let all = std::iter::once(&commit).chain(tips).map(|&one| oid(one));
    match repo
        .raw()
        .merge_base_many(&all.collect::<Result<Vec<_>>>()?)
    {
        Ok(shared) => Ok(Some(id(shared))),
        Err(error) if error.code() == git2::ErrorCode::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// Every best common ancestor of two commits. Unrelated histories have none.
pub fn merge_bases(repo: &Repo, one: ObjectId, other: ObjectId) -> Result<Vec<ObjectId>> {
    match repo.raw().merge_bases(oid(one)?, oid(other)?) {
        Ok(bases) => Ok(bases.iter().copied().map(id).collect()),
        Err(error) if error.code() == ErrorCode::NotFound => Ok(Vec::new()),
        Err(error) => Err(error.into()),
    }
}

/// The commits that any of `tips` reaches and none of `hidden` does.
pub fn commits_between(
    repo: &Repo,
    hidden: &[ObjectId],
    tips: &[ObjectId],
) -> Result<Vec<ObjectId>> {
    let mut walk = repo.raw().revwalk()?;
    for &tip in tips {
        walk.push(oid(tip)?)?;
    }
    for &commit in hidden {
        walk.hide(oid(commit)?)?;
    }

    walk.map(|commit| Ok(id(commit?))).collect()
}

/// Whether `commit` has parents that a shallow clone hides.
pub fn is_cut(repo: &Repo, commit: ObjectId) -> Result<bool> {
    let visible = repo.raw().find_commit(oid(commit)?)?.parent_count();
    Ok(visible < repo.commit(commit)?.parents.len())
}
