//! One remote, and this clone's turn to talk to it.

use std::cell::Cell;
use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};

use super::error::SyncError;
use super::ledger::was_shared_with;
use super::options::SyncOptions;
use super::place::{Places, remote_places, tracking};
use crate::base::error::{Error, Result, Trying};
use crate::git::program::Transport;
use crate::git::{self, Repo};
use crate::model::session::{AgentName, ObjectId, SessionName};
use crate::system::process::ProcessError;

/// How long to wait for another sync in this clone.
const PATIENCE: Duration = Duration::from_secs(120);

/// Keeps a command line within what every system allows.
const MOST_FETCHED: usize = 200;

pub(super) struct Remote {
    pub name: String,
    /// Not the writers' lock: events are recorded while the network is slow.
    turn: File,
    time_limit: Option<Duration>,
    /// Whether the last fetch found the trusted branch there.
    pub has_trusted_branch: Cell<bool>,
}

impl Remote {
    /// The remote `name`, or else the default one, once no other sync is running here.
    pub fn open(repo: &Repo, name: Option<&str>, time_limit: Option<Duration>) -> Result<Self> {
        Ok(Self {
            name: remote_named(repo, name)?.to_owned(),
            turn: wait_for_turn(repo, time_limit.unwrap_or(PATIENCE))?,
            time_limit,
            has_trusted_branch: Cell::new(false),
        })
    }

    pub fn transport(&self, repo: &Repo) -> Transport<'_> {
        Transport {
            git: repo.git(),
            remote: &self.name,
            turn: &self.turn,
            limit: self.time_limit,
        }
    }

    /// Fetches the sessions, and the trusted branch, since its policy decides what they mean.
    pub fn fetch(&self, repo: &Repo, options: &SyncOptions<'_>) -> Result<()> {
        let folders = [SessionName::BRANCHES, SessionName::ARCHIVE];
        let mut prefixes =
            Vec::from(folders.map(|folder| folder.to_owned() + options.name_prefix()));
        if options.todos {
            prefixes.push(AgentName::TODO_REFS.to_owned());
        }
        let mut refspecs: Vec<_> = prefixes
            .iter()
            .map(|prefix| format!("+{prefix}*:{}*", self.tracking(prefix)))
            .collect();

        if let Some(branch) = trusted_branch_on(repo, &self.name)? {
            let branch = format!("refs/heads/{branch}");
            refspecs.push(format!("+{branch}:{}", self.tracking(&branch)));

            let fetched = self.fetch_refspecs(repo, &refspecs);
            self.has_trusted_branch.set(fetched.is_ok());
            let has_failed = matches!(&fetched, Err(error) if error.as_a::<SyncError>().is_some());
            if !has_failed || self.has_ref(repo, &branch)? {
                return fetched;
            }

            // The branch was renamed or deleted there, which need not stop a sync.
            refspecs.pop();
        }
        self.fetch_refspecs(repo, &refspecs)
    }

    /// Fetches the ref `name`, and returns its tip if it is there.
    pub fn fetch_ref(&self, repo: &Repo, name: &str) -> Result<Option<ObjectId>> {
        let tracking = self.tracking(name);
        match self.fetch_refspecs(repo, &[format!("+{name}:{tracking}")]) {
            Ok(()) => repo.tip(&tracking),
            Err(_) if !self.has_ref(repo, name)? => Ok(None),
            Err(error) => Err(error),
        }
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
            self.fetch_refspecs(repo, names)?;
        }
        Ok(())
    }

    /// The refs there that match `patterns`, as they are now.
    pub fn list(&self, repo: &Repo, patterns: &[&str]) -> Result<Vec<(String, ObjectId)>> {
        let patterns: Vec<_> = patterns.iter().map(ToString::to_string).collect();

        let listed = self.transport(repo).list(&patterns);
        listed.map_err(|error| self.unreachable(error))
    }

    /// Our copy of the remote's ref or prefix `name`.
    pub fn tracking(&self, name: &str) -> String {
        tracking(&self.name, name)
    }

    /// What may be sessions there, as last fetched, among the names that start with `prefix`.
    pub fn places(&self, repo: &Repo, prefix: &str) -> Result<Places> {
        remote_places(repo, &self.name, prefix)
    }

    fn fetch_refspecs(&self, repo: &Repo, refspecs: &[String]) -> Result<()> {
        let fetched = self.transport(repo).fetch(refspecs);
        fetched.map_err(|error| self.unreachable(error))
    }

    fn has_ref(&self, repo: &Repo, name: &str) -> Result<bool> {
        let listed = self.list(repo, &[name])?;
        Ok(listed.iter().any(|(found, _)| found == name))
    }

    fn unreachable(&self, error: ProcessError) -> Error {
        let ProcessError::Failed { said, .. } = error else {
            return error.into();
        };

        let remote = self.name.clone();
        SyncError::Unreachable { remote, said }.into()
    }
}

/// The remote `name`, or else the default one.
pub fn remote_named<'a>(repo: &'a Repo, name: Option<&str>) -> Result<&'a str> {
    let Some(name) = name else {
        return Ok(repo.default_remote()?.ok_or(SyncError::NoRemote)?);
    };

    let known = repo.config()?.remotes().find(|&remote| remote == name);
    Ok(known.ok_or_else(|| SyncError::UnknownRemote(name.to_owned()))?)
}

/// The remote that `session` has been shared through, if any.
pub(super) fn remote_holding<'a>(repo: &'a Repo, session: &SessionName) -> Result<Option<&'a str>> {
    let default = repo.default_remote()?;

    for name in default.into_iter().chain(repo.config()?.remotes()) {
        if was_shared_with(repo, name, session)? {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// The name that `remote` has for the trusted branch, if it is one of that remote's.
pub fn trusted_branch_on(repo: &Repo, remote: &str) -> Result<Option<String>> {
    let Some((name, _)) = &git::trusted(repo)?.branch else {
        return Ok(None);
    };

    let target = repo.target_of(name)?;
    let branch = target.strip_prefix(&format!("refs/remotes/{remote}/"));
    Ok(branch.map(str::to_owned))
}

fn wait_for_turn(repo: &Repo, patience: Duration) -> Result<File> {
    let path = repo.shared_dir().join("syncing");
    let locking = || format!("lock {}", path.display());
    let file = git::sharing_of(repo)?.open(&path).trying(locking)?;

    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error).trying(locking),
            Err(TryLockError::WouldBlock) if started.elapsed() > patience => {
                return Err(SyncError::Busy.into());
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
        }
    }
}
