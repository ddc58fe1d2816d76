//! Every integration test, built as one binary.

mod guard;
mod import;
mod sync;
mod verify;
mod web;
