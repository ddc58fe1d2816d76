//! Git as the store: objects, refs, and the few local files under the git directory.

mod base;
mod bulk;
mod cache;
mod commits;
mod config;
mod deleted;
mod error;
mod events;
mod graph;
mod listing;
mod local;
mod objects;
mod ownership;
pub mod program;
mod reflog;
mod refs;
mod replay;
mod repo;
mod sessions;
mod sharing;
mod signing;
pub mod snapshot;
mod todos;
mod trust;
mod walk;
mod worktree;

pub use bulk::{
    commit_from_bytes, keep_commits, new_objects, object_bytes, staging_repo, write_exported,
};
pub use commits::{author_identity, author_name, rewrite_commit, write_commit};
pub use config::{Config, parse_bool};
pub use deleted::{
    check_not_deleted, deleted_sessions, forget_deleted_and_finished, keep_last_tip,
};
pub use error::StoreError;
pub use events::{
    NewEvent, append_event, begin_session, create_session, extend_session, publish_session,
    state_at_start,
};
pub use graph::{commits_between, is_cut, merge_bases, newest_shared, reaches};
pub use listing::{ListedSession, list_remote_sessions, list_sessions};
pub use local::{
    current_session_name, lock_writers, set_current_session, write_local_file, write_private_file,
};
use objects::{id, oid};
pub use reflog::commits_made_on_branch;
pub use refs::{RefUpdate, Swap, swap_refs};
pub use replay::{replay, replay_commit};
pub use repo::Repo;
pub use sessions::{
    SessionRef, current_session, find_session, locate_session, session_brief, session_state,
    session_status,
};
pub use sharing::{Sharing, sharing_of};
pub use signing::{approver_key, offer_allowed_signers, signing_with, write_allowed_signers};
pub use todos::{todos_at, update_todos, write_todos};
pub use trust::{Trusted, past_policies, trusted, trusted_at};
pub use walk::{
    Chain, has_commit, have_one_start, hidden_event, is_session, newest_merged_event, session_chain,
};
pub use worktree::{checked_out_branches, move_branch, worktree_of_branch, worktrees};
