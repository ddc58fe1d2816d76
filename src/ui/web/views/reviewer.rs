//! The person at the page, as far as their settings and the policy tell.

use serde::Serialize;

use crate::git;
use crate::git::Repo;
use crate::model::policy::{Key, Trust};
use crate::model::session::Status;

#[derive(Serialize)]
pub(super) struct Reviewer {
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
    pub is_unlisted: bool,
}

impl Reviewer {
    pub fn of(repo: &Repo) -> Self {
        let key = git::approver_key(repo);
        let trust = git::trusted(repo).map(|trusted| trusted.trust()).ok();
        let policy = trust.and_then(Trust::policy);

        let public = key.as_ref().ok().map(|key| &key.public);
        let mut approver = None;
        let mut is_unlisted = false;
        // Two exports of one OpenPGP key can differ, so only an SSH key is looked up.
        if let (Some(policy), Some(public @ Key::Ssh(_))) = (policy, public) {
            approver = policy
                .approvers
                .iter()
                .find(|listed| listed.keys.contains(public));
            is_unlisted = approver.is_none();
        }

        let obstacle = match (&key, trust) {
            (Err(error), _) => Some(format!("{error}; {}", error.advice().hint)),
            (_, Some(Trust::Broken(reason))) => Some(reason.clone()),
            _ if is_unlisted => {
                Some("the team's policy does not list your approver key".to_owned())
            }
            _ => None,
        };

        Self {
            author: git::author_name(repo).unwrap_or_default(),
            approver: approver.map(|approver| approver.name.clone()),
            key: public.map(Key::label),
            needs_passphrase: key.is_ok_and(|key| key.has_passphrase()),
            obstacle,
            is_unlisted,
        }
    }

    /// Whether they have signed the revision that awaits a decision.
    pub fn has_signed(&self, status: &Status) -> bool {
        let approvals = match status.amendment {
            Some(_) => &status.amendment_approvals,
            None => &status.approvals,
        };
        let name = self.approver.as_ref().unwrap_or(&self.author);

        approvals
            .iter()
            .any(|approval| approval.counted && approval.by == *name)
    }
}
