//! Sharing sessions through a remote.
//!
//! A sync is one or more rounds. A round fetches, settles each session against the remote's, moves the
//! local refs, and pushes. Only a race makes another round necessary. Every ref moves by
//! compare-and-swap and only once all that it leaves behind is kept, so a sync can stop anywhere.

mod append;
mod code;
mod copies;
mod deleted;
mod dropped;
mod error;
mod fit;
mod ledger;
mod line;
mod local;
mod merges;
mod options;
mod place;
mod published;
mod push;
mod remote;
mod report;
mod round;
mod selection;
mod settle;
mod shared;
mod todo_merge;
mod todos;

pub use append::{append_shared, append_to_each, append_with_code};
pub use code::{fetch_code, push_code};
pub use copies::comment_sources;
pub use dropped::sessions_keeping_dropped_commits;
pub use options::{Overtaken, Resigner, SyncOptions};
pub use remote::{remote_named, trusted_branch_on};
pub use report::{Exchange, Kept, Synced, TodoExchange};
pub use round::{fetch_sessions, sync_sessions};
pub use selection::kept_from;
pub use shared::{Sharing, sharing_of};
