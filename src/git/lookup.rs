//! Finding the session that a name or a worktree means, and saying why there is none.

use super::{Repo, SessionRef, StoreError, deleted, listing, local, locate_session};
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

/// This worktree's session. One that was archived, or deleted once it had finished, is none.
/// One that was deleted before that is a [`StoreError::Deleted`].
pub fn current_session(repo: &Repo) -> Result<Option<SessionRef>> {
    let Some(name) = local::current_session_name(repo)? else {
        return Ok(None);
    };
    let Some(tip) = repo.tip(&name.branch())? else {
        deleted::check_not_deleted(repo, &name)?;
        return Ok(None);
    };

    Ok(Some(SessionRef {
        name,
        tip,
        archived: false,
    }))
}
