//! Which of the sessions that the remote lacks a sync pushes. Drafts and notes stay here until asked for.

use std::collections::HashSet;

use super::options::SyncOptions;
use super::place::{Places, Sides};
use crate::base::error::Result;
use crate::git::{self, Repo};
use crate::model::session::SessionName;

pub(super) struct PushSelection {
    everything: bool,
    /// The current session, and the forks that this sync made of what it shares.
    names: HashSet<SessionName>,
}

impl PushSelection {
    pub fn new(repo: &Repo, options: &SyncOptions<'_>) -> Self {
        // A pointer that cannot be read selects nothing, and other commands report it.
        let current = git::current_session(repo).ok().flatten();

        Self {
            everything: options.all || options.only.is_some(),
            names: current.into_iter().map(|session| session.name).collect(),
        }
    }

    pub fn add(&mut self, name: &SessionName) {
        self.names.insert(name.clone());
    }

    pub fn has(&self, name: &SessionName) -> bool {
        self.everything || self.names.contains(name)
    }

    /// Whether `name` is only here, was not asked for, and has never been shared.
    pub fn is_private(
        &self,
        repo: &Repo,
        name: &SessionName,
        sides: Sides,
        remote: &Places,
    ) -> Result<bool> {
        let (Some(ours), None) = (sides.ours, sides.theirs) else {
            return Ok(false);
        };
        if self.has(name) {
            return Ok(false);
        }

        // An interrupted sync may have kept a fork of a shared session without pushing it.
        let kept_from = kept_from(name).and_then(|session| remote.get(&session).copied());
        for shared in [sides.agreed, kept_from].into_iter().flatten() {
            if git::have_one_start(repo, ours.tip, shared.tip)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The session that a sync set `fork` aside from, going by its name.
pub fn kept_from(fork: &SessionName) -> Option<SessionName> {
    let (session, commit) = fork.as_str().rsplit_once("-kept-")?;
    let is_commit = commit.len() >= 7 && commit.bytes().all(|byte| byte.is_ascii_hexdigit());

    session.parse().ok().filter(|_| is_commit)
}
