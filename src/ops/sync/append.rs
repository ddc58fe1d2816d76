//! Recording an event that holds only once the remote has taken it.

use super::push::Outgoing;
use super::remote::Remote;
use super::round::{ROUNDS, Syncing};
use super::{Options, SyncError};
use crate::base::error::{Error, Result};
use crate::git::program::Pushed;
use crate::git::{Change, Repo, StoreError};
use crate::model::session::{SessionName, State, Status};

impl Repo {
    /// [`Repo::append`] with the remote as the judge of races, if the session is on one.
    pub fn append_shared(
        &self,
        name: &SessionName,
        mut decide: impl FnMut(&State) -> Result<Option<Change>>,
    ) -> Result<Status> {
        let Some(remote) = Remote::holding(self, name)? else {
            return Ok(self.append(name, decide)?.status);
        };
        let options = Options {
            only: Some(name.clone()),
            whole_or_nothing: true,
            ..Options::default()
        };
        let sync = || Syncing::run(self, &remote, &options).and_then(|synced| synced.whole());
        let mut refused = None;
        for _ in 0..ROUNDS {
            sync().map_err(unconfirmed)?;
            let repo = self.reopen()?;
            let session = repo.find(name)?;
            if session.archived {
                return Err(StoreError::Archived(session.name).into());
            }
            if let Some((_, said)) = refused.take().filter(|(tip, _)| *tip == session.tip) {
                return Err(SyncError::Unconfirmed(said).into());
            }
            let mut state = repo.state(&session)?;
            let Some(change) = decide(&state)? else {
                return Ok(state.status(name));
            };
            repo.extend(&mut state, &change)?;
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
                Pushed::Moved => {
                    // The event holds. If a writer here got ahead of it, any sync puts the two in order.
                    if repo.publish(name, Some(session.tip), &state)?.is_none() {
                        sync().ok();
                    }
                    return Ok(state.status(name));
                }
                // A twin, with our name and our clock, made the very same commit first.
                Pushed::Unchanged => {}
                Pushed::Failed(said) => refused = Some((session.tip, said)),
            }
        }
        Err(SyncError::Contended.into())
    }
}

fn unconfirmed(error: Error) -> Error {
    match error.as_a() {
        Some(SyncError::Unreachable { .. } | SyncError::NotTaken { .. }) => {
            SyncError::Unconfirmed(error.to_string()).into()
        }
        _ => error,
    }
}
