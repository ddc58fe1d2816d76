//! The base, and the files that merging a change into it would touch.

use std::collections::BTreeSet;

use super::VerifyError;
use crate::base::error::Result;
use crate::git;
use crate::git::snapshot::{FOLDER, Snapshot};
use crate::git::{Repo, Trusted};
use crate::model::plan::PlanId;
use crate::model::policy::Trust;
use crate::model::receipt::Receipt;
use crate::model::session::ObjectId;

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
            None => {
                let trusted = git::trusted(repo)?;
                match (&trusted.branch, trusted.trust()) {
                    (Some(branch), _) => branch.clone(),
                    (None, Trust::Broken(cause)) => {
                        return Err(VerifyError::BrokenPolicy(cause.clone()).into());
                    }
                    (None, _) => return Err(VerifyError::NoBase.into()),
                }
            }
        };
        let trusted = git::trusted_at(repo, Some((name.clone(), commit)))?;
        if let Trust::Broken(reason) = trusted.trust() {
            return Err(VerifyError::BrokenPolicy(reason.clone()).into());
        }
        let short = ["refs/remotes/", "refs/heads/"]
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix));
        Ok(Self {
            name: short.unwrap_or(&name).to_owned(),
            commit,
            tree: repo.commit(commit)?.tree,
            trusted,
        })
    }

    /// What the base has of `plan`.
    pub fn receipt(&self, repo: &Repo, plan: &PlanId) -> Result<Option<Receipt>> {
        let within =
            |problem: crate::base::text::Problem| Box::new(problem.within(Receipt::path(plan)));
        Ok(read_receipt(repo, &Snapshot::of_tree(self.tree), plan)?
            .transpose()
            .map_err(within)
            .map_err(VerifyError::BrokenReceipt)?)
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
    Ok(repo
        .resolve(name)
        .map_err(|_| VerifyError::NoCommit(name.to_owned()))?)
}

pub struct CodeChange {
    pub head: ObjectId,
    /// The files under test: those of `head`, or the working files.
    pub files: Snapshot,
    /// A rename is both of its names.
    pub paths: BTreeSet<String>,
}

impl CodeChange {
    /// A path counts if it differs from the base, and from any merge base: with several of those, a
    /// change could otherwise hide behind the one that git happens to pick.
    pub fn between(repo: &Repo, base: &Base, head: ObjectId, files: Snapshot) -> Result<Self> {
        let joints = merge_bases(repo, base, head)?;
        let base_files = Snapshot::of_tree(base.tree);
        let mut paths = BTreeSet::from_iter(base_files.changed_paths(repo, &files)?);
        if joints == [base.commit] {
            return Ok(Self { head, files, paths });
        }
        let (mut own, mut may_move) = (BTreeSet::new(), false);
        for joint in joints {
            let joint = repo.commit(joint)?.tree;
            own.extend(Snapshot::of_tree(joint).changed_paths(repo, &files)?);
            may_move |= any_is_gone(repo, &own, joint, base.tree)?;
        }
        paths.retain(|path| own.contains(path));
        // A merge follows the base's renames, so an edit can land on a path that the change never names.
        if may_move {
            let merged = Snapshot::of_tree(repo.git().merged_tree(base.commit, head)?);
            paths.extend(base_files.changed_paths(repo, &merged)?);
        }
        Ok(Self { head, files, paths })
    }

    /// The plans whose file or receipt it touches.
    pub fn plans(&self) -> BTreeSet<PlanId> {
        let of = |path: &String| plan_of(path, ".md").or_else(|| plan_of(path, ".receipt"));
        self.paths.iter().filter_map(of).collect()
    }
}

/// The plan that `path` belongs to, if it is `.plans/<id><extension>`.
pub fn plan_of(path: &str, extension: &str) -> Option<PlanId> {
    path.strip_prefix(".plans/")?
        .strip_suffix(extension)?
        .parse()
        .ok()
}

/// Whether any of `paths`, or a folder that holds one, was in the tree `then` and is not in `now`.
fn any_is_gone(
    repo: &Repo,
    paths: &BTreeSet<String>,
    then: ObjectId,
    now: ObjectId,
) -> Result<bool> {
    let folders = paths
        .iter()
        .flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..at]));
    let differing = Snapshot::of_tree(then).changed_paths(repo, &Snapshot::of_tree(now))?;
    let files = differing
        .iter()
        .filter(|path| paths.contains(*path))
        .map(String::as_str);
    let is_folder = |entry: Option<(ObjectId, i32)>| entry.map(|(_, mode)| mode == FOLDER);
    for path in folders.chain(files).collect::<BTreeSet<_>>() {
        let was = is_folder(repo.entry(then, path)?);
        if was.is_some() && was != is_folder(repo.entry(now, path)?) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn merge_bases(repo: &Repo, base: &Base, head: ObjectId) -> Result<Vec<ObjectId>> {
    let missing = || VerifyError::MissingHistory(base.name.clone()).into();
    let bases = git::merge_bases(repo, base.commit, head)?;
    if bases.is_empty() {
        return Err(missing());
    }

    // Behind the edge of a shallow clone there may be a nearer merge base than the one that was found.
    let ends = [base.commit, head];
    if repo.is_shallow() && !bases.iter().any(|commit| ends.contains(commit)) {
        for commit in git::commits_between(repo, &bases, &ends)? {
            if git::is_cut(repo, commit)? {
                return Err(missing());
            }
        }
    }
    Ok(bases)
}

/// The receipt of `plan` among `files`, or why it cannot be read.
pub fn read_receipt(
    repo: &Repo,
    files: &Snapshot,
    plan: &PlanId,
) -> Result<Option<Result<Receipt, crate::base::text::Problem>>> {
    let file = files.file(
        repo,
        &Receipt::path(plan),
        crate::base::text::yaml::MAX_BYTES,
    )?;
    Ok(file.map(|bytes| Receipt::parse(&bytes?)))
}
