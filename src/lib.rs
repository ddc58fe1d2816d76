//! Plans for coding agents and people, kept in git.

pub mod base;
pub mod forge;
pub mod git;
pub mod hosts;
pub mod model;
pub mod ops;
pub mod system;
#[cfg(test)]
mod testing;
pub mod ui;
