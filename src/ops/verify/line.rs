//! The changes on a first-parent line, each judged against the commit before it.

use std::collections::HashSet;

use super::change::{Base, CodeChange};
use super::error::VerifyError;
use super::merge::Merge;
use super::rules::{self, Ruling};
use super::series;
use super::sessions::SessionCopies;
use super::tips::SessionIndex;
use crate::base::error::Result;
use crate::git::snapshot::Snapshot;
use crate::git::{self, Repo};
use crate::model::policy::Key;
use crate::model::session::{Commit, ObjectId};

/// What the first parents of one commit add to another.
pub struct ChangeLine {
    index: SessionIndex,
    /// Oldest first.
    pub changes: Vec<LineChange>,
}

pub struct LineChange {
    pub base: ObjectId,
    /// The commit that ends it.
    pub last: Commit,
    /// All of its commits on the line, oldest first.
    pub commits: Vec<ObjectId>,
    /// Whether it is only a guess that they are one change.
    pub is_guess: bool,
}

/// When a line's changes are judged as of.
#[derive(Clone, Copy)]
pub enum AsOf<'a> {
    /// They wait to be merged.
    Now,
    /// Each as of its merge, except that the keys which have been revoked since count for nothing.
    TheirMerge { revoked: &'a [Key] },
}

impl ChangeLine {
    /// `start` is known to the user as `start_name`.
    pub fn between(repo: &Repo, start_name: &str, start: ObjectId, end: ObjectId) -> Result<Self> {
        let is_new = HashSet::<_>::from_iter(git::commits_between(repo, &[start], &[end])?);

        let mut commits = Vec::new();
        let mut next = end;
        while is_new.contains(&next) {
            let commit = repo.commit(next)?;
            next = match commit.parent() {
                Some(parent) if git::has_commit(repo, parent)? => parent,
                Some(_) | None => {
                    return Err(VerifyError::MissingHistory(start_name.to_owned()).into());
                }
            };
            commits.push(commit);
        }
        commits.reverse();

        let index = SessionIndex::read(repo, start, end)?;
        let mut changes = Vec::new();
        let mut base = next;
        for series in series::split(repo, &commits, &index.seen_tips())? {
            let last = commits[series.commits.end - 1].clone();
            changes.push(LineChange {
                base: std::mem::replace(&mut base, last.id),
                commits: commits[series.commits]
                    .iter()
                    .map(|commit| commit.id)
                    .collect(),
                is_guess: series.is_guess,
                last,
            });
        }
        Ok(Self { index, changes })
    }

    pub fn rule(&self, repo: &Repo, change: &LineChange, as_of: AsOf<'_>) -> Result<Ruling> {
        let head = change.last.id;

        let mut base = Base::at(repo, change.base.short(), change.base)?;
        let mut merge = None;
        if let AsOf::TheirMerge { revoked } = as_of {
            base.trusted.revoked_since = revoked.to_vec();
            merge = Some(Merge::of(repo, change.commits[0], head)?);
        }

        let code = CodeChange::between(repo, &base, head, Snapshot::of_tree(change.last.tree))?;
        let mut sessions = SessionCopies::new(repo, &base);
        sessions.index = Some(&self.index);
        sessions.merge = merge;

        let plans = rules::carried_plans(&mut sessions, &code)?;
        rules::rule(repo, &base, &code, plans)
    }

    /// Every change's plans and findings together, as a merge queue needs them.
    pub fn rule_all(&self, repo: &Repo) -> Result<Ruling> {
        let mut all = Ruling::default();
        for change in &self.changes {
            let ruling = self.rule(repo, change, AsOf::Now)?;
            all.plans.extend(ruling.plans);
            all.findings.extend(ruling.findings);
        }
        Ok(all)
    }
}
