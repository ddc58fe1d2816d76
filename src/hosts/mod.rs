//! The agent hosts: answering their hooks, and setting them up.

pub mod hook;
pub mod setup;
