//! The forge that a remote is on, and the names that it has for our branches.

use super::error::PullRequestError;
use crate::base::error::Result;
use crate::forge::{self, Address, Forge, ForgeClient, NoClient};
use crate::git::{self, Repo};
use crate::model::session::SessionName;
use crate::ops::sync;

/// A remote's forge and its address there. Empty for one that is on none, such as a folder.
pub(super) struct RemoteForge(Option<(&'static dyn Forge, Address)>);

impl RemoteForge {
    pub fn of(repo: &Repo, remote: &str) -> Result<Self> {
        let Some(address) = Address::of(repo, remote)? else {
            return Ok(Self(None));
        };

        Ok(Self(forge::serving(&address).map(|forge| (forge, address))))
    }

    pub fn connect(&self) -> Result<Box<dyn ForgeClient>, NoClient> {
        match &self.0 {
            Some((forge, address)) => forge.connect(address),
            None => Err(NoClient::unsupported("the remote is not on a forge")),
        }
    }

    pub fn new_request_url(&self, branch: &str, base: &str) -> Option<String> {
        let (forge, address) = self.0.as_ref()?;
        Some(forge.new_request_url(address, branch, base))
    }
}

pub(super) fn session_branch(session: &SessionName) -> String {
    format!("plan/{session}")
}

/// The trusted branch, which a plan's pull request is opened against.
pub(super) fn base_branch(repo: &Repo) -> Result<String> {
    for remote in repo.config()?.remotes() {
        if let Some(branch) = sync::trusted_branch_on(repo, remote)? {
            return Ok(branch);
        }
    }

    if let Some((name, _)) = &git::trusted(repo)?.branch
        && let Some(local) = name.strip_prefix("refs/heads/")
    {
        return Ok(local.to_owned());
    }
    Err(PullRequestError::NoBase.into())
}
