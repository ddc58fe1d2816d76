//! A session: its events, and the state that they add up to. Pure.
//!
//! Two folds run side by side over a branch's commits. [`History`] checks that the events are in a
//! possible order and knows nothing of keys. [`Authority`] holds the approvals against whoever is
//! trusted today, and alone decides whether a plan may be carried out. [`State`] is the pair.

mod authority;
mod commit;
mod continuation;
mod event;
mod history;
pub mod message;
mod names;
mod refusal;
pub mod rules;
mod state;
mod status;
mod view;

pub use authority::{Approval, Authority, Judgement, Quorum, Verdict, Vote};
pub use commit::{Commit, ObjectId};
pub use event::{Comment, Event, Evidence, Role, Run, Target, Touched};
pub use history::{Fault, History, Live, PlanFile, Revision};
pub use names::{AgentName, SessionName};
pub use refusal::Refusal;
pub use state::State;
pub use status::{
    Brief, Closed, EvidenceKind, Mode, OpenComment, Outcome, Phase, PlanRef, Progress,
    RejectedAmendment, Status, StepEvidence, StepState, StepStatus,
};
pub use view::{brief_of, status_of};
