//! Sessions out to JSON Lines, and back in.

mod export;
mod import;
mod rebuild;

pub use export::export;
pub use import::{ImportedTranscript, import_transcript};
