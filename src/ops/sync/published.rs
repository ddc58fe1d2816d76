//! Which code the remote has on its own branches. Pushing a session must add none.

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;

use super::remote::Remote;
use crate::base::error::Result;
use crate::git;
use crate::git::Repo;
use crate::model::session::{ObjectId, SessionName};

pub(super) struct Published<'a> {
    repo: &'a Repo,
    remote: &'a Remote,
    /// The commits found on the trusted branch so far. Most sessions share a few.
    known: RefCell<HashSet<ObjectId>>,
    branches: OnceCell<Vec<ObjectId>>,
}

impl<'a> Published<'a> {
    pub fn new(repo: &'a Repo, remote: &'a Remote) -> Self {
        Self {
            repo,
            remote,
            known: RefCell::default(),
            branches: OnceCell::new(),
        }
    }

    pub fn has(&self, commit: ObjectId) -> Result<bool> {
        if self.known.borrow().contains(&commit) {
            return Ok(true);
        }

        if let Some((_, trusted)) = git::trusted(self.repo)?.branch
            && self.remote.has_trusted_branch.get()
            && git::reaches(self.repo, trusted, commit)?
        {
            self.known.borrow_mut().insert(commit);
            return Ok(true);
        }
        Ok(git::newest_shared(self.repo, commit, self.branches()?)? == Some(commit))
    }

    /// A published commit to start from in place of `base`: its newest such ancestor, or else that of the
    /// trusted branch.
    pub fn nearest(&self, base: ObjectId) -> Result<Option<ObjectId>> {
        let branches = self.branches()?;

        match (
            git::newest_shared(self.repo, base, branches)?,
            &git::trusted(self.repo)?.branch,
        ) {
            (None, Some((_, trusted))) => git::newest_shared(self.repo, *trusted, branches),
            (ancestor, _) => Ok(ancestor),
        }
    }

    /// The tips of the remote's branches of code. Tracking refs will not do: they outlive a scrub.
    fn branches(&self) -> Result<&[ObjectId]> {
        if let Some(tips) = self.branches.get() {
            return Ok(tips);
        }

        let mut refs = self.remote.list(self.repo, &["refs/heads/*"])?;
        refs.retain(|(name, _)| {
            name.starts_with("refs/heads/") && !name.starts_with(SessionName::BRANCHES)
        });
        self.remote.fetch_commits(self.repo, &refs)?;

        let mut tips = Vec::new();
        for (_, tip) in refs {
            if git::has_commit(self.repo, tip)? {
                tips.push(tip);
            }
        }
        Ok(self.branches.get_or_init(|| tips))
    }
}
