//! An agent's todo list: its items, the rules for changing it, and its file. Pure.

mod file;
mod item;
mod list;
#[cfg(test)]
mod tests;

pub use file::{MAX_FILE, PATH};
pub use item::{Item, Priority, TodoStatus, Written};
pub use list::{List, MAX_ITEMS, Moment, Replaced, TodoError};
