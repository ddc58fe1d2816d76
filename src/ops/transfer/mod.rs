//! Sessions out to JSON Lines, and back in.

mod export;
mod import;

pub use import::{Imported, Progress};
