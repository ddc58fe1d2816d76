//! Where the work on a plan is: in a worktree, on a branch, or only in the past.

use std::collections::BTreeSet;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::git::snapshot::Snapshot;
use crate::git::{self, Repo};
use crate::model::plan::PlanId;
use crate::model::receipt::Receipt;
use crate::model::session::{Commit, ObjectId, SessionName};
use crate::ops::work::changes::{Entered, Start, differences};

/// How far back the trusted branch is searched for a plan's work.
const MAX_COMMITS: usize = 5000;

/// What may be shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exposure {
    Everything,
    /// For readers elsewhere: nothing that is only in a worktree or an index.
    Committed,
}

/// What the newer side of the change is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum CodeSource {
    /// This worktree's files, committed or not.
    WorkingFiles,
    /// Another worktree's.
    Worktree {
        path: PathBuf,
    },
    Branch {
        name: String,
        commit: ObjectId,
    },
    /// The files that its commands last passed on.
    Evidence,
    /// The trusted branch, at the commit that brought the work.
    Merged {
        commit: ObjectId,
    },
    /// This clone does not have the work.
    Nowhere,
}

/// The two sides of the change.
pub(super) struct Place {
    pub source: CodeSource,
    /// The git directory of the worktree that holds the files that are not committed.
    pub git_dir: PathBuf,
    pub start: Start,
    pub files: Snapshot,
    pub changed: BTreeSet<String>,
}

pub(super) struct Search<'a> {
    pub repo: &'a Repo,
    pub session: &'a SessionName,
    pub plan: &'a PlanId,
    pub entered: Entered,
    /// Whether the session is shown as it is now, so that its branches hold this plan's work.
    pub is_latest: bool,
    /// The files that the plan was completed on, or else those of its last finished step.
    pub passed_on: Option<ObjectId>,
    /// Whether a path is known to be the work's, where other work may have come in between.
    pub is_own: &'a dyn Fn(&str) -> bool,
    pub exposure: Exposure,
}

impl Search<'_> {
    /// The first place that has any of the work, from the freshest to the oldest.
    pub fn find(&self) -> Result<Option<Place>> {
        let looks = [
            Self::in_worktree,
            Self::on_branch,
            Self::as_passed,
            Self::as_merged,
        ];

        let mut without_work = None;
        for look in looks {
            let Some(mut place) = look(self)? else {
                continue;
            };
            place.changed.remove(&self.plan.path());
            place.changed.remove(&Receipt::path(self.plan));
            if !place.changed.is_empty() {
                return Ok(Some(place));
            }
            without_work.get_or_insert(place);
        }
        Ok(without_work)
    }

    fn in_worktree(&self) -> Result<Option<Place>> {
        if !self.is_latest || self.exposure == Exposure::Committed {
            return Ok(None);
        }
        let repo = self.repo;
        if repo.root().is_ok() && git::current_session_name(repo)?.as_ref() == Some(self.session) {
            return self.working_files(repo, CodeSource::WorkingFiles).map(Some);
        }

        let bound = git::branches_of(repo, self.session)?;
        for worktree in git::worktrees(repo)? {
            let is_bound = git::code_branch(&worktree)?.is_some_and(|name| bound.contains(&name));
            if let (true, Ok(root)) = (is_bound, worktree.root())
                && worktree.git_dir() != repo.git_dir()
            {
                let path = root.to_string_lossy().trim_end_matches('/').into();
                let source = CodeSource::Worktree { path };
                return self.working_files(&worktree, source).map(Some);
            }
        }
        Ok(None)
    }

    fn working_files(&self, worktree: &Repo, source: CodeSource) -> Result<Place> {
        let files = Snapshot::take(worktree)?;
        let start = Start::since(worktree, self.entered, &files)?;
        Ok(Place {
            source,
            git_dir: worktree.git_dir().to_owned(),
            changed: start.changed_paths(worktree, &files)?,
            start,
            files,
        })
    }

    /// A branch that is bound to the session, or one that has the plan's receipt and is not merged.
    fn on_branch(&self) -> Result<Option<Place>> {
        let repo = self.repo;
        if !self.is_latest {
            return Ok(None);
        }

        let mut branches = Vec::new();
        for name in git::branches_of(repo, self.session)? {
            let tip = repo.tip(&format!("refs/heads/{name}"))?;
            branches.extend(tip.map(|tip| (name, tip)));
        }
        if branches.is_empty() {
            branches = self.branches_with_receipt()?;
        }

        for (name, commit) in branches {
            let start = Start::before_commit(repo, self.entered, commit)?;
            let files = Snapshot::of_commit(repo, commit)?;
            let place = self.place(CodeSource::Branch { name, commit }, start, files)?;
            if !place.changed.is_empty() {
                return Ok(Some(place));
            }
        }
        Ok(None)
    }

    /// The newest first.
    fn branches_with_receipt(&self) -> Result<Vec<(String, ObjectId)>> {
        let repo = self.repo;
        let merged = match &git::trusted(repo)?.branch {
            Some((_, trusted)) => self.receipt_in(repo.commit(*trusted)?.tree)?,
            None => None,
        };

        let mut found = Vec::new();
        for (name, tip) in self.code_branches()? {
            let commit = repo.commit(tip)?;
            let receipt = self.receipt_in(commit.tree)?;
            if receipt.is_some() && receipt != merged {
                found.push((std::cmp::Reverse(commit.time), name, tip));
            }
        }
        found.sort();
        Ok(found
            .into_iter()
            .map(|(_, name, tip)| (name, tip))
            .collect())
    }

    /// This clone's and its remotes'.
    fn code_branches(&self) -> Result<Vec<(String, ObjectId)>> {
        let mut branches = git::code_branches_under(self.repo, "refs/heads/")?;

        let remote = git::refs_under(self.repo, "refs/remotes/")?.into_iter();
        branches.extend(remote.filter(|(name, _)| !name.contains("/plan/")));
        Ok(branches)
    }

    fn as_passed(&self) -> Result<Option<Place>> {
        let Some(tree) = self.passed_on else {
            return Ok(None);
        };
        let files = match self.exposure {
            Exposure::Everything => Snapshot::load(self.repo, tree)?,
            Exposure::Committed => self.is_on_trusted(tree)?.then(|| Snapshot::of_tree(tree)),
        };
        let Some(files) = files else {
            return Ok(None);
        };

        let start = Start::without_upstream(self.repo, self.entered)?;
        let mut place = self.place(CodeSource::Evidence, start, files)?;
        place.changed.retain(|path| (self.is_own)(path));
        Ok(Some(place))
    }

    fn is_on_trusted(&self, tree: ObjectId) -> Result<bool> {
        if !self.repo.has_object(tree)? {
            return Ok(false);
        }

        let mut since = self
            .trusted_commits()?
            .take_while(|one| one.time >= self.entered.time);
        Ok(since.any(|one| one.tree == tree))
    }

    /// The trusted branch's newest commit that changed the plan's receipt.
    fn as_merged(&self) -> Result<Option<Place>> {
        let repo = self.repo;
        let Some((_, trusted)) = git::trusted(repo)?.branch else {
            return Ok(None);
        };
        let Some(receipt) = self.receipt_in(repo.commit(trusted)?.tree)? else {
            return Ok(None);
        };

        for commit in self.trusted_commits()? {
            let parent = match commit.parent() {
                Some(parent) if git::has_commit(repo, parent)? => parent,
                _ => break,
            };
            let before = Snapshot::of_commit(repo, parent)?;
            let earlier_receipt = self.receipt_in(before.id())?;
            if earlier_receipt == Some(receipt) {
                continue;
            }

            let files = Snapshot::of_tree(commit.tree);
            let source = CodeSource::Merged { commit: commit.id };
            if commit.parents.len() > 1 && earlier_receipt.is_none() {
                return self.place(source, Start::at(before), files).map(Some);
            }

            // The work may be in earlier commits too, among other people's.
            let brought = differences(repo, &before, &files)?;
            let mut place =
                self.place(source, Start::without_upstream(repo, self.entered)?, files)?;
            place
                .changed
                .retain(|path| brought.contains(path) || (self.is_own)(path));
            return Ok(Some(place));
        }
        Ok(None)
    }

    /// The trusted branch's own line, newest first. A shallow clone's ends early.
    fn trusted_commits(&self) -> Result<impl Iterator<Item = Commit>> {
        let trusted = git::trusted(self.repo)?
            .branch
            .as_ref()
            .map(|(_, tip)| *tip);
        let commits = self.repo.first_parents(trusted).take(MAX_COMMITS);
        Ok(commits.map_while(Result::ok))
    }

    fn receipt_in(&self, tree: ObjectId) -> Result<Option<ObjectId>> {
        let entry = self.repo.entry(tree, &Receipt::path(self.plan))?;
        Ok(entry.map(|(blob, _)| blob))
    }

    fn place(&self, source: CodeSource, start: Start, files: Snapshot) -> Result<Place> {
        Ok(Place {
            source,
            git_dir: self.repo.git_dir().to_owned(),
            changed: start.changed_paths(self.repo, &files)?,
            start,
            files,
        })
    }
}
