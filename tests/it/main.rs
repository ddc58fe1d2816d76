//! Every integration test, built as one binary.

mod guard;
mod import;
pub mod shell;
mod sync;
mod verify;
mod web;
