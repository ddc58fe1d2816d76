//! Sessions as JSON Lines, in the shape that other agents use for theirs. Pure.

mod entry;
mod foreign;
mod read;

pub use entry::{
    EntryBody, Header, Object, Rebuild, Resolution, SharedPlan, TranscriptEntry, VERSION,
    shared_view,
};
pub use foreign::ForeignSession;
pub use read::{MAX_LINE, Transcript, TranscriptLine, at_line};
