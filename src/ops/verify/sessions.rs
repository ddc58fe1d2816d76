//! Finds a plan among every copy of every session that this repository has: local, fetched and archived.

use super::change::Base;
use super::error::VerifyError;
use super::finding::Issue;
use super::merge::{Merge, Timing};
use super::standing::PlanStanding;
use super::tips::{self, SessionIndex, SessionTip, TipFilter};
use crate::base::error::Result;
use crate::base::text::Digest;
use crate::git::{self, EventSearch, Repo, SessionRef, TipSieve};
use crate::model::plan::PlanId;
use crate::model::receipt::Receipt;
use crate::model::session::{Commit, ObjectId, SessionName, message};

pub struct SessionCopies<'a> {
    pub repo: &'a Repo,
    pub base: &'a Base,
    /// Sessions that the change itself is, which no ref need name.
    under_review: Vec<SessionTip>,
    /// What has been read ahead, where many changes are judged.
    pub index: Option<&'a SessionIndex>,
    /// If the change has been merged, sessions are read as they were then.
    pub merge: Option<Merge>,
    /// Whether only the person who asks relies on the answer, so that a cache may pass over other sessions.
    pub is_local: bool,
}

impl<'a> SessionCopies<'a> {
    pub fn new(repo: &'a Repo, base: &'a Base) -> Self {
        Self {
            repo,
            base,
            under_review: Vec::new(),
            index: None,
            merge: None,
            is_local: false,
        }
    }

    fn tips(&self, keeps: TipFilter<'_>) -> Result<Vec<SessionTip>> {
        let (mut found, indexed) = match self.index {
            Some(index) => (Vec::new(), index.tips.as_slice()),
            None => (tips::list(self.repo, keeps)?, [].as_slice()),
        };

        for tip in indexed.iter().chain(&self.under_review) {
            if keeps(tip.name.as_str(), tip.commit) {
                found.push(tip.clone());
            }
        }
        Ok(found)
    }

    /// The tips that may have `event` although the base does not. Its session began at `start`.
    pub fn tips_to_search(&self, start: ObjectId, event: ObjectId) -> Result<Vec<SessionTip>> {
        let search = EventSearch {
            event,
            start,
            code: self.base.commit,
            may_use_cache: self.is_local,
        };
        let mut sieve = TipSieve::new(self.repo, search)?;
        let mut tips = self.tips(&mut |_, commit| !sieve.passes_over(commit))?;

        let to_search = sieve.finish(self.repo, tips.iter().map(|tip| tip.commit).collect())?;
        tips.retain(|tip| to_search.contains(&tip.commit));
        Ok(tips)
    }

    /// Where `commit` stands against the merge. Without one, nothing is later.
    pub fn timing(&self, commit: &Commit) -> Result<Timing> {
        match &self.merge {
            Some(merge) => merge.timing(self.repo, commit),
            None => Ok(Timing::Before),
        }
    }

    /// Adds `head`, or what it merges, if that is an event. A session's own pull request is that
    /// session, or a forge's trial merge of it, under any name.
    pub fn add_under_review(&mut self, head: ObjectId) -> Result<()> {
        let merged = self.repo.commit(head)?.parents.into_iter().skip(1);
        for commit in merged.chain([head]) {
            let found = self.repo.commit(commit);
            if found.is_ok_and(|found| message::is_event(&found.message)) {
                self.under_review.push(SessionTip {
                    label: commit.short(),
                    name: "HEAD".parse()?,
                    commit,
                });
            }
        }
        Ok(())
    }

    /// How `plan` stands in the session that `receipt` names. `carried` is the digest of the change's copy.
    pub fn standing_by_receipt(
        &self,
        plan: &PlanId,
        receipt: &Receipt,
        carried: Option<Digest>,
    ) -> Result<PlanStanding> {
        let copies = match self.index {
            Some(index) => index.tips_named(&receipt.session).to_vec(),
            None => tips::list(self.repo, &mut |name, _| name == receipt.session.as_str())?,
        };

        let mut found = Vec::new();
        for tip in self.newest(copies)? {
            if let Some(standing) = self.standing(&tip.name, tip.commit, plan)?
                && standing.session_id == receipt.session_id
            {
                found.push(standing);
            }
        }

        let missing = VerifyError::MissingSession {
            plan: plan.clone(),
            session: receipt.session.clone(),
        };
        Ok(most_favourable(found, carried).ok_or(missing)?)
    }

    /// How `plan` stands in whichever session has it. One that does not replay is an error only if no
    /// other has the plan.
    pub fn standing_anywhere(
        &self,
        plan: &PlanId,
        carried: Option<Digest>,
    ) -> Result<Option<PlanStanding>> {
        let mut copies = Vec::new();
        for tip in self.tips(&mut |_, _| true)? {
            if let Some(index) = self.index
                && index.lacks_plan(self.repo, tip.commit, plan)?
            {
                continue;
            }

            let tree = self.repo.commit(tip.commit)?.tree;
            if self.repo.entry(tree, &plan.path())?.is_some() {
                copies.push(tip);
            }
        }

        let mut found = Vec::new();
        let mut failure = None;
        for tip in self.newest(copies)? {
            match self.standing(&tip.name, tip.commit, plan) {
                Ok(Some(standing)) => found.push(standing),
                Ok(None) => {}
                Err(error) => failure = Some(error),
            }
        }

        match failure {
            Some(error) if found.is_empty() => Err(error),
            _ => Ok(most_favourable(found, carried)),
        }
    }

    /// How the live plan of `session` stands, or else the one that it closed last.
    pub fn standing_in(&self, session: &SessionRef) -> Result<Option<PlanStanding>> {
        let state = git::replay(
            self.repo,
            session.tip,
            &self.base.trusted,
            &mut |_, _, _| (),
        )?;
        match state.plan_or_last() {
            Some(revision) => self.standing(&session.name, session.tip, &revision.target.id),
            None => Ok(None),
        }
    }

    /// Whether the session grew from a commit of this repository, or from none. People sign for several
    /// repositories with one key, and only this ties an approval to one of them.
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

    fn standing(
        &self,
        session: &SessionName,
        tip: ObjectId,
        plan: &PlanId,
    ) -> Result<Option<PlanStanding>> {
        let at = |tip| PlanStanding::replay(self.repo, &self.base.trusted, session, tip, plan);
        let Some(merge) = &self.merge else {
            return at(tip);
        };
        if let Some(standing) = at(merge.tip_then(self.repo, tip)?)? {
            return Ok(Some(standing));
        }

        let mut later = at(tip)?;
        if let Some(standing) = &mut later {
            let reason = "it was submitted after the merge".to_owned();
            standing.approved = Err(Issue::NotApproved(reason));
        }
        Ok(later)
    }

    /// Leaves out each copy that is only behind another of its name.
    fn newest(&self, copies: Vec<SessionTip>) -> Result<Vec<SessionTip>> {
        let mut kept: Vec<SessionTip> = Vec::new();
        'copies: for copy in copies {
            for other in kept.iter_mut().filter(|other| other.name == copy.name) {
                if git::reaches(self.repo, copy.commit, other.commit)? {
                    *other = copy;
                    continue 'copies;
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

/// The copy that best supports the change. Objections are sought on all the copies afterwards.
fn most_favourable(found: Vec<PlanStanding>, carried: Option<Digest>) -> Option<PlanStanding> {
    found.into_iter().min_by_key(|standing| {
        let approves_this = match &standing.approved {
            Ok(approved) => Some(approved.plan.digest()) == carried,
            Err(_) => false,
        };
        let has_this = standing.has_revision(carried);
        let approves_any = standing.approved.is_ok();
        std::cmp::Reverse((approves_this, has_this, approves_any))
    })
}
