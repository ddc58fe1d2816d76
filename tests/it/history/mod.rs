//! Todos and history that survive restart, fork, compaction and transfer.

mod notes;
mod sessions;
mod todos;
mod transfer;
