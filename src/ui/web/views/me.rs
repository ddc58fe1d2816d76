//! The person at the page, as far as their settings and the policy tell.

use serde::Serialize;

use crate::git::Repo;
use crate::model::policy::{Key, Trust};
use crate::model::session::Status;

#[derive(Serialize)]
pub struct Me {
    /// The name on their commits.
    pub author: String,
    /// Their name in the team's policy.
    approver: Option<String>,
    key: Option<String>,
    needs_passphrase: bool,
    /// Why their signature would not count.
    obstacle: Option<String>,
    /// Whether the policy is known to leave them out.
    #[serde(skip)]
    unlisted: bool,
}

impl Me {
    pub fn of(repo: &Repo) -> Self {
        let (key, trust) = (
            repo.approver_key(),
            repo.trusted().map(|trusted| trusted.trust()).ok(),
        );
        let policy = trust.and_then(Trust::policy);
        // Two exports of one OpenPGP key can differ, so only signing tells whose it is.
        let ssh = match key.as_ref().map(|key| &key.public) {
            Ok(Key::Ssh(key)) => Some(key.key_data()),
            _ => None,
        };
        let is_mine =
            |listed: &Key| matches!(listed, Key::Ssh(listed) if Some(listed.key_data()) == ssh);
        let approver = policy.and_then(|policy| {
            policy
                .approvers
                .iter()
                .find(|one| one.keys.iter().any(is_mine))
        });
        let unlisted = policy.is_some() && ssh.is_some() && approver.is_none();
        let obstacle = match (&key, trust) {
            (Err(error), _) => Some(format!("{error}; {}", error.advice().hint)),
            (_, Some(Trust::Broken(reason))) => Some(reason.clone()),
            _ => unlisted.then(|| "the team's policy does not list your approver key".to_owned()),
        };
        Self {
            author: repo
                .raw()
                .author_from_env()
                .map(|author| String::from_utf8_lossy(author.name_bytes()).into_owned())
                .unwrap_or_default(),
            approver: approver.map(|approver| approver.name.clone()),
            key: key.as_ref().ok().map(|key| key.public.label()),
            needs_passphrase: key.is_ok_and(|key| key.has_passphrase()),
            obstacle,
            unlisted,
        }
    }

    /// Whether they have signed the revision that awaits a decision.
    pub fn has_signed(&self, status: &Status) -> bool {
        let approvals = if status.amendment.is_some() {
            &status.amendment_approvals
        } else {
            &status.approvals
        };
        let name = self.approver.as_ref().unwrap_or(&self.author);
        approvals
            .iter()
            .any(|approval| approval.counted && approval.by == *name)
    }

    pub fn is_unlisted(&self) -> bool {
        self.unlisted
    }
}
