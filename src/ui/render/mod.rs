//! Views of what the workflows return. Each is a function from values to text.

pub mod diff;
pub mod graph;
pub mod history;
mod look;
pub mod markdown;
pub mod outcome;
pub mod report;
pub mod review;
pub mod signers;
pub mod status;
pub mod steps;
pub mod sync;
pub mod todo;

pub use look::{Ink, Look, width};
