//! The history of `.plans` on the trusted branch: its earlier policies, and when a plan was merged.

use std::collections::HashSet;

use super::approvers::Version;
use crate::base::error::Result;
use crate::base::text::{Digest, yaml};
use crate::git::cache::Cache;
use crate::git::{Repo, StoreError};
use crate::model::policy::{Policy, Trust};
use crate::model::receipt::Receipt;
use crate::model::session::{ObjectId, State};

pub(super) const PLANS_FOLDER: &str = ".plans";

/// Every state of `.plans` up to `tip`, oldest first, as far back as this clone has them.
pub(super) fn versions(repo: &Repo, tip: Option<ObjectId>) -> Result<Vec<Version>> {
    let Some(tip) = tip else {
        return Ok(Vec::new());
    };
    let cache = Cache::new(repo, "versions of .plans", Digest::of(""));
    let mut known: Option<(ObjectId, Vec<Version>)> = cache.read(0);

    let mut versions: Vec<Version> = Vec::new();
    let mut is_whole = !repo.is_shallow();
    let mut next = Some(tip);
    while let Some(at) = next {
        if let Some((_, older)) = known.take_if(|(known_tip, _)| *known_tip == at) {
            versions.extend(older.into_iter().rev());
            break;
        }
        // A partial clone fetches nothing for this.
        let (version, parent) = match repo.without_fetching(|| version_at(repo, at)) {
            Err(error) if matches!(error.as_a(), Some(StoreError::Missing(_))) => {
                is_whole = false;
                break;
            }
            found => found?,
        };

        let newer_folder = versions.last().map(|newer| newer.folder);
        if newer_folder != Some(version.folder) {
            versions.push(version);
        }
        next = parent;
    }
    versions.dedup_by_key(|version| version.folder);
    versions.reverse();

    if is_whole {
        cache.write(&[cache.section(&(tip, &versions))]);
    }
    Ok(versions)
}

/// The version in `commit`, and its first parent.
fn version_at(repo: &Repo, commit: ObjectId) -> Result<(Version, Option<ObjectId>)> {
    let commit = repo.commit(commit)?;
    let folder = repo.entry(commit.tree, PLANS_FOLDER)?;
    let policy = repo.entry(commit.tree, Policy::PATH)?;

    let version = Version {
        tree: commit.tree,
        folder: folder.map(|(id, _)| id),
        policy: policy.map(|(id, _)| id),
    };
    Ok((version, commit.parent()))
}

/// Each policy in `versions` once, newest first.
pub(super) fn policies(repo: &Repo, versions: &[Version]) -> Result<Vec<Trust>> {
    let mut seen = HashSet::new();
    let mut policies = Vec::new();
    for version in versions.iter().rev() {
        if seen.insert(version.policy) {
            policies.extend(policy_of(repo, version)?);
        }
    }
    Ok(policies)
}

/// `None` if there was no policy, or one under which nobody counted.
pub(super) fn policy_of(repo: &Repo, version: &Version) -> Result<Option<Trust>> {
    let Some(Ok(bytes)) = repo.file(version.tree, Policy::PATH, yaml::MAX_BYTES)? else {
        return Ok(None);
    };
    Ok(Policy::parse(&bytes).ok().map(Trust::Team))
}

/// If the trusted branch has all of the latest revision: the version that the last of it was merged
/// into, whose policy `verify` held it to.
pub(super) fn base_of_delivery<'a>(
    repo: &Repo,
    versions: &'a [Version],
    state: &State,
) -> Result<Option<&'a Version>> {
    let Some(newest) = versions.last() else {
        return Ok(None);
    };
    if !is_delivered(repo, newest, state)? || is_delivered(repo, &versions[0], state)? {
        return Ok(None);
    }

    let mut before = 0;
    let mut after = versions.len() - 1;
    while after - before > 1 {
        let middle = before.midpoint(after);
        if is_delivered(repo, &versions[middle], state)? {
            after = middle;
        } else {
            before = middle;
        }
    }
    Ok(Some(&versions[before]))
}

/// Whether the receipt in `version` delivers the latest revision and leaves none of its steps open.
fn is_delivered(repo: &Repo, version: &Version, state: &State) -> Result<bool> {
    let Some(Ok(plan)) = state.head().map(|head| &head.plan) else {
        return Ok(false);
    };
    let path = Receipt::path(plan.id());
    let Some(Ok(bytes)) = repo.file(version.tree, &path, yaml::MAX_BYTES)? else {
        return Ok(false);
    };
    let Ok(receipt) = Receipt::parse(&bytes) else {
        return Ok(false);
    };

    let deliveries = &receipt.deliveries;
    let has_revision = deliveries.iter().any(|one| one.digest == plan.digest());
    let has_step = |step| deliveries.iter().any(|one| one.steps.contains(step));
    let has_steps = plan
        .steps()
        .iter()
        .all(|step| step.imported || has_step(&step.id));
    Ok(receipt.session_id == state.history.session && has_revision && has_steps)
}
