//! Turning an approval on the forge into a signed one, by a key that the policy trusts to do so.

use std::collections::BTreeMap;

use serde::Serialize;

use super::ForgeError;
use super::github::{PullRequest, Remark};
use crate::base::error::Result;
use crate::base::text;
use crate::git;
use crate::model::policy::Policy;
use crate::model::session::{Event, Revision, State};
use crate::ops::{Workspace, review};
use crate::system::signing::ApproverKey;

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

pub(super) fn delegate_for<'a>(
    workspace: &'a Workspace,
    key: &'a ApproverKey,
) -> Result<Delegate<'a>> {
    workspace.caller.person("sign as a delegate")?;
    let listed = key.for_policy()?;
    let policy = git::trusted(&workspace.repo)?
        .trust()
        .policy()
        .filter(|policy| policy.delegates.contains(&listed));
    Ok(Delegate {
        workspace: workspace,
        policy: policy.ok_or(ForgeError::NotADelegate)?,
        key,
    })
}

impl Delegate<'_> {
    /// Signs for each reviewer whose approval stands, until the plan needs no more.
    pub fn sign(&self, request: &PullRequest, reviews: &[Remark]) -> Result<Vec<Delegated>> {
        let mut all = Vec::new();
        for (login, review) in standing_approvals(reviews) {
            let state = self.workspace.state()?;
            let Ok(revision) = state.undecided("approve", None) else {
                break;
            };
            let reason = self.objection(request, (login, review), &state, revision)?;
            if reason.is_none() {
                let message = format!(
                    "Approved by {login} in {}#pullrequestreview-{}",
                    request.url(),
                    review.id
                );
                review::approve_for(
                    self.workspace,
                    login,
                    revision.target.digest,
                    &message,
                    self.key,
                )?;
            }
            let login = text::printable(login).into_owned();
            all.push(Delegated {
                login,
                signed: reason.is_none(),
                reason: reason.map(str::to_owned),
            });
        }
        Ok(all)
    }

    fn objection(
        &self,
        request: &PullRequest,
        (login, review): (&str, &Remark),
        state: &State,
        revision: &Revision,
    ) -> Result<Option<&'static str>> {
        let person = |login: &str| {
            self.policy
                .approver_with_login(login)
                .map(|approver| &approver.name)
        };
        let Some(name) = person(login) else {
            return Ok(Some("the policy lists no approver with this login"));
        };
        Ok(match &request.user {
            None => Some("the pull request's author is not known"),
            Some(author) if person(&author.login) == Some(name) => {
                Some("they opened the pull request")
            }
            _ if request.is_abandoned() => Some("the pull request was closed"),
            _ if state
                .head_approvals()
                .iter()
                .any(|one| one.counted && one.by == *name) =>
            {
                Some("their approval is already counted")
            }
            _ if !self.is_current(review, state, revision)? => {
                Some("they did not review this revision")
            }
            _ => None,
        })
    }

    /// Whether `review` is of a commit that has this very revision, with nothing since that would have
    /// voided a signed approval. The same bytes, sent back and submitted again, need a new review.
    fn is_current(&self, review: &Remark, state: &State, revision: &Revision) -> Result<bool> {
        let (repo, mut seen) = (&self.workspace.repo, false);
        git::replay(
            repo,
            state.history.tip,
            git::trusted(repo)?,
            &mut |commit, event, then| {
                let is_live = then
                    .head()
                    .is_some_and(|head| head.commit == revision.commit);
                seen |= Some(commit.id) == review.commit_id;
                seen &= is_live && !matches!(event, Some(Event::RequestChanges { .. }));
            },
        )?;
        Ok(seen)
    }
}

/// The reviewers whose last word was an approval. A mere comment is no new word.
fn standing_approvals(reviews: &[Remark]) -> impl Iterator<Item = (&str, &Remark)> {
    let decisions = reviews
        .iter()
        .filter(|review| !matches!(review.state.as_deref(), Some("COMMENTED" | "PENDING")));
    let last: BTreeMap<_, _> = decisions
        .filter_map(|review| Some((review.user.as_ref()?.login.as_str(), review)))
        .collect();
    last.into_iter()
        .filter(|(_, review)| review.state.as_deref() == Some("APPROVED"))
}
