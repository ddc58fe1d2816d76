//! Use cases: read the state, decide, append. They return values and print nothing, so that the
//! command line, the MCP server, the hooks and the review page all call the same ones.

mod archive;
pub mod authoring;
mod caller;
pub mod claims;
mod decide;
pub mod doctor;
mod inspect;
mod keys;
mod notes;
mod plan_mode;
mod revisions;
mod search;
mod sessions;
mod signers;
mod steps;
pub mod sync;
pub mod team;
mod todos;
mod touched;
pub mod transfer;
pub mod verify;
mod wait;
mod workspace;

pub use caller::{Caller, Person, PersonOnly};
pub use decide::{Approving, Review};
pub use inspect::{Comparison, Entry, InspectError, Shown, Which};
pub use keys::{KeyChoices, create_key, key_choices, use_key};
pub use notes::{Context, Note};
pub use revisions::{Amendment, Submission, Submitted};
pub use search::{Account, Node};
pub use signers::{AllowedSigners, write_allowed_signers};
pub use steps::{CheckFailed, Finished, Next};
pub use todos::{TodoAdded, TodoChange, TodosWritten};
pub use wait::{Decision, Waited};
pub use workspace::Workspace;
