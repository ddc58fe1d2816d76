//! What a forge has to provide.

use jiff::Timestamp;

use super::address::Address;
use super::pull_request::{Description, Discussion, PullRequest};
use crate::base::error::{Advice, Class, Explain, Result};

/// What is known of a forge without talking to it.
pub trait Forge {
    /// Whether the repository at `address` is on this forge.
    fn serves(&self, address: &Address) -> bool;

    /// The pattern of the refs that keep each request's last commit, as in `refs/pull/*/head`.
    fn request_refs(&self) -> &'static str;

    /// The page where a person opens a pull request of `branch` into `base`.
    fn new_request_url(&self, address: &Address, branch: &str, base: &str) -> String;

    /// A client for the repository at `address`. Without one, a person opens the request by hand.
    fn connect(&self, address: &Address) -> Result<Box<dyn ForgeClient>, NoClient>;
}

/// The pull requests of one repository, through its forge's API.
pub trait ForgeClient {
    /// The open pull request of `branch`, or else its newest.
    fn pull_request(&self, branch: &str) -> Result<Option<PullRequest>>;

    fn open(&self, branch: &str, base: &str, description: &Description) -> Result<PullRequest>;

    fn update(&self, request: &PullRequest, description: &Description) -> Result<PullRequest>;

    /// When the description was last changed. `None` if it is as it was when `request` was opened.
    fn description_edited_at(&self, request: &PullRequest) -> Result<Option<Timestamp>>;

    /// All that has been said on `request`, without drafts that only their writer can see.
    fn discussion(&self, request: &PullRequest) -> Result<Discussion>;
}

/// Why a forge cannot be talked to.
#[derive(Debug, thiserror::Error)]
#[error("cannot reach the pull request: {reason}")]
pub struct NoClient {
    pub reason: String,
    pub hint: &'static str,
}

impl NoClient {
    /// For a remote that no client can reach. The hint says which ones can be reached.
    pub fn unsupported(reason: &str) -> Self {
        Self {
            reason: reason.to_owned(),
            hint: "this needs a GitHub remote (or GH_REPO) and `gh`, after `gh auth login`",
        }
    }
}

impl Explain for NoClient {
    fn advice(&self) -> Advice {
        Class::Unknown.advise("no_forge", self.hint)
    }
}
