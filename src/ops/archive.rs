//! Putting sessions away, out of the list of branches, and bringing them back.

use super::Workspace;
use crate::base::error::{Error, Result};
use crate::git::{Located, RefUpdate, StoreError, Swap};
use crate::model::session::{Mode, SessionName};

impl Workspace {
    /// Archives the session `name`, or else this one, whatever its phase.
    pub fn archive(&self, name: Option<&SessionName>) -> Result<SessionName> {
        let _lock = self.repo.lock()?;
        let session = name.map_or_else(|| self.session(), |name| self.repo.find(name))?;
        let mode = match self.repo.brief(&session) {
            _ if session.archived => return Err(StoreError::Archived(session.name).into()),
            Err(error) if matches!(error.as_a(), Some(StoreError::OrdinaryBranch(_))) => {
                return Err(error);
            }
            brief => brief.map_or(Mode::Plan, |brief| brief.phase.mode()),
        };
        if mode == Mode::Plan {
            self.caller
                .person("archive a session that is in plan mode")?;
        }
        if let Some(git) = self.repo.checked_out(&session.name.branch())? {
            let (worktree, cause) = (
                git.work_tree.unwrap_or_default(),
                "the branch would be removed".to_owned(),
            );
            return Err(StoreError::CheckedOut { worktree, cause }.into());
        }
        self.move_all(std::slice::from_ref(&session))
            .map(|()| session.name)
    }

    /// Archives every session whose plan has closed, except those that are checked out.
    pub fn archive_finished(&self) -> Result<Vec<SessionName>> {
        let (_lock, in_use) = (self.repo.lock()?, self.repo.checked_out_branches());
        let finished = self.repo.list(false)?.into_iter().filter(|one| {
            one.brief
                .as_ref()
                .is_ok_and(|brief| brief.outcome.is_some())
        });
        let finished: Vec<_> = finished
            .map(|one| one.session)
            .filter(|session| !in_use.contains_key(&session.name.branch()))
            .collect();
        self.move_all(&finished)?;
        self.repo.forget_deleted_and_finished()?;
        Ok(finished.into_iter().map(|session| session.name).collect())
    }

    pub fn unarchive(&self, name: &SessionName) -> Result<()> {
        let tip = self
            .repo
            .tip(&name.archive())?
            .ok_or_else(|| StoreError::UnknownSession(name.clone()))?;
        self.move_all(&[Located {
            name: name.clone(),
            tip,
            archived: true,
        }])
    }

    /// Moves each session to the place where it is not: all of them, or none.
    fn move_all(&self, sessions: &[Located]) -> Result<()> {
        let mut updates = Vec::new();
        for Located {
            name,
            tip,
            archived,
        } in sessions
        {
            let (from, to) = if *archived {
                (name.archive(), name.branch())
            } else {
                (name.branch(), name.archive())
            };
            if self.repo.tip(&to)?.is_some() {
                return Err(StoreError::NameTaken(name.clone()).into());
            }
            updates.extend([
                RefUpdate {
                    name: to,
                    old: None,
                    new: Some(*tip),
                },
                RefUpdate {
                    name: from,
                    old: Some(*tip),
                    new: None,
                },
            ]);
        }
        match self.repo.swap(&updates)? {
            Swap::Done => Ok(()),
            Swap::Lost => Err(Error::from(StoreError::Moved)),
        }
    }
}
