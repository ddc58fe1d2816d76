//! Reads Bash without running it.
//!
//! There is one parser and two views of what it read. [`Script`] keeps the structure that decides
//! an exit status: lists, pipelines and their commands. [`operations`] flattens a line into all
//! that it could run, set, read or write, however deeply that is nested.

mod operation;
mod parse;
mod script;
mod walk;
mod word;

pub use operation::{Operation, Stdin};
pub use parse::{MAX_DEPTH, SyntaxError, may_be_slow};
pub use script::{AndOrList, Pipeline, RunsIf, Script, SimpleCommand, Stage};
pub use walk::operations;
pub use word::Word;
