//! Turning an approval on the forge into a signed one, by a key that the policy trusts to do so.

use std::collections::BTreeMap;

use serde::Serialize;

use super::error::PullRequestError;
use crate::base::error::Result;
use crate::base::text;
use crate::forge::{ForgeReview, PullRequest, RequestState, ReviewVerdict};
use crate::git;
use crate::model::policy::Policy;
use crate::model::session::{Event, Revision, State};
use crate::ops::{Workspace, review};
use crate::system::signing::ApproverKey;

/// What became of one reviewer's approval on the forge.
#[derive(Serialize)]
pub struct Delegated {
    pub login: String,
    pub signed: bool,
    /// Why not.
    pub reason: Option<String>,
}

pub(super) struct Delegate<'a> {
    workspace: &'a Workspace,
    policy: &'a Policy,
    key: &'a ApproverKey,
}

impl<'a> Delegate<'a> {
    /// Refuses an agent, and a key that the policy does not list as a delegate.
    pub fn new(workspace: &'a Workspace, key: &'a ApproverKey) -> Result<Self> {
        workspace.caller.person("sign as a delegate")?;
        let public = key.for_policy()?;

        match git::trusted(&workspace.repo)?.trust().policy() {
            Some(policy) if policy.delegates.contains(&public) => Ok(Self {
                workspace,
                policy,
                key,
            }),
            _ => Err(PullRequestError::NotADelegate.into()),
        }
    }

    /// Signs for each reviewer whose approval stands, until the plan needs no more.
    pub fn sign(&self, request: &PullRequest, reviews: &[ForgeReview]) -> Result<Vec<Delegated>> {
        let mut all = Vec::new();

        for approval in standing_approvals(reviews) {
            let state = self.workspace.state()?;
            let Ok(revision) = state.undecided("approve", None) else {
                break;
            };

            let reason = self.reason_not_to_sign(request, approval, &state, revision)?;
            if reason.is_none() {
                self.sign_for(approval, revision)?;
            }

            all.push(Delegated {
                login: text::printable(&approval.login).into_owned(),
                signed: reason.is_none(),
                reason: reason.map(str::to_owned),
            });
        }
        Ok(all)
    }

    fn sign_for(&self, approval: &ForgeReview, revision: &Revision) -> Result<()> {
        let login = &approval.login;
        let message = format!("Approved by {login} in {}", text::printable(&approval.url));
        let given = review::ForgeApproval {
            login,
            seen: revision.target.digest,
            message: &message,
            saw_own_commands: false,
        };

        review::approve_for(self.workspace, &given, self.key)?;
        Ok(())
    }

    fn reason_not_to_sign(
        &self,
        request: &PullRequest,
        approval: &ForgeReview,
        state: &State,
        revision: &Revision,
    ) -> Result<Option<&'static str>> {
        let Some(reviewer) = self.policy.approver_with_login(&approval.login) else {
            return Ok(Some("the policy lists no approver with this login"));
        };
        let Some(author) = &request.author else {
            return Ok(Some("the pull request's author is not known"));
        };

        let author = self.policy.approver_with_login(author);
        if author.is_some_and(|author| author.name == reviewer.name) {
            return Ok(Some("they opened the pull request"));
        }
        if request.state == RequestState::Abandoned {
            return Ok(Some("the pull request was closed"));
        }

        let mut signed = state.head_approvals().iter();
        if signed.any(|one| one.counted && one.by == reviewer.name) {
            return Ok(Some("their approval is already counted"));
        }
        if !self.is_current(approval, state, revision)? {
            return Ok(Some("they did not review this revision"));
        }
        Ok(None)
    }

    /// Whether `review` is of a commit that has this very revision, with nothing since that would have
    /// voided a signed approval. The same bytes, sent back and submitted again, need a new review.
    fn is_current(&self, review: &ForgeReview, state: &State, revision: &Revision) -> Result<bool> {
        let repo = &self.workspace.repo;
        let trusted = git::trusted(repo)?;
        let tip = state.history.tip;

        let mut stands = false;
        git::replay(repo, tip, trusted, &mut |commit, event, then| {
            let has_revision = then.head().map(|head| head.commit) == Some(revision.commit);
            let is_sent_back = matches!(event, Some(Event::RequestChanges { .. }));

            if !has_revision || is_sent_back {
                stands = false;
            } else if review.commit == Some(commit.id) {
                stands = true;
            }
        })?;
        Ok(stands)
    }
}

/// Each reviewer's last review, where that is an approval.
fn standing_approvals(reviews: &[ForgeReview]) -> impl Iterator<Item = &ForgeReview> {
    let mut last = BTreeMap::new();
    for review in reviews {
        last.insert(&review.login, review);
    }

    last.into_values()
        .filter(|review| review.verdict == ReviewVerdict::Approved)
}
