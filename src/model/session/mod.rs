//! A session: its events, and the state that they add up to. Pure.
//!
//! Two folds run side by side over a branch's commits. [`History`] checks that the events are in a
//! possible order and knows nothing of keys. `Authority` holds the approvals against whoever is
//! trusted today, and alone decides whether a plan may be carried out. [`State`] is the pair.

mod amendment;
mod anchor;
mod approval;
mod authority;
mod closed;
mod commit;
mod continuation;
mod decisions;
mod event;
mod fault;
mod history;
mod live;
pub mod message;
mod names;
mod notes;
mod phase;
mod progress;
mod quotation;
mod refusal;
mod revision;
pub mod rules;
mod state;
mod status;
mod step;
mod thread;
mod threads;
mod view;

pub use amendment::AmendmentReason;
pub use anchor::step_at;
pub use approval::{Approval, Judgement, Quorum, Verdict, Vote};
pub use authority::RejectedAmendment;
pub use closed::{Closed, PROVED, ProofReport};
pub use commit::{Commit, ObjectId};
pub use decisions::{DecisionKind, LastDecision, Remark};
pub use event::{Comment, Event, Evidence, Proof, Role, Run, Target, Touched};
pub use fault::{Fault, NEWEST_FORMAT};
pub use history::History;
pub use live::Live;
pub use names::{AgentName, SessionName};
pub use notes::Note;
pub use phase::{Mode, Outcome, Phase};
pub use quotation::{Quotation, QuotedFile, Surroundings};
pub use refusal::Refusal;
pub use revision::{PlanFile, PlanRef, Revision};
pub use state::{State, StepInHand};
pub use status::{Brief, Status};
pub use step::{EvidenceKind, Progress, StepEvidence, StepState, StepStatus};
pub use thread::{DraftLine, Thread, ThreadReply, ThreadState};
pub use threads::Threads;
pub use view::{brief_of, status_of};
