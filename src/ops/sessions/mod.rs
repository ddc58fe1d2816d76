//! Starting, switching, reading, searching and archiving sessions.

mod archive;
mod context;
mod forks;
mod inspect;
mod notes;
mod records;
mod search;
mod switching;
mod waiting;
mod why;

pub use archive::{archive, archive_finished, unarchive};
pub use context::{AgentContext, agent_context, continuation_within, decision_context};
pub use forks::{ForkNode, ForkTrees, fork_trees};
pub use inspect::{
    Comparison, InspectError, LogEntry, Shown, Which, compare, list_revisions, log, show, status_at,
};
pub use notes::{add_note, compact, conversation, path_summary};
pub use records::PlanRecord;
pub use search::{SessionPlan, plans_of, search, with_plans};
pub use switching::{fork, start, switch, switch_back};
pub use waiting::{WaitingPlan, waiting_elsewhere};
pub use why::{Answer, Cause, Link, Question, UnfetchedPlan, why};
