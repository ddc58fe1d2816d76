//! An agent's todo list: its items, the rules for changing it, and its file. Pure.

mod file;
mod item;
mod list;
#[cfg(test)]
mod tests;

pub use file::{MAX_FILE, PATH, from_file, to_file};
pub use item::{Priority, TodoItem, TodoStatus, WrittenTodo};
pub use list::{MAX_ITEMS, Replaced, TodoClock, TodoError, TodoList};
