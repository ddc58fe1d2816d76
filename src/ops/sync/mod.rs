//! Sharing sessions through a remote.
//!
//! A sync is one or more rounds. A round fetches, settles each session against the remote's, moves the
//! local refs, and pushes. Only a race makes another round necessary. Every ref moves by
//! compare-and-swap and only once all that it leaves behind is kept, so a sync can stop anywhere.

mod append;
mod copies;
mod deleted;
mod dropped;
mod error;
mod fit;
mod ledger;
mod line;
mod local;
mod merges;
mod published;
mod push;
mod remote;
mod report;
mod round;
mod selection;
mod settle;
mod todo_merge;
mod todos;

pub use append::append_shared;
pub use error::SyncError;
pub use line::{Overtaken, Resigner};
pub use remote::{remote_named, trusted_branch_on};
pub use report::{Exchange, Kept, Misfit, Synced, TodoExchange, Trouble};
pub use selection::kept_from;

use self::remote::Remote;
use self::round::Syncing;
use crate::base::error::Result;
use crate::model::session::{ObjectId, SessionName};
use crate::ops::Workspace;

#[derive(Default)]
pub struct SyncOptions<'a> {
    /// This session alone, and not all of them.
    pub only: Option<SessionName>,
    /// Also push the sessions that are neither current nor shared yet.
    pub all: bool,
    pub todos: bool,
    /// Push again what the remote once had and has lost.
    pub restore: bool,
    /// Refuse a session of which something would have to be set aside.
    pub whole_or_nothing: bool,
    /// Without one, no approval is signed.
    pub approver: Option<Resigner<'a>>,
}

/// Where a session is, on one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct SessionPlace {
    tip: ObjectId,
    archived: bool,
}

impl SessionPlace {
    fn ref_name(self, session: &SessionName) -> String {
        if self.archived {
            session.archive()
        } else {
            session.branch()
        }
    }
}

/// Exchanges sessions with `remote`, or else the default one. A session in trouble holds up no other.
pub fn sync_sessions(
    workspace: &Workspace,
    remote: Option<&str>,
    options: &SyncOptions<'_>,
) -> Result<Synced> {
    Syncing::run(
        &workspace.repo,
        &Remote::open(&workspace.repo, remote)?,
        options,
    )
}
