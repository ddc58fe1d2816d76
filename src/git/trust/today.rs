//! Reading who may approve from the trusted branch.

use super::branch::{self, TrustedBranch};
use super::past::{self, PLANS_FOLDER};
use super::{Trusted, former_keys};
use crate::base::error::Result;
use crate::base::text::{Digest, Problem, yaml};
use crate::git::cache::Cache;
use crate::git::repo::once;
use crate::git::{Repo, signing};
use crate::model::policy::{Policy, Trust};
use crate::model::session::ObjectId;

/// `None` if there is no such file.
type PolicyFile = Option<Result<Vec<u8>, Problem>>;

/// Who may approve, by the tip of the trusted branch.
pub fn trusted(repo: &Repo) -> Result<&Trusted> {
    once(&repo.trusted, || read_trusted(repo))
}

/// The same repository, only to be read and shown. Where there is neither a policy nor a key to check
/// signatures by, it takes each at its word, and whoever shows it must say so.
pub fn for_display(repo: &Repo) -> Result<Repo> {
    let reopened = repo.reopen()?;
    let today = trusted(repo)?;
    if let Trust::NoKey(_) = today.trust() {
        let unchecked = Trusted::unchecked(today.branch.clone(), today.trust().clone());
        once(&reopened.trusted, || Ok(unchecked))?;
    }
    Ok(reopened)
}

fn read_trusted(repo: &Repo) -> Result<Trusted> {
    let former_keys = repo.config()?.personal(former_keys::SETTING);
    let former_keys = former_keys.unwrap_or_default();

    match branch::find(repo)? {
        TrustedBranch::Lost(cause) => Ok(Trusted::without_policy(None, Trust::Broken(cause))),
        TrustedBranch::Absent => Ok(trusting(repo, None, None).with_past(None, former_keys)),
        TrustedBranch::Found(name, tip) => {
            let (policy, plans) = policy_and_plans(repo, tip)?;
            Ok(trusting(repo, policy, Some((name, tip))).with_past(plans, former_keys))
        }
    }
}

/// The policy in `tip` and the id of its `.plans` folder. They are cached, so most reads open no object.
fn policy_and_plans(repo: &Repo, tip: ObjectId) -> Result<(PolicyFile, Option<ObjectId>)> {
    let cache = Cache::new(repo, Policy::PATH, Digest::of(tip.as_bytes()));
    if let Some(known) = cache.read(0) {
        return Ok(known);
    }

    let plans = repo.entry(repo.commit(tip)?.tree, PLANS_FOLDER)?;
    let found = (policy_in(repo, tip)?, plans.map(|(folder, _)| folder));
    // The guard leaves nothing behind in a repository that has never planned.
    if repo.shared_dir().exists() {
        cache.write(&[cache.section(&found)]);
    }
    Ok(found)
}

/// Who may approve, by the policy in the given commit, or without one by the user's approver key.
/// No cache and no earlier policy has a part in it.
pub fn trusted_at(repo: &Repo, branch: Option<(String, ObjectId)>) -> Result<Trusted> {
    let policy = match &branch {
        Some((_, tip)) => policy_in(repo, *tip)?,
        None => None,
    };
    Ok(trusting(repo, policy, branch))
}

fn policy_in(repo: &Repo, commit: ObjectId) -> Result<PolicyFile> {
    repo.file(repo.commit(commit)?.tree, Policy::PATH, yaml::MAX_BYTES)
}

fn trusting(repo: &Repo, policy: PolicyFile, branch: Option<(String, ObjectId)>) -> Trusted {
    let trust = match policy {
        Some(Ok(bytes)) => {
            let mut policy = repo.last_policy.borrow_mut();
            policy.change_to(&bytes);
            return Trusted::with_policy(branch, policy.clone());
        }
        Some(Err(problem)) => Trust::Broken(problem.to_string()),
        None => match signing::approver_key(repo) {
            Ok(key) => Trust::Solo(key.public),
            Err(error) => Trust::NoKey(error.to_string()),
        },
    };
    Trusted::without_policy(branch, trust)
}

/// Every policy that the trusted branch has had, newest first.
pub fn past_policies(repo: &Repo) -> Result<Vec<Trust>> {
    let tip = trusted(repo)?.tip();
    past::policies(repo, &past::versions(repo, tip)?)
}
