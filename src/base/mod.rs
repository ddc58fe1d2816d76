//! What text may hold, and what a failure is.

pub mod error;
pub mod text;
