//! Child processes.

pub mod sandbox;
