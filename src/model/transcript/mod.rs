//! Sessions as JSON Lines, in the shape that other agents use for theirs. Pure.

mod entry;
mod foreign;
mod read;

pub use entry::{
    Body, Entry, Header, Object, Rebuild, Resolution, SharedPlan, VERSION, shared_view,
};
pub use foreign::{Foreign, Translation};
pub use read::{Line, MAX_LINE, Transcript, at_line};
