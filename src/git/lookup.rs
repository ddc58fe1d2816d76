//! Finding the session that a name means, and saying why there is none.

use super::{Repo, SessionRef, StoreError, deleted, listing, locate_session};
use crate::base::error::Result;
use crate::model::session::SessionName;

/// Like [`locate_session`], for a name that has to exist.
pub fn find_session(repo: &Repo, name: &SessionName) -> Result<SessionRef> {
    if let Some(session) = locate_session(repo, name)? {
        return Ok(session);
    }

    deleted::check_not_deleted(repo, name)?;
    let error = match listing::remote_with(repo, name)? {
        Some(remote) => StoreError::OnlyOnRemote {
            name: name.clone(),
            remote: remote.to_owned(),
        },
        None => StoreError::UnknownSession(name.clone()),
    };
    Err(error.into())
}
