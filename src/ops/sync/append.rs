//! Recording an event that holds only once the remote has taken it.

use super::push::Outgoing;
use super::remote::Remote;
use super::round::{ROUNDS, Syncing};
use super::{SyncError, SyncOptions};
use crate::base::error::{Error, Result};
use crate::git;
use crate::git::program::PushOutcome;
use crate::git::{NewEvent, Repo, StoreError};
use crate::model::session;
use crate::model::session::{SessionName, State, Status};

/// `append_event` with the remote as the judge of races, if the session is on one.
pub fn append_shared(
    repo: &Repo,
    name: &SessionName,
    mut decide: impl FnMut(&State) -> Result<Option<NewEvent>>,
) -> Result<Status> {
    let Some(remote) = Remote::holding(repo, name)? else {
        return Ok(git::append_event(repo, name, decide)?.status);
    };
    let options = SyncOptions {
        only: Some(name.clone()),
        whole_or_nothing: true,
        ..SyncOptions::default()
    };
    let sync = || Syncing::run(repo, &remote, &options).and_then(|synced| synced.whole());
    let mut refused = None;
    for _ in 0..ROUNDS {
        sync().map_err(unconfirmed)?;
        let repo = repo.reopen()?;
        let session = git::find_session(&repo, name)?;
        if session.archived {
            return Err(StoreError::Archived(session.name).into());
        }
        if let Some((_, said)) = refused.take().filter(|(tip, _)| *tip == session.tip) {
            return Err(SyncError::Unconfirmed(said).into());
        }
        let mut state = git::session_state(&repo, &session)?;
        let Some(change) = decide(&state)? else {
            return Ok(session::status_of(&state, name));
        };
        git::extend_session(&repo, &mut state, &change)?;
        let outgoing = Outgoing {
            name: name.branch(),
            tip: state.history.tip,
            replaces: None,
        };
        match remote
            .transport(&repo)
            .push(&[outgoing.refspec()])?
            .of(&outgoing.name)
        {
            PushOutcome::Moved => {
                // The event holds. If a writer here got ahead of it, any sync puts the two in order.
                if git::publish_session(&repo, name, Some(session.tip), &state)?.is_none() {
                    sync().ok();
                }
                return Ok(session::status_of(&state, name));
            }
            // A twin, with our name and our clock, made the very same commit first.
            PushOutcome::Unchanged => {}
            PushOutcome::Failed(said) => refused = Some((session.tip, said)),
        }
    }
    Err(SyncError::Contended.into())
}

fn unconfirmed(error: Error) -> Error {
    match error.as_a() {
        Some(SyncError::Unreachable { .. } | SyncError::NotTaken { .. }) => {
            SyncError::Unconfirmed(error.to_string()).into()
        }
        _ => error,
    }
}
