//! One remote, and this clone's turn to talk to it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};

use super::ledger::Ledger;
use super::{SessionPlace, SyncError};
use crate::base::error::{Error, Result, Trying};
use crate::git;
use crate::git::Repo;
use crate::git::program::Transport;
use crate::model::session::{AgentName, ObjectId, SessionName};
use crate::system::process::ProcessError;

const PATIENCE: Duration = Duration::from_secs(120);

/// Keeps a command line within what every system allows.
const MOST_FETCHED: usize = 200;

pub(super) type Places = BTreeMap<SessionName, SessionPlace>;

pub(super) struct Remote {
    pub name: String,
    /// Not the writers' lock: events are recorded while the network is slow.
    turn: File,
    /// Whether the last fetch found the trusted branch there.
    pub has_trusted_branch: Cell<bool>,
}

impl Remote {
    pub fn open(repo: &Repo, name: Option<&str>) -> Result<Self> {
        Ok(Self {
            name: remote_named(repo, name)?.to_owned(),
            turn: wait_for_turn(repo)?,
            has_trusted_branch: Cell::new(false),
        })
    }

    /// The remote that `session` has been shared through, if any.
    pub fn holding(repo: &Repo, session: &SessionName) -> Result<Option<Self>> {
        for name in repo
            .default_remote()?
            .into_iter()
            .chain(repo.config()?.remotes())
        {
            if was_shared_with(repo, name, session)? {
                return Self::open(repo, Some(name)).map(Some);
            }
        }
        Ok(None)
    }

    pub fn transport(&self, repo: &Repo) -> Transport<'_> {
        Transport {
            git: repo.git(),
            remote: &self.name,
            turn: &self.turn,
        }
    }

    /// Fetches the sessions, and the trusted branch, since its policy decides what they mean.
    pub fn fetch(&self, repo: &Repo, todos: bool) -> Result<()> {
        let shared = [SessionName::BRANCHES, SessionName::ARCHIVE]
            .into_iter()
            .chain(todos.then_some(AgentName::TODO_REFS));
        let mut refspecs: Vec<_> = shared
            .map(|prefix| format!("+{prefix}*:{}*", self.tracking(prefix)))
            .collect();
        let transport = self.transport(repo);

        if let Some(branch) = trusted_branch_on(repo, &self.name)? {
            let branch = format!("refs/heads/{branch}");
            refspecs.push(format!("+{branch}:{}", self.tracking(&branch)));

            let fetched = transport.fetch(&refspecs);
            self.has_trusted_branch.set(fetched.is_ok());
            if fetched.is_ok() || self.has(repo, &branch)? {
                return fetched.map_err(|error| self.unreachable(error));
            }

            // The branch was renamed or deleted there, which need not stop a sync.
            refspecs.pop();
        }
        transport
            .fetch(&refspecs)
            .map_err(|error| self.unreachable(error))
    }

    fn has(&self, repo: &Repo, name: &str) -> Result<bool> {
        Ok(self
            .list(repo, &[name])?
            .iter()
            .any(|(found, _)| found == name))
    }

    /// The refs there that match `patterns`, as they are now.
    pub fn list(&self, repo: &Repo, patterns: &[&str]) -> Result<Vec<(String, ObjectId)>> {
        let patterns: Vec<_> = patterns.iter().map(ToString::to_string).collect();

        self.transport(repo)
            .list(&patterns)
            .map_err(|error| self.unreachable(error))
    }

    /// Gets the commits of the listed `refs` that this clone lacks. No ref is written.
    pub fn fetch_commits(&self, repo: &Repo, refs: &[(String, ObjectId)]) -> Result<()> {
        let mut missing = Vec::new();
        for (name, tip) in refs {
            if !git::has_commit(repo, *tip)? {
                missing.push(name.clone());
            }
        }

        for names in missing.chunks(MOST_FETCHED) {
            self.transport(repo)
                .fetch(names)
                .map_err(|error| self.unreachable(error))?;
        }
        Ok(())
    }

    fn unreachable(&self, error: ProcessError) -> Error {
        match error {
            ProcessError::Failed { said, .. } => SyncError::Unreachable {
                remote: self.name.clone(),
                said,
            }
            .into(),
            error => error.into(),
        }
    }

    /// Our copy of the remote's ref or prefix `name`.
    pub fn tracking(&self, name: &str) -> String {
        tracking(&self.name, name)
    }

    /// What may be sessions there, as last fetched.
    pub fn places(&self, repo: &Repo) -> Result<Places> {
        places(
            repo,
            &self.tracking(SessionName::BRANCHES),
            &self.tracking(SessionName::ARCHIVE),
        )
    }
}

/// Our copy of `remote`'s ref or prefix `name`.
pub(super) fn tracking(remote: &str, name: &str) -> String {
    match name.strip_prefix("refs/heads/") {
        Some(branch) => format!("refs/remotes/{remote}/{branch}"),
        None => format!(
            "refs/plans/remotes/{remote}/{}",
            name.trim_start_matches("refs/plans/")
        ),
    }
}

pub(super) fn was_shared_with(repo: &Repo, remote: &str, session: &SessionName) -> Result<bool> {
    let is_tracked = repo.tip(&tracking(remote, &session.branch()))?.is_some();

    Ok(is_tracked || Ledger::read(repo, remote)?.get(session).is_some())
}

/// A branch hides an archived session of the same name.
pub(super) fn places(repo: &Repo, branches: &str, archive: &str) -> Result<Places> {
    let mut places = Places::new();
    for (prefix, archived) in [(archive, true), (branches, false)] {
        let refs = repo.refs_under(prefix)?.into_iter();
        places.extend(
            refs.filter_map(|(name, tip)| {
                Some((name.parse().ok()?, SessionPlace { tip, archived }))
            }),
        );
    }
    Ok(places)
}

fn wait_for_turn(repo: &Repo) -> Result<File> {
    let (path, started) = (repo.shared_dir().join("syncing"), Instant::now());
    let locking = || format!("lock {}", path.display());
    let file = git::sharing_of(repo)?.open(&path).trying(locking)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error).trying(locking),
            Err(TryLockError::WouldBlock) if started.elapsed() > PATIENCE => {
                return Err(SyncError::Busy.into());
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
        }
    }
}

/// The remote `name`, or else the default one.
pub fn remote_named<'a>(repo: &'a Repo, name: Option<&str>) -> Result<&'a str> {
    Ok(match name {
        None => repo.default_remote()?.ok_or(SyncError::NoRemote)?,
        Some(name) => {
            let known = repo.config()?.remotes().find(|&remote| remote == name);
            known.ok_or_else(|| SyncError::UnknownRemote(name.to_owned()))?
        }
    })
}

/// The name that `remote` has for the trusted branch, if it is one of that remote's.
pub fn trusted_branch_on(repo: &Repo, remote: &str) -> Result<Option<String>> {
    let Some((name, _)) = &git::trusted(repo)?.branch else {
        return Ok(None);
    };
    let direct = repo.target_of(name)?;
    Ok(direct
        .strip_prefix(&format!("refs/remotes/{remote}/"))
        .map(str::to_owned))
}
