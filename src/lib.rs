//! Plans for coding agents and people, kept in git.

pub mod cli;
pub mod error;
pub mod forge;
pub mod guard;
pub mod hooks;
pub mod import;
pub mod lint;
pub mod mcp;
pub mod plan;
pub mod policy;
pub mod process;
pub mod render;
pub mod session;
pub mod setup;
pub mod signing;
pub mod store;
pub mod sync;
#[cfg(test)]
mod testing;
pub mod text;
pub mod todo;
pub mod transcript;
pub mod verify;
pub mod web;
pub mod workflow;
