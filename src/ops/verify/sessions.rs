//! Every copy of every session that this repository has: local, fetched and archived.

use super::VerifyError;
use super::change::Base;
use super::standing::PlanStanding;
use crate::base::error::Result;
use crate::base::text::Digest;
use crate::git;
use crate::git::{Repo, StoreError};
use crate::model::plan::PlanId;
use crate::model::receipt::Receipt;
use crate::model::session::{ObjectId, SessionName};

/// A ref that may be a session.
pub struct SessionTip {
    /// The ref, as a message names it.
    pub label: String,
    pub name: SessionName,
    pub commit: ObjectId,
}

pub struct SessionCopies<'a> {
    pub repo: &'a Repo,
    pub base: &'a Base,
    pub tips: Vec<SessionTip>,
}

impl<'a> SessionCopies<'a> {
    pub fn list(repo: &'a Repo, base: &'a Base) -> Result<Self> {
        let mut tips = Vec::new();
        for prefix in ["refs/heads/", "refs/remotes/", "refs/plans/"] {
            for (label, commit) in repo.refs_under(prefix)? {
                let name = match prefix {
                    "refs/heads/" => label.strip_prefix("plan/"),
                    "refs/remotes/" => label.split_once("/plan/").map(|(_, name)| name),
                    _ => kept_name(&label),
                };
                // The name decides nothing about a cancellation, so one that we would refuse counts too.
                let name = name.map(|name| {
                    name.parse()
                        .unwrap_or_else(|_| SessionName::generate(name, 0))
                });
                tips.extend(name.map(|name| SessionTip {
                    label,
                    name,
                    commit,
                }));
            }
        }
        Ok(Self { repo, base, tips })
    }

    /// How `plan` stands in the session that `receipt` names.
    pub fn named(
        &self,
        plan: &PlanId,
        receipt: &Receipt,
        carried: Option<Digest>,
    ) -> Result<PlanStanding> {
        let copies = self.tips.iter().filter(|tip| tip.name == receipt.session);
        let mut found = Vec::new();
        for tip in self.newest(copies.collect())? {
            found.extend(
                self.standing(tip, plan)?
                    .filter(|found| found.session_id == receipt.session_id),
            );
        }
        let missing = || VerifyError::MissingSession {
            plan: plan.clone(),
            session: receipt.session.clone(),
        };
        Ok(best(found, carried).ok_or_else(missing)?)
    }

    /// How `plan` stands in whichever session has it. One that does not replay matters only if no other does.
    pub fn holding(&self, plan: &PlanId, carried: Option<Digest>) -> Result<Option<PlanStanding>> {
        let mut copies = Vec::new();
        for tip in &self.tips {
            if self
                .repo
                .entry(self.repo.commit(tip.commit)?.tree, &plan.path())?
                .is_some()
            {
                copies.push(tip);
            }
        }
        let (mut found, mut failure) = (Vec::new(), None);
        for tip in self.newest(copies)? {
            match self.standing(tip, plan) {
                Ok(standing) => found.extend(standing),
                Err(error) => failure = Some(error),
            }
        }
        best(found, carried)
            .map(Ok)
            .or(failure.map(Err))
            .transpose()
    }

    pub fn standing(&self, tip: &SessionTip, plan: &PlanId) -> Result<Option<PlanStanding>> {
        match PlanStanding::replay(self.repo, &self.base.trusted, tip, plan) {
            Err(error) if matches!(error.as_a(), Some(StoreError::NotInSession(_))) => Ok(None),
            standing => standing,
        }
    }

    /// People sign for several repositories with one key. What ties an approval to this one is the commit
    /// that its session grew from, unless the repository had none yet.
    pub fn began_here(&self, standing: &PlanStanding) -> Result<bool> {
        let Some(origin) = self.repo.commit(standing.start)?.parent() else {
            return Ok(true);
        };

        let is_related = git::newest_shared(self.repo, origin, &[self.base.commit])?.is_some();
        if !is_related && self.repo.is_shallow() {
            return Err(VerifyError::MissingHistory(self.base.name.clone()).into());
        }
        Ok(is_related)
    }

    /// Leaves out each copy that is only behind another of its name.
    fn newest<'t>(&self, copies: Vec<&'t SessionTip>) -> Result<Vec<&'t SessionTip>> {
        let mut kept: Vec<&SessionTip> = Vec::new();
        'copies: for copy in copies {
            for other in kept.iter_mut().filter(|other| other.name == copy.name) {
                if git::reaches(self.repo, copy.commit, other.commit)? {
                    *other = copy;
                }
                if git::reaches(self.repo, other.commit, copy.commit)? {
                    continue 'copies;
                }
            }
            kept.push(copy);
        }
        Ok(kept)
    }
}

/// The session's name in a ref under `refs/plans/`: `archive/NAME`, or a remote's `…/plan/NAME` or `…/archive/NAME`.
fn kept_name(label: &str) -> Option<&str> {
    let starts = std::iter::once(0).chain(label.match_indices('/').map(|(at, _)| at + 1));
    starts
        .map(|at| &label[at..])
        .find_map(|rest| rest.strip_prefix("plan/").or(rest.strip_prefix("archive/")))
}

/// The copy that speaks most for the change. What speaks against it is sought on all of them afterwards.
fn best(found: Vec<PlanStanding>, carried: Option<Digest>) -> Option<PlanStanding> {
    found.into_iter().min_by_key(|standing| {
        let approved = standing
            .approved
            .as_ref()
            .ok()
            .map(|approved| approved.plan.digest());
        let knows = carried.is_some_and(|digest| standing.revisions.contains_key(&digest));
        (
            approved.is_none() || approved != carried,
            !knows,
            approved.is_none(),
        )
    })
}
