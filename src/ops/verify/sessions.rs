//! Every copy of every session that this repository has: local, fetched and archived.

use git2::ErrorCode;

use super::VerifyError;
use super::change::Base;
use super::receipt::Receipt;
use super::standing::Standing;
use crate::base::error::Result;
use crate::base::text::Digest;
use crate::git::{Repo, StoreError, oid};
use crate::model::plan::PlanId;
use crate::model::session::{ObjectId, SessionName};

/// A ref that may be a session.
pub struct Tip {
    /// The ref, as a message names it.
    pub label: String,
    pub name: SessionName,
    pub commit: ObjectId,
}

pub struct Sessions<'a> {
    pub repo: &'a Repo,
    pub base: &'a Base,
    pub tips: Vec<Tip>,
}

impl<'a> Sessions<'a> {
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
                tips.extend(name.map(|name| Tip {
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
    ) -> Result<Standing> {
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
    pub fn holding(&self, plan: &PlanId, carried: Option<Digest>) -> Result<Option<Standing>> {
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

    pub fn standing(&self, tip: &Tip, plan: &PlanId) -> Result<Option<Standing>> {
        match Standing::replay(self.repo, &self.base.trusted, tip, plan) {
            Err(error) if matches!(error.as_a(), Some(StoreError::NotInSession(_))) => Ok(None),
            standing => standing,
        }
    }

    /// People sign for several repositories with one key. What ties an approval to this one is the commit
    /// that its session grew from, unless the repository had none yet.
    pub fn began_here(&self, standing: &Standing) -> Result<bool> {
        let Some(origin) = self.repo.commit(standing.start)?.parent() else {
            return Ok(true);
        };
        match self
            .repo
            .raw()
            .merge_base(oid(origin)?, oid(self.base.commit)?)
        {
            Err(error) if error.code() != ErrorCode::NotFound => Err(error.into()),
            Err(_) if self.repo.raw().is_shallow() => {
                Err(VerifyError::MissingHistory(self.base.name.clone()).into())
            }
            joint => Ok(joint.is_ok()),
        }
    }

    /// Leaves out each copy that is only behind another of its name.
    fn newest<'t>(&self, copies: Vec<&'t Tip>) -> Result<Vec<&'t Tip>> {
        let mut kept: Vec<&Tip> = Vec::new();
        'copies: for copy in copies {
            for other in kept.iter_mut().filter(|other| other.name == copy.name) {
                if self.repo.reaches(copy.commit, other.commit)? {
                    *other = copy;
                }
                if self.repo.reaches(other.commit, copy.commit)? {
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
fn best(found: Vec<Standing>, carried: Option<Digest>) -> Option<Standing> {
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
