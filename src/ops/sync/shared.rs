//! Whether a session is shared, and how much of it has not been sent. It uses no network.

use super::ledger::agreed_place;
use super::place::tracking;
use crate::base::error::Result;
use crate::git::{self, Repo};
use crate::model::session::{ObjectId, SessionName};

pub struct Sharing {
    pub remote: String,
    /// The events here that the remote lacked when it was last asked.
    pub unsent: usize,
}

/// The first remote that has had the session `name`. Another session under that name does not count.
pub fn sharing_of(repo: &Repo, name: &SessionName) -> Result<Option<Sharing>> {
    let default = repo.default_remote()?;

    for remote in default.into_iter().chain(repo.config()?.remotes()) {
        let Some(theirs) = last_seen(repo, remote, name)? else {
            continue;
        };

        let unsent = match git::locate_session(repo, name)? {
            Some(ours) if ours.tip != theirs => {
                if !git::have_one_start(repo, ours.tip, theirs)? {
                    continue;
                }
                git::commits_between(repo, &[theirs], &[ours.tip])?.len()
            }
            Some(_) | None => 0,
        };
        let remote = remote.to_owned();
        return Ok(Some(Sharing { remote, unsent }));
    }
    Ok(None)
}

fn last_seen(repo: &Repo, remote: &str, name: &SessionName) -> Result<Option<ObjectId>> {
    if let Some(tip) = repo.tip(&tracking(remote, &name.branch()))? {
        return Ok(Some(tip));
    }

    match agreed_place(repo, remote, name)? {
        Some(agreed) if git::has_commit(repo, agreed.tip)? => Ok(Some(agreed.tip)),
        Some(_) | None => Ok(None),
    }
}
