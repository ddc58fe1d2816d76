//! Child processes. No other module starts one.

pub mod check;
pub mod git;
pub mod keys;
pub mod remote;
mod run;
pub mod sandbox;
pub mod scratch;
pub mod user;

pub use run::{ProcessError, Running, capture, succeed};
