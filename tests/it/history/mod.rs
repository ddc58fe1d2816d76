//! Todos and history that survive restart, fork, compaction and transfer.

mod fresh_clone;
mod notes;
mod sessions;
mod todos;
mod transfer;
mod why;
