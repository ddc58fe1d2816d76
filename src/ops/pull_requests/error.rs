//! What can keep a plan from being reviewed in a pull request.

use crate::base::error::{Advice, Class, Explain};
use crate::model::session::SessionName;

#[derive(Debug, thiserror::Error)]
pub(super) enum PullRequestError {
    #[error("the session {0} has no pull request")]
    NoPullRequest(SessionName),
    #[error("there is no trusted branch to open a pull request against")]
    NoBase,
    #[error("the policy on the trusted branch does not list that key under `delegates`")]
    NotADelegate,
}

impl Explain for PullRequestError {
    fn advice(&self) -> Advice {
        match self {
            Self::NoPullRequest(_) => {
                Class::Refused.advise("no_pull_request", "`git plan pr` opens one")
            }
            Self::NoBase => Class::Refused.advise(
                "no_trusted_branch",
                "name it with `git config plan.trustedRef BRANCH`",
            ),
            Self::NotADelegate => Class::Refused.advise(
                "not_a_delegate",
                "add its public half there, or leave out `--delegate`",
            ),
        }
    }
}
