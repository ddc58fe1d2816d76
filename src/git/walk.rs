//! Finding a session's commits, and telling a session from an ordinary branch.

use super::{Repo, StoreError, id, oid};
use crate::base::error::Result;
use crate::model::session::{Commit, Event, ObjectId, SessionName, message};

/// After this many commits in a row that are not events, we stop looking for a `start`.
const MAX_GAP: usize = 10_000;

/// A run of first parents, oldest first.
pub struct Chain {
    pub commits: Vec<Commit>,
    /// Whether the walk ended at the commit that the caller already knew, which is left out.
    pub resumed: bool,
    /// The parent that is not in this repository, if the walk ended there.
    pub missing: Option<ObjectId>,
}

impl Chain {
    pub fn newest_event(&self) -> Option<&Commit> {
        self.commits
            .iter()
            .rev()
            .find(|commit| message::is_event(&commit.message))
    }

    fn start(&self) -> Option<Event> {
        message::read(&self.commits.first()?.message)
            .ok()
            .flatten()
            .filter(|event| matches!(event, Event::Start { .. }))
    }
}

impl Repo {
    /// The commits from the session's `start`, or from after `known`, up to `tip`.
    pub fn chain(&self, tip: ObjectId, known: Option<ObjectId>) -> Result<Chain> {
        let mut chain = Chain {
            commits: Vec::new(),
            resumed: false,
            missing: None,
        };
        let (mut next, mut gap) = (Some(tip), 0);
        while let Some(at) = next.filter(|_| gap < MAX_GAP) {
            if Some(at) == known {
                chain.resumed = true;
                break;
            }
            let commit = match self.commit(at) {
                Err(error) if at != tip && matches!(error.as_a(), Some(StoreError::Missing(_))) => {
                    chain.missing = Some(at);
                    break;
                }
                commit => commit?,
            };
            let kind = message::kind(&commit.message);
            next = commit.parent().filter(|_| kind != Some("start"));
            gap = if kind.is_some() { 0 } else { gap + 1 };
            chain.commits.push(commit);
        }
        chain.commits.reverse();
        Ok(chain)
    }

    /// Whether `tip` and `other` grew from the same `start`. A commit that is gone grew from nothing.
    pub fn have_one_start(&self, tip: ObjectId, other: ObjectId) -> Result<bool> {
        let chain = self.chain(tip, None)?;
        let Some(start) = chain.commits.first() else {
            return Ok(false);
        };

        Ok(self.has_commit(other)? && self.chain(other, Some(start.id))?.resumed)
    }

    /// The newest commit that `commit` and any of `tips` have in common.
    pub fn newest_shared(&self, commit: ObjectId, tips: &[ObjectId]) -> Result<Option<ObjectId>> {
        if tips.is_empty() {
            return Ok(None);
        }

        let all = std::iter::once(&commit).chain(tips).map(|&one| oid(one));
        match self
            .raw()
            .merge_base_many(&all.collect::<Result<Vec<_>>>()?)
        {
            Ok(shared) => Ok(Some(id(shared))),
            Err(error) if error.code() == git2::ErrorCode::NotFound => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// Whether `commit` is `tip` or comes before it.
    pub fn reaches(&self, tip: ObjectId, commit: ObjectId) -> Result<bool> {
        Ok(tip == commit || self.raw().graph_descendant_of(oid(tip)?, oid(commit)?)?)
    }

    /// The newest event that was merged into `branch` from the session that began at `start`.
    pub fn newest_merged_event(
        &self,
        branch: ObjectId,
        start: ObjectId,
    ) -> Result<Option<ObjectId>> {
        if !self.reaches(branch, start)? {
            return Ok(None);
        }

        let mut walk = self.raw().revwalk()?;
        walk.set_sorting(git2::Sort::TOPOLOGICAL)?;
        walk.push(oid(branch)?)?;
        walk.hide(oid(start)?)?;
        self.first_event_of(walk, start)
    }

    /// The first commit of `walk` that is an event of the session that began at `start`.
    fn first_event_of(&self, walk: git2::Revwalk<'_>, start: ObjectId) -> Result<Option<ObjectId>> {
        for commit in walk {
            let commit = self.commit(id(commit?))?;
            if message::is_event(&commit.message) && self.chain(commit.id, Some(start))?.resumed {
                return Ok(Some(commit.id));
            }
        }
        Ok(None)
    }

    pub fn has_commit(&self, commit: ObjectId) -> Result<bool> {
        Ok(self.raw().odb()?.exists(oid(commit)?))
    }

    /// Whether `chain` makes the branch `name` a session. Events that came with the trusted branch's own
    /// line are not the branch's, unless it is the session that was merged there.
    pub fn is_session(&self, name: &SessionName, chain: &Chain) -> Result<bool> {
        if chain.resumed
            || matches!(chain.start(), Some(Event::Start { name: Some(started), .. }) if started == *name)
        {
            return Ok(true);
        }
        let Some(event) = chain.newest_event() else {
            return Ok(false);
        };
        Ok(!self.is_on_trusted_line(event.id)?
            || self
                .current_name()
                .is_ok_and(|current| current.as_ref() == Some(name)))
    }

    fn is_on_trusted_line(&self, commit: ObjectId) -> Result<bool> {
        let Some((_, trusted)) = self.trusted()?.branch else {
            return Ok(false);
        };
        if !self.reaches(trusted, commit)? {
            return Ok(false);
        }
        Ok(self
            .first_parents(Some(trusted))
            .flatten()
            .any(|on_line| on_line.id == commit))
    }

    /// An event of the session that began at `start` which only `merge`'s later parents reach.
    pub fn hidden_event(&self, merge: &Commit, start: ObjectId) -> Result<Option<ObjectId>> {
        let [first, others @ ..] = merge.parents.as_slice() else {
            return Ok(None);
        };
        for &other in others {
            self.commit(other)?;
            if !self.reaches(other, start)? {
                continue;
            }
            let mut walk = self.raw().revwalk()?;
            walk.push(oid(other)?)?;
            walk.hide(oid(*first)?)?;
            if let Some(event) = self.first_event_of(walk, start)? {
                return Ok(Some(event));
            }
        }
        Ok(None)
    }
}
