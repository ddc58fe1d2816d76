//! The rules for changing a list.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::{Priority, TodoItem, TodoStatus, WrittenTodo};
use crate::base::error::{Advice, Class, Explain, Result};

pub const MAX_ITEMS: usize = 100_000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TodoError {
    #[error("two todos have the id {0:?}")]
    RepeatedId(String),
    #[error("the todos {0:?} and {1:?} are both in progress")]
    TwoInProgress(String, String),
    #[error("there is no todo with the id {0:?}")]
    Unknown(String),
    #[error("a list has at most {MAX_ITEMS} todos, in at most 64 MiB")]
    TooMany,
    #[error("the stored todo list cannot be read: {0}")]
    Unreadable(String),
}

impl Explain for TodoError {
    fn advice(&self) -> Advice {
        match self {
            Self::RepeatedId(_) => {
                Class::Input.advise("repeated_id", "give each todo its own id; nothing was changed")
            }
            Self::TwoInProgress(..) => {
                Class::Input.advise("two_in_progress", "only one may be `in_progress`; nothing was changed")
            }
            Self::Unknown(_) => Class::Refused.advise("unknown_todo", "`git plan todo` shows the ids"),
            Self::TooMany => Class::Input.advise(
                "too_many_todos",
                "`git plan todo clear` empties the list; `git plan todo log` keeps it",
            ),
            Self::Unreadable(_) => Class::Unknown.advise(
                "invalid_todos",
                "`git plan todo log` shows earlier lists, and `git plan todo restore` brings one back",
            ),
        }
    }
}

/// The clock and the random numbers for one change, which the rules cannot get themselves.
pub struct TodoClock {
    /// ISO 8601.
    pub now: String,
    pub random: fastrand::Rng,
}

impl TodoClock {
    /// A short id for a list of `items`. It is random, so that two clones do not pick the same one.
    fn new_id(&mut self, items: usize, is_taken: impl Fn(&str) -> bool) -> String {
        const LETTERS: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
        let length = if items < 500 { 4 } else { 6 };

        loop {
            let letter = |_| char::from(LETTERS[self.random.usize(..LETTERS.len())]);
            let id: String = (0..length).map(letter).collect();
            if !is_taken(&id) {
                return id;
            }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct TodoList {
    todos: Vec<TodoItem>,
}

/// What a write did to the stored items that it left out, by id.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Replaced {
    /// Open ones, now completed.
    pub omitted: Vec<String>,
    /// Removed, for a clean slate.
    pub dropped: Vec<String>,
    /// Left as they are, since the writer had not seen them.
    pub kept: Vec<String>,
}

impl TodoList {
    /// Refuses too many items, a repeated id, and two in progress.
    pub fn new(todos: Vec<TodoItem>) -> Result<Self, TodoError> {
        if todos.len() > MAX_ITEMS {
            return Err(TodoError::TooMany);
        }

        let mut ids = HashSet::with_capacity(todos.len());
        if let Some(repeated) = todos.iter().find(|item| !ids.insert(item.id.as_str())) {
            return Err(TodoError::RepeatedId(repeated.id.clone()));
        }

        let mut active = todos
            .iter()
            .filter(|item| item.status == TodoStatus::InProgress);
        if let (Some(first), Some(second)) = (active.next(), active.next()) {
            return Err(TodoError::TwoInProgress(
                first.id.clone(),
                second.id.clone(),
            ));
        }
        Ok(Self { todos })
    }

    pub fn items(&self) -> &[TodoItem] {
        &self.todos
    }

    pub fn completed(&self) -> usize {
        self.todos
            .iter()
            .filter(|item| item.status == TodoStatus::Completed)
            .count()
    }

    /// Replaces the whole list. Stored items that are left out are kept as completed, or dropped if
    /// all that is written is completed. One whose id is not in `seen` was not left out, and stays.
    pub fn replace(
        &mut self,
        written: &[WrittenTodo],
        seen: Option<&HashSet<String>>,
        moment: &mut TodoClock,
    ) -> Result<Replaced> {
        if written.len() > MAX_ITEMS {
            return Err(TodoError::TooMany.into());
        }

        let written = written
            .iter()
            .cloned()
            .enumerate()
            .map(|(index, item)| item.checked(index))
            .collect::<Result<Vec<_>, _>>()?;
        let mut todos = self.identify(written, moment);
        let clean_slate = todos
            .iter()
            .all(|item| item.status == TodoStatus::Completed);
        let named: HashSet<_> = todos.iter().map(|item| item.id.clone()).collect();

        let mut replaced = Replaced::default();
        let left_out = self.todos.iter().filter(|item| !named.contains(&item.id));
        for mut item in left_out.cloned() {
            if seen.is_some_and(|seen| !seen.contains(&item.id)) {
                replaced.kept.push(item.id.clone());
            } else if clean_slate {
                replaced.dropped.push(item.id);
                continue;
            } else if item.status != TodoStatus::Completed {
                replaced.omitted.push(item.id.clone());
                item.set_status(TodoStatus::Completed, &moment.now);
                item.omitted = true;
            }
            todos.push(item);
        }

        *self = Self::new(todos)?;
        Ok(replaced)
    }

    /// Matches each written item with the stored one that it is, and fills in what it leaves out.
    fn identify(&self, written: Vec<WrittenTodo>, moment: &mut TodoClock) -> Vec<TodoItem> {
        let by_id: HashMap<_, _> = self
            .todos
            .iter()
            .map(|item| (item.id.as_str(), item))
            .collect();
        let mut taken: HashSet<_> = written.iter().filter_map(|item| item.id.clone()).collect();

        let mut by_content: HashMap<_, Vec<_>> = HashMap::new();
        for item in self
            .todos
            .iter()
            .rev()
            .filter(|item| !taken.contains(&item.id))
        {
            by_content
                .entry(item.content.as_str())
                .or_default()
                .push(item);
        }

        let count = written.len() + self.todos.len();
        let identify = |item: WrittenTodo| {
            let stored = match &item.id {
                Some(id) => by_id.get(id.as_str()).copied(),
                None => by_content.get_mut(item.content.as_str()).and_then(Vec::pop),
            };
            let known = item.id.clone().or(stored.map(|stored| stored.id.clone()));
            let id = known.unwrap_or_else(|| {
                moment.new_id(count, |id| taken.contains(id) || by_id.contains_key(id))
            });
            taken.insert(id.clone());
            merge(id, item, stored, &moment.now)
        };
        written.into_iter().map(identify).collect()
    }

    /// Adds a pending item, and returns its id.
    pub fn add(
        &mut self,
        content: &str,
        priority: Option<Priority>,
        moment: &mut TodoClock,
    ) -> Result<String> {
        if self.todos.len() == MAX_ITEMS {
            return Err(TodoError::TooMany.into());
        }

        let mut written = WrittenTodo {
            priority,
            ..WrittenTodo::new(content, TodoStatus::Pending)
        };
        written
            .clean()
            .map_err(|problem| problem.within("the new todo"))?;

        let id = moment.new_id(self.todos.len(), |id| {
            self.todos.iter().any(|item| item.id == id)
        });
        self.todos
            .push(merge(id.clone(), written, None, &moment.now));
        Ok(id)
    }

    /// Starting an item moves the one that was in progress back to pending.
    pub fn set_status(
        &mut self,
        id: &str,
        status: TodoStatus,
        now: &str,
    ) -> Result<&TodoItem, TodoError> {
        let at = self
            .todos
            .iter()
            .position(|item| item.id == id)
            .ok_or_else(|| TodoError::Unknown(id.to_owned()))?;

        for (index, item) in self.todos.iter_mut().enumerate() {
            let wanted = match item.status {
                _ if index == at => status,
                TodoStatus::InProgress if status == TodoStatus::InProgress => TodoStatus::Pending,
                _ => continue,
            };
            if item.status != wanted || item.omitted {
                item.set_status(wanted, now);
            }
        }
        Ok(&self.todos[at])
    }
}

fn merge(id: String, written: WrittenTodo, stored: Option<&TodoItem>, now: &str) -> TodoItem {
    let WrittenTodo {
        content,
        status,
        priority,
        created_at,
        updated_at,
        ..
    } = written;
    let priority = priority
        .or(stored.map(|stored| stored.priority))
        .unwrap_or(Priority::Medium);
    let same = stored.filter(|stored| {
        stored.content == content && stored.status == status && stored.priority == priority
    });

    // A time that was only copied from the last read says nothing about this change.
    let updated_at =
        updated_at.filter(|given| stored.is_none_or(|stored| stored.updated_at != *given));

    TodoItem {
        id,
        content,
        status,
        priority,
        created_at: created_at
            .or(stored.map(|stored| stored.created_at.clone()))
            .unwrap_or_else(|| now.to_owned()),
        updated_at: updated_at
            .or(same.map(|same| same.updated_at.clone()))
            .unwrap_or_else(|| now.to_owned()),
        omitted: same.is_some_and(|same| same.omitted),
    }
}
