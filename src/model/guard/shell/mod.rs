//! What a shell command line would do, worked out without running it.
//!
//! [`crate::model::shell`] flattens the line into operations, and `judge` looks each of them up in
//! the tables in `known`. Whatever is not understood may write.

mod awk;
mod effect;
mod judge;
mod known;
mod person;
mod sed;
#[cfg(test)]
mod tests;
mod usage;

pub use effect::{ShellDoubt, ShellEffect};
pub use judge::{ShellContext, effects};

pub use crate::model::shell::may_be_slow;
