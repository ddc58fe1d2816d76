//! The base, and the files that merging a change into it would touch.

use std::collections::BTreeSet;

use git2::ErrorCode;

use super::VerifyError;
use super::receipt::Receipt;
use crate::error::Result;
use crate::plan::PlanId;
use crate::policy::Trust;
use crate::session::ObjectId;
use crate::store::{Repo, Trusted, id, oid};

/// The one thing that is believed.
pub struct Base {
    pub name: String,
    pub commit: ObjectId,
    pub tree: ObjectId,
    pub trusted: Trusted,
}

impl Base {
    /// `given`, or else the trusted branch.
    pub fn find(repo: &Repo, given: Option<&str>) -> Result<Self> {
        let (name, commit) = match given {
            Some(name) => (name.to_owned(), resolve(repo, name)?),
            None => repo.trusted()?.branch.clone().ok_or(VerifyError::NoBase)?,
        };
        let trusted = repo.trusted_at(Some((name.clone(), commit)))?;
        if let Trust::Broken(reason) = trusted.trust() {
            return Err(VerifyError::BrokenPolicy(reason.clone()).into());
        }
        let short = ["refs/remotes/", "refs/heads/"].iter().find_map(|prefix| name.strip_prefix(prefix));
        Ok(Self { name: short.unwrap_or(&name).to_owned(), commit, tree: repo.commit(commit)?.tree, trusted })
    }

    /// What the base has of `plan`.
    pub fn receipt(&self, repo: &Repo, plan: &PlanId) -> Result<Option<Receipt>> {
        let within = |problem: crate::text::Problem| Box::new(problem.within(Receipt::path(plan)));
        Ok(repo.receipt(self.tree, plan)?.transpose().map_err(within).map_err(VerifyError::BrokenReceipt)?)
    }
}

/// Branches come first: in git's own order a tag, which anyone may be able to push, would shadow one.
pub fn resolve(repo: &Repo, name: &str) -> Result<ObjectId> {
    if name.parse::<ObjectId>().is_err() && name != "HEAD" && !name.starts_with("refs/") {
        for prefix in ["refs/remotes/", "refs/heads/"] {
            if let Some(tip) = repo.tip(&format!("{prefix}{name}"))? {
                return Ok(tip);
            }
        }
    }
    Ok(repo.resolve(name).map_err(|_| VerifyError::NoCommit(name.to_owned()))?)
}

pub struct Change {
    pub head: ObjectId,
    /// The files under test: those of `head`, or the working files.
    pub tree: ObjectId,
    /// A rename is both of its names.
    pub paths: BTreeSet<String>,
}

impl Change {
    /// A path counts if it differs from the base, and from any merge base: with several of those, a
    /// change could otherwise hide behind the one that git happens to pick.
    pub fn between(repo: &Repo, base: &Base, head: ObjectId, tree: ObjectId) -> Result<Self> {
        let since =
            |from| Ok::<_, crate::error::Error>(BTreeSet::from_iter(repo.git().changed_paths(from, tree)?));
        let (joints, mut paths) = (merge_bases(repo, base, head)?, since(base.tree)?);
        if joints != [base.commit] {
            let mut own = BTreeSet::new();
            for joint in joints {
                own.append(&mut since(repo.commit(joint)?.tree)?);
            }
            paths.retain(|path| own.contains(path));
        }
        Ok(Self { head, tree, paths })
    }

    /// The plans whose file or receipt it touches.
    pub fn plans(&self) -> BTreeSet<PlanId> {
        let of = |path: &String| plan_of(path, ".md").or_else(|| plan_of(path, ".receipt"));
        self.paths.iter().filter_map(of).collect()
    }
}

/// The plan that `path` belongs to, if it is `.plans/<id><extension>`.
pub fn plan_of(path: &str, extension: &str) -> Option<PlanId> {
    path.strip_prefix(".plans/")?.strip_suffix(extension)?.parse().ok()
}

fn merge_bases(repo: &Repo, base: &Base, head: ObjectId) -> Result<Vec<ObjectId>> {
    let missing = || VerifyError::MissingHistory(base.name.clone()).into();
    let ends = [oid(base.commit)?, oid(head)?];
    let joints = match repo.raw().merge_bases(ends[0], ends[1]) {
        Err(error) if error.code() == ErrorCode::NotFound => return Err(missing()),
        joints => joints?,
    };
    // Behind the edge of a shallow clone there may be a nearer merge base than the one that was found.
    if repo.raw().is_shallow() && !joints.iter().any(|joint| ends.contains(joint)) {
        let mut walk = repo.raw().revwalk()?;
        ends.iter().try_for_each(|&end| walk.push(end))?;
        joints.iter().try_for_each(|&joint| walk.hide(joint))?;
        for commit in walk {
            if repo.is_cut(id(commit?))? {
                return Err(missing());
            }
        }
    }
    Ok(joints.iter().copied().map(id).collect())
}

impl Repo {
    /// Whether `commit` has parents that a shallow clone hides.
    pub(super) fn is_cut(&self, commit: ObjectId) -> Result<bool> {
        Ok(self.raw().find_commit(oid(commit)?)?.parent_count() < self.commit(commit)?.parents.len())
    }
}
