//! Connects agent hosts to `git plan`, and checks that they are connected.

mod commands;
mod doctor;
mod error;
mod install;
mod rewrite;

pub use doctor::diagnose;
pub use install::{Setup, install, remove};
pub use rewrite::FileOutcome;
