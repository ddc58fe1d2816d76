//! Starting, switching, reading, searching and archiving sessions.

mod archive;
mod inspect;
mod notes;
mod search;
mod switching;

pub use archive::{archive, archive_finished, unarchive};
pub use inspect::{
    Comparison, InspectError, LogEntry, Shown, Which, compare, list_revisions, log, show, status_at,
};
pub use notes::{
    AgentContext, add_note, agent_context, compact, conversation, path_summary, said_in,
};
pub use search::{ForkNode, PlanRecord, fork_tree, search, why};
pub use switching::{fork, start, switch};
