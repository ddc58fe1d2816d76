//! What every use case starts from: a repository, a caller, and the session that they mean.

use super::{Caller, Network, Unsynced};
use crate::base::error::Result;
use crate::base::text::Problem;
use crate::git;
use crate::git::{Repo, Search, SessionRef, StoreError};
use crate::model::session::{AgentName, Event, Mode, ObjectId, SessionName, State, Status};
use crate::system::process::check::Variable;

pub struct Workspace {
    pub repo: Repo,
    pub caller: Caller,
    /// A session named for this request, in place of the worktree's current one.
    pub chosen: Option<SessionName>,
    /// Only a surface that gives one has sessions synced unasked. A hook never does.
    pub network: Option<Network>,
    /// What the plan's commands get in place of this process's variables of the same names.
    pub variables: Vec<Variable>,
}

impl Workspace {
    /// `chosen` falls back on `GIT_PLAN_SESSION`.
    pub fn new(mut repo: Repo, caller: Caller, chosen: Option<SessionName>) -> Result<Self> {
        repo.writes_for_agent = caller != Caller::Person;

        let chosen = chosen
            .map(Ok)
            .or_else(|| from_env("GIT_PLAN_SESSION", SessionName::typed))
            .transpose()?;
        Ok(Self {
            repo,
            caller,
            chosen,
            network: None,
            variables: Vec::new(),
        })
    }

    pub fn with_network(mut self, network: Network) -> Self {
        self.network = Some(network);
        self
    }

    /// The same workspace, with the settings and the policy as they are now.
    pub fn reopen(&self) -> Result<Self> {
        let mut repo = self.repo.reopen()?;
        repo.writes_for_agent = self.repo.writes_for_agent;

        Ok(Self {
            repo,
            caller: self.caller.clone(),
            chosen: self.chosen.clone(),
            network: self.network.clone(),
            variables: self.variables.clone(),
        })
    }

    /// The failure to sync that the caller has not been told of yet.
    pub fn take_unsynced(&self) -> Option<Unsynced> {
        self.network.as_ref()?.take_unsynced()
    }

    /// The session that this request is about. It fails if that session's branch was deleted.
    pub fn meant_session(&self) -> Result<Option<SessionRef>> {
        match &self.chosen {
            Some(name) => git::find_session(&self.repo, name).map(Some),
            None => git::current_session(&self.repo),
        }
    }

    /// For work that needs no session, and goes on if the current one's branch was deleted. It follows
    /// no receipt, so a checkout that is only being verified has none.
    pub fn session_if_any(&self) -> Result<Option<SessionRef>> {
        match &self.chosen {
            Some(name) => git::find_session(&self.repo, name).map(Some),
            None => unless_deleted(git::search_session(&self.repo, Search::OwnWork), |_| true),
        }
    }

    /// Whether a session is named or current, and has not been deleted.
    pub fn has_session(&self) -> Result<bool> {
        Ok(unless_deleted(self.meant_session(), |_| true)?.is_some())
    }

    pub fn session(&self) -> Result<SessionRef> {
        Ok(self.meant_session()?.ok_or(StoreError::NoSession)?)
    }

    /// The sessions that may hold this worktree in plan mode: the chosen one and the current one.
    /// It fails if one of them was deleted while in plan mode.
    pub fn holding_sessions(&self) -> Result<[Option<SessionRef>; 2]> {
        let chosen = match &self.chosen {
            Some(name) => match git::locate_session(&self.repo, name)? {
                None => git::check_not_deleted(&self.repo, name).map(|()| None),
                found => Ok(found),
            },
            None => Ok(None),
        };
        Ok([
            unless_deleted(chosen, |mode| mode != Mode::Plan)?,
            unless_deleted(git::search_session(&self.repo, Search::Once), |mode| {
                mode != Mode::Plan
            })?,
        ])
    }

    pub fn state(&self) -> Result<State> {
        git::session_state(&self.repo, &self.session()?)
    }

    pub fn status(&self) -> Result<Status> {
        self.meant_session()?.map_or_else(
            || Ok(Status::default()),
            |session| git::session_status(&self.repo, &session),
        )
    }

    /// Appends the event that `decide` makes of the session's state.
    pub fn record(&self, mut decide: impl FnMut(&State) -> Result<Event>) -> Result<Status> {
        Ok(
            git::append_event(&self.repo, &self.session()?.name, |state| {
                Ok(Some(decide(state)?.into()))
            })?
            .status,
        )
    }

    /// `given`, else `GIT_PLAN_AGENT`, else a linked worktree's name, else `default`.
    pub fn agent(&self, given: Option<AgentName>) -> Result<AgentName> {
        let named = given
            .map(Ok)
            .or_else(|| from_env("GIT_PLAN_AGENT", str::parse))
            .transpose()?;
        Ok(named
            .unwrap_or_else(|| AgentName::nearest(self.repo.worktree_name().unwrap_or("default"))))
    }

    /// A commit in git's notation, where a session's name stands for its tip and `~2` counts back from ours.
    pub fn commit(&self, revision: &str) -> Result<ObjectId> {
        let meant = if revision.starts_with(['~', '^']) {
            self.repo
                .resolve(&format!("{}{revision}", self.session()?.tip))
        } else {
            let under = |prefix| self.repo.resolve(&format!("{prefix}{revision}"));
            under(SessionName::BRANCHES)
                .or_else(|_| under(""))
                .or_else(|_| under(SessionName::ARCHIVE))
        };
        Ok(meant.map_err(|_| StoreError::UnknownRevision(revision.to_owned()))?)
    }

    /// The state when `revision` was the tip.
    pub fn state_at(&self, revision: &str) -> Result<State> {
        git::replay(
            &self.repo,
            self.commit(revision)?,
            git::trusted(&self.repo)?,
            &mut |_, _, _| (),
        )
    }
}

/// Reads a session that was deleted in a mode that `ignores` accepts as no session.
pub(super) fn unless_deleted(
    session: Result<Option<SessionRef>>,
    ignores: impl Fn(Mode) -> bool,
) -> Result<Option<SessionRef>> {
    match session {
        Err(error)
            if error
                .as_a()
                .and_then(StoreError::deleted_in)
                .is_some_and(ignores) =>
        {
            Ok(None)
        }
        session => session,
    }
}

fn from_env<T>(
    name: &str,
    parse: impl Fn(&str) -> Result<T, Problem>,
) -> Option<Result<T, Problem>> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(parse(&value.to_string_lossy()).map_err(|problem| problem.within(name)))
}
