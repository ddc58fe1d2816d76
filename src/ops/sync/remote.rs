//! One remote, and this clone's turn to talk to it.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::time::{Duration, Instant};

use super::ledger::Ledger;
use super::{Place, SyncError};
use crate::base::error::{Result, Trying};
use crate::git::Repo;
use crate::git::program::Transport;
use crate::model::session::{AgentName, SessionName};
use crate::system::process::ProcessError;

const PATIENCE: Duration = Duration::from_secs(120);

pub(super) type Places = BTreeMap<SessionName, Place>;

pub(super) struct Remote {
    pub name: String,
    /// Not the writers' lock: events are recorded while the network is slow.
    turn: File,
}

impl Remote {
    pub fn open(repo: &Repo, name: Option<&str>) -> Result<Self> {
        Ok(Self {
            name: repo.remote_named(name)?.to_owned(),
            turn: wait_for_turn(repo)?,
        })
    }

    /// The remote that `session` has been shared through, if any.
    pub fn holding(repo: &Repo, session: &SessionName) -> Result<Option<Self>> {
        for name in repo
            .default_remote()?
            .into_iter()
            .chain(repo.config()?.remotes())
        {
            let is_tracked = repo
                .tip(&format!("refs/remotes/{name}/plan/{session}"))?
                .is_some();
            if is_tracked || Ledger::read(repo, name)?.get(session).is_some() {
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
        let trusted = repo
            .trusted_branch_on(&self.name)?
            .map(|branch| format!("refs/heads/{branch}"));
        refspecs.extend(
            trusted
                .iter()
                .map(|branch| format!("+{branch}:{}", self.tracking(branch))),
        );
        let fetched = match (self.transport(repo).fetch(&refspecs), trusted) {
            (Err(error), Some(gone)) if error.to_string().contains(&gone) => {
                self.transport(repo).fetch(&refspecs[..refspecs.len() - 1])
            }
            (fetched, _) => fetched,
        };
        fetched.map_err(|error| match error {
            ProcessError::Failed { said, .. } => SyncError::Unreachable {
                remote: self.name.clone(),
                said,
            }
            .into(),
            error => error.into(),
        })
    }

    /// Our copy of the remote's ref or prefix `name`.
    pub fn tracking(&self, name: &str) -> String {
        match name.strip_prefix("refs/heads/") {
            Some(branch) => format!("refs/remotes/{}/{branch}", self.name),
            None => format!(
                "refs/plans/remotes/{}/{}",
                self.name,
                name.trim_start_matches("refs/plans/")
            ),
        }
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

/// A branch hides an archived session of the same name.
pub(super) fn places(repo: &Repo, branches: &str, archive: &str) -> Result<Places> {
    let mut places = Places::new();
    for (prefix, archived) in [(archive, true), (branches, false)] {
        let refs = repo.refs_under(prefix)?.into_iter();
        places.extend(
            refs.filter_map(|(name, tip)| Some((name.parse().ok()?, Place { tip, archived }))),
        );
    }
    Ok(places)
}

fn wait_for_turn(repo: &Repo) -> Result<File> {
    let (path, started) = (repo.shared_dir().join("syncing"), Instant::now());
    let locking = || format!("lock {}", path.display());
    let open = |()| {
        File::options()
            .create(true)
            .read(true)
            .append(true)
            .open(&path)
    };
    let file = fs::create_dir_all(repo.shared_dir())
        .and_then(open)
        .trying(locking)?;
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

impl Repo {
    /// The remote `name`, or else the default one.
    pub fn remote_named(&self, name: Option<&str>) -> Result<&str> {
        Ok(match name {
            None => self.default_remote()?.ok_or(SyncError::NoRemote)?,
            Some(name) => {
                let known = self.config()?.remotes().find(|&remote| remote == name);
                known.ok_or_else(|| SyncError::UnknownRemote(name.to_owned()))?
            }
        })
    }

    /// The name that `remote` has for the trusted branch, if it is one of that remote's.
    pub fn trusted_branch_on(&self, remote: &str) -> Result<Option<String>> {
        let Some((name, _)) = &self.trusted()?.branch else {
            return Ok(None);
        };
        let direct = self.raw().find_reference(name)?.resolve()?;
        Ok(direct
            .name()?
            .strip_prefix(&format!("refs/remotes/{remote}/"))
            .map(str::to_owned))
    }
}
