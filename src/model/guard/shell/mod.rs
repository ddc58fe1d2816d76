//! What a shell command line would do, worked out without running it.
//!
//! [`crate::model::shell`] flattens the line into operations, and `judge` looks each of them up in
//! the tables in `known`. Whatever is not understood may write.

mod call;
mod changes;
mod confining;
mod effect;
mod judge;
mod known;
mod person;
mod powershell;
mod powershell_command;
mod sed;
mod sql;
mod tampering;
#[cfg(test)]
mod tests;
mod usage;

pub use confining::{confine_commands, confine_line, is_confined_line, running_part};
pub use effect::{ChangeKind, PathChange, ShellDoubt, ShellEffect, Tampering};
pub use judge::{ShellContext, effects, only_reads, powershell_effects};
