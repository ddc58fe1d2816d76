//! Questions about the commit graph.

use super::Repo;
use super::objects::{id, oid, unless_absent};
use crate::base::error::Result;
use crate::model::session::ObjectId;

pub fn has_commit(repo: &Repo, commit: ObjectId) -> Result<bool> {
    repo.has_object(commit)
}

/// Whether `commit` is `tip` or comes before it.
pub fn reaches(repo: &Repo, tip: ObjectId, commit: ObjectId) -> Result<bool> {
    Ok(tip == commit || repo.raw().graph_descendant_of(oid(tip)?, oid(commit)?)?)
}

/// The newest commit that `commit` and any of `tips` have in common.
pub fn newest_shared(repo: &Repo, commit: ObjectId, tips: &[ObjectId]) -> Result<Option<ObjectId>> {
    if tips.is_empty() {
        return Ok(None);
    }

    let mut all = vec![oid(commit)?];
    for &tip in tips {
        all.push(oid(tip)?);
    }

    let shared = unless_absent(repo.raw().merge_base_many(&all))?;
    Ok(shared.map(id))
}

/// Every best common ancestor of two commits. Unrelated histories have none.
pub fn merge_bases(repo: &Repo, one: ObjectId, other: ObjectId) -> Result<Vec<ObjectId>> {
    match unless_absent(repo.raw().merge_bases(oid(one)?, oid(other)?))? {
        Some(bases) => Ok(bases.iter().copied().map(id).collect()),
        None => Ok(Vec::new()),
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
