//! The trusted branch, and who it says may approve.

use std::cell::OnceCell;

use super::repo::once;
use super::{Repo, StoreError, id, oid};
use crate::error::Result;
use crate::policy::{Policy, Trust};
use crate::process::git::Signing;
use crate::session::ObjectId;
use crate::signing::{ApproverKey, KeyError};
use crate::text::{Digest, Problem, yaml};

const TRUSTED_REF: &str = "plan.trustedRef";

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
        Self { branch, fingerprint, policy: Vec::new(), trust: trust.into() }
    }
}

impl Repo {
    /// Who may approve, by the tip of the trusted branch.
    pub fn trusted(&self) -> Result<&Trusted> {
        once(&self.trusted, || match (self.trusted_branch()?, self.config()?.get(TRUSTED_REF)) {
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
        })
    }

    /// Who may approve, by the policy in the given commit, or without one by the user's approver key.
    /// No cache has a part in it.
    pub fn trusted_at(&self, branch: Option<(String, ObjectId)>) -> Result<Trusted> {
        let policy = branch.as_ref().map_or(Ok(None), |(_, tip)| self.policy_in(*tip))?;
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
            Some(Err(problem)) => Trusted::without_policy(branch, Trust::Broken(problem.to_string())),
            None => {
                let trust = self
                    .approver_key()
                    .map_or_else(|error| Trust::NoKey(error.to_string()), |key| Trust::Solo(key.public));
                Trusted::without_policy(branch, trust)
            }
        }
    }

    /// The user's approver key. A repository's own settings cannot name one.
    pub fn approver_key(&self) -> Result<ApproverKey> {
        Ok(ApproverKey::load(self.config()?.personal(ApproverKey::SETTING).ok_or(KeyError::NotSet)?)?)
    }

    /// How git signs the user's own commits.
    pub(super) fn everyday_signing(&self) -> Result<Signing> {
        Ok(Signing { limit: self.config()?.seconds("plan.signTimeout")?, ..Signing::default() })
    }

    /// How git signs with `key`: by the user's own signing program, never one that the repository names.
    pub fn signing_with(&self, key: &ApproverKey) -> Result<Signing> {
        let config = self.config()?;
        let config = if key.is_ssh() {
            let program = config.personal("gpg.ssh.program").unwrap_or("ssh-keygen");
            vec![("gpg.format", "ssh".to_owned()), ("gpg.ssh.program", program.to_owned())]
        } else {
            let program =
                config.personal("gpg.openpgp.program").or(config.personal("gpg.program")).unwrap_or("gpg");
            vec![("gpg.format", "openpgp".to_owned()), ("gpg.openpgp.program", program.to_owned())]
        };
        Ok(Signing { key: key.handle.clone(), config, ..self.everyday_signing()? })
    }

    /// `origin`, or else the first remote.
    pub fn default_remote(&self) -> Result<Option<&str>> {
        let config = self.config()?;
        Ok(config.remotes().find(|&remote| remote == "origin").or_else(|| config.remotes().next()))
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
                remote.chain(usual.map(|name| format!("refs/heads/{name}"))).collect()
            }
        };
        for name in candidates {
            if let Some(tip) = self.tip(&name)? {
                return Ok(Some((name, tip)));
            }
        }
        Ok(None)
    }

    /// Where a new session starts: on nothing that the trusted branch does not already have.
    pub fn session_base(&self) -> Result<Option<ObjectId>> {
        let Some((_, trusted)) = self.trusted()?.branch else {
            return match self.config()?.get(TRUSTED_REF) {
                Some(name) => Err(StoreError::BadSetting {
                    key: TRUSTED_REF.into(),
                    value: name.into(),
                    expected: "a branch",
                }
                .into()),
                None => Ok(None),
            };
        };
        Ok(Some(match self.tip("HEAD")? {
            Some(head) if head != trusted => {
                self.raw().merge_base(oid(head)?, oid(trusted)?).map_or(trusted, id)
            }
            _ => trusted,
        }))
    }
}
