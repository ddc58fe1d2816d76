//! Git as the store: objects, refs, and the few local files under the git directory.

mod base;
mod binding;
mod bulk;
mod cache;
mod code_branch;
mod commits;
mod config;
mod deleted;
mod error;
mod events;
mod folder;
mod follow;
mod graph;
mod hasher;
mod line_diff;
mod listing;
mod local;
mod lookup;
mod objects;
mod own_commits;
mod ownership;
mod parallel;
pub mod program;
mod receipts;
mod recent;
mod ref_list;
mod ref_lock;
mod reflog;
mod refs;
mod replay;
mod repo;
mod sessions;
mod sharing;
mod signing;
pub mod snapshot;
mod stays;
mod survey;
mod todos;
mod trust;
mod unrelated;
mod walk;
mod worktree;

// The repository and its settings.
pub use config::{Config, parse_bool};
pub use error::StoreError;
pub use local::{lock_writers, sharing_of, write_local_file, write_private_file};
pub use parallel::read_in_parallel;
pub use repo::Repo;
pub use sharing::Sharing;

// Objects and ancestry.
pub use bulk::{
    commit_from_bytes, keep_commits, new_objects, object_bytes, staging_repo, write_exported,
};
pub use commits::{author_identity, author_name, rewrite_commit, rewrite_exported_commit};
pub use graph::{commits_between, has_commit, is_cut, merge_bases, newest_shared, reaches};
pub use line_diff::line_diff;

// Refs and worktrees.
pub use code_branch::{code_branch, stand_in_for, stands_in_for};
pub use own_commits::commits_made_on_branch;
pub use receipts::is_trusted_branch;
pub use ref_list::{code_branches_under, refs_under, refs_where};
pub use reflog::creation_of;
pub use refs::{RefUpdate, Swap, keep_last_tip, swap_refs};
pub use worktree::{checked_out_branches, is_ignored, move_branch, worktree_of_branch, worktrees};

// Finding and reading sessions.
pub use deleted::{check_not_deleted, deleted_sessions, forget_deleted_and_finished};
pub use listing::{ListedSession, list_newest_copies, list_remote_sessions, list_sessions};
pub use lookup::find_session;
pub use replay::{replay, replay_commit};
pub use sessions::{
    SessionRef, is_known_step_file, locate_session, session_brief, session_marks, session_state,
    session_status, take_up_continuation, with_branch,
};
pub use survey::survey_sessions;
pub use unrelated::{EventSearch, TipSieve};
pub use walk::{
    Chain, have_one_start, hidden_event, is_session, newest_merged_event, session_chain,
};

// The session that a worktree is on.
pub use binding::{branches_of, previous_session, replace_session};
pub use follow::{
    Search, current_session, current_session_name, search_session, set_current_session,
};

// Writing events and todo lists.
pub use events::{
    NewEvent, append_event, begin_session, create_session, extend_session, publish_session,
    state_at_start,
};
pub use todos::{todos_at, update_todos, write_todos};

// Keys, and who may approve.
pub use signing::{approver_key, offer_allowed_signers, signing_with, write_allowed_signers};
pub use trust::{
    Trusted, for_display, own_keys, past_policies, set_former_keys, trusted, trusted_at,
};
