//! The forges that host pull requests. Each is one file that implements [`Forge`], and one entry of `ALL`.

mod address;
mod github;
mod gitlab;
mod interface;
mod pull_request;

pub use address::Address;
pub use interface::{Forge, ForgeClient, NoClient};
pub use pull_request::{
    Description, Discussion, ForgeComment, ForgeReview, PullRequest, RequestState, ReviewVerdict,
};

/// The first that serves an address is used, so GitHub, which serves any, comes last.
pub const ALL: &[&dyn Forge] = &[&gitlab::GitLab, &github::GitHub];

/// The forge that has the repository at `address`.
pub fn serving(address: &Address) -> Option<&'static dyn Forge> {
    ALL.iter().copied().find(|forge| forge.serves(address))
}
