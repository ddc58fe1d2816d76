//! The trusted branch, and who it says may approve.

mod branch;
mod former_keys;
mod past;

use std::cell::OnceCell;

use branch::TrustedBranch;
use past::Past;
pub(super) use past::judge_approval;

use super::repo::once;
use super::{Repo, cache, signing};
use crate::base::error::Result;
use crate::base::text::{Digest, Digester, Problem, yaml};
use crate::model::policy::{Policy, Trust};
use crate::model::session::ObjectId;

pub(super) const TRUSTED_REF: &str = "plan.trustedRef";
const PLANS_FOLDER: &str = ".plans";

type PolicyFile = Option<Result<Vec<u8>, Problem>>;

pub struct Trusted {
    /// The trusted branch's ref and its tip, if there is one.
    pub branch: Option<(String, ObjectId)>,
    /// Changes whenever the outcome of checking a signature could.
    pub(super) fingerprint: Digest,
    /// The policy's bytes, which most reads never need to parse.
    policy: Vec<u8>,
    trust: OnceCell<Trust>,
    /// `None` where only today's policy may count, as in `verify`.
    past: Option<Past>,
}

impl Trusted {
    pub fn trust(&self) -> &Trust {
        self.trust.get_or_init(|| {
            Policy::parse(&self.policy).map_or_else(
                |problem| Trust::Broken(format!("the policy does not parse: {problem}")),
                Trust::Team,
            )
        })
    }

    fn without_policy(branch: Option<(String, ObjectId)>, trust: Trust) -> Self {
        let fingerprint = match &trust {
            Trust::Solo(key) => Digest::of(format!("key {key}")),
            other => Digest::of(format!("{other:?}")),
        };
        Self {
            branch,
            fingerprint,
            policy: Vec::new(),
            trust: trust.into(),
            past: None,
        }
    }

    /// Lets finished work be judged by earlier approvers. `plans` is the trusted branch's `.plans`
    /// folder, whose receipts say what is finished.
    fn with_past(mut self, plans: Option<ObjectId>, former_keys: &str) -> Self {
        let mut inputs = Digester::default();
        inputs.update(self.fingerprint.as_bytes());
        if let Some(plans) = plans {
            inputs.update(plans.as_bytes());
        }
        inputs.update(former_keys.as_bytes());

        self.fingerprint = inputs.finish();
        self.past = Some(Past::new(former_keys));
        self
    }
}

/// Who may approve, by the tip of the trusted branch.
pub fn trusted(repo: &Repo) -> Result<&Trusted> {
    once(&repo.trusted, || {
        let former_keys = repo
            .config()?
            .personal(former_keys::SETTING)
            .unwrap_or_default();
        match branch::find(repo)? {
            TrustedBranch::Lost(cause) => Ok(Trusted::without_policy(None, Trust::Broken(cause))),
            TrustedBranch::Absent => Ok(trusting(repo, None, None).with_past(None, former_keys)),
            TrustedBranch::Found(name, tip) => {
                let (policy, plans) = policy_and_plans(repo, tip)?;
                Ok(trusting(repo, policy, Some((name, tip))).with_past(plans, former_keys))
            }
        }
    })
}

/// The policy in `tip` and the id of its `.plans` folder. They are cached, so most reads open no object.
fn policy_and_plans(repo: &Repo, tip: ObjectId) -> Result<(PolicyFile, Option<ObjectId>)> {
    let cache = cache::open_cache(repo, Policy::PATH, Digest::of(tip.as_bytes()));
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
    let policy = branch
        .as_ref()
        .map_or(Ok(None), |(_, tip)| policy_in(repo, *tip))?;
    Ok(trusting(repo, policy, branch))
}

fn policy_in(repo: &Repo, commit: ObjectId) -> Result<PolicyFile> {
    repo.file(repo.commit(commit)?.tree, Policy::PATH, yaml::MAX_BYTES)
}

fn trusting(repo: &Repo, policy: PolicyFile, branch: Option<(String, ObjectId)>) -> Trusted {
    match policy {
        Some(Ok(policy)) => Trusted {
            branch,
            fingerprint: Digest::of([b"policy ", &policy[..]].concat()),
            policy,
            trust: OnceCell::new(),
            past: None,
        },
        Some(Err(problem)) => Trusted::without_policy(branch, Trust::Broken(problem.to_string())),
        None => {
            let trust = signing::approver_key(repo).map_or_else(
                |error| Trust::NoKey(error.to_string()),
                |key| Trust::Solo(key.public),
            );
            Trusted::without_policy(branch, trust)
        }
    }
}

/// Every policy that the trusted branch has had, newest first.
pub fn past_policies(repo: &Repo) -> Result<Vec<Trust>> {
    let tip = trusted(repo)?.branch.as_ref().map(|(_, tip)| *tip);
    past::policies(repo, &past::versions(repo, tip)?)
}
