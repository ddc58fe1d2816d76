//! The trusted branch, and who it says may approve.

use std::cell::OnceCell;

use super::Repo;
use super::repo::once;
use crate::base::error::Result;
use crate::base::text::{Digest, Problem, yaml};
use crate::model::policy::{Policy, Trust};
use crate::model::session::ObjectId;

pub(super) const TRUSTED_REF: &str = "plan.trustedRef";

type PolicyFile = Option<Result<Vec<u8>, Problem>>;

pub struct Trusted {
    /// The trusted branch's ref and its tip, if there is one.
    pub branch: Option<(String, ObjectId)>,
    /// Changes whenever the outcome of checking a signature could.
    pub(super) fingerprint: Digest,
    /// The policy's bytes, which most reads never need to parse.
    policy: Vec<u8>,
    trust: OnceCell<Trust>,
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
        }
    }
}

impl Repo {
    /// Who may approve, by the tip of the trusted branch.
    pub fn trusted(&self) -> Result<&Trusted> {
        once(&self.trusted, || {
            match (self.trusted_branch()?, self.config()?.get(TRUSTED_REF)) {
                (None, Some(name)) => {
                    let cause = format!("{TRUSTED_REF} is {name:?}, which does not exist");
                    Ok(Trusted::without_policy(None, Trust::Broken(cause)))
                }
                (None, None) => self.trusted_at(None),
                (Some((name, tip)), _) => {
                    // With this, most reads open no object at all.
                    let cache = self.cache(Policy::PATH, Digest::of(tip.as_bytes()));
                    // The guard leaves nothing behind in a repository that has never planned.
                    let keep = |policy: &PolicyFile| {
                        if self.shared_dir().exists() {
                            cache.write(&[cache.section(policy)])
                        }
                    };
                    let read = || self.policy_in(tip).inspect(keep);
                    Ok(self.trusting(cache.read(0).map_or_else(read, Ok)?, Some((name, tip))))
                }
            }
        })
    }

    /// Who may approve, by the policy in the given commit, or without one by the user's approver key.
    /// No cache has a part in it.
    pub fn trusted_at(&self, branch: Option<(String, ObjectId)>) -> Result<Trusted> {
        let policy = branch
            .as_ref()
            .map_or(Ok(None), |(_, tip)| self.policy_in(*tip))?;
        Ok(self.trusting(policy, branch))
    }

    fn policy_in(&self, commit: ObjectId) -> Result<PolicyFile> {
        self.file(self.commit(commit)?.tree, Policy::PATH, yaml::MAX_BYTES)
    }

    fn trusting(&self, policy: PolicyFile, branch: Option<(String, ObjectId)>) -> Trusted {
        match policy {
            Some(Ok(policy)) => Trusted {
                branch,
                fingerprint: Digest::of([b"policy ", &policy[..]].concat()),
                policy,
                trust: OnceCell::new(),
            },
            Some(Err(problem)) => {
                Trusted::without_policy(branch, Trust::Broken(problem.to_string()))
            }
            None => {
                let trust = self.approver_key().map_or_else(
                    |error| Trust::NoKey(error.to_string()),
                    |key| Trust::Solo(key.public),
                );
                Trusted::without_policy(branch, trust)
            }
        }
    }

    /// `origin`, or else the first remote.
    pub fn default_remote(&self) -> Result<Option<&str>> {
        let config = self.config()?;
        Ok(config
            .remotes()
            .find(|&remote| remote == "origin")
            .or_else(|| config.remotes().next()))
    }

    fn trusted_branch(&self) -> Result<Option<(String, ObjectId)>> {
        let config = self.config()?;
        let usual = ["main", "master"]
            .into_iter()
            .chain(config.get("init.defaultBranch"))
            .chain(["trunk", "develop"]);
        let candidates: Vec<_> = match config.get(TRUSTED_REF) {
            Some(name) if name.starts_with("refs/") => vec![name.to_owned()],
            // Not git's own order, in which a tag that anyone can push would shadow the branch.
            Some(name) => vec![format!("refs/remotes/{name}"), format!("refs/heads/{name}")],
            None => {
                let remote = self.default_remote()?.unwrap_or("origin");
                let remote = ["HEAD"]
                    .into_iter()
                    .chain(usual.clone())
                    .map(|name| format!("refs/remotes/{remote}/{name}"));
                remote
                    .chain(usual.map(|name| format!("refs/heads/{name}")))
                    .collect()
            }
        };
        for name in candidates {
            if let Some(tip) = self.tip(&name)? {
                return Ok(Some((name, tip)));
            }
        }
        Ok(None)
    }
}
