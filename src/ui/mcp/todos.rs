//! The tools for the agent's own list: `todo_read` and `todo_write`.

use std::collections::{HashMap, HashSet};

use serde_json::json;

use super::arguments::TodoWriteArguments;
use super::reply::Reply;
use crate::base::error::Result;
use crate::model::session::AgentName;
use crate::model::todo::{TodoList, WrittenTodo};
use crate::ops::conversations::{self, Conversation};
use crate::ops::{Workspace, todos};
use crate::ui::render;

/// The ids of the todos that this client knows of, so that a write cannot leave out one that it never saw.
#[derive(Default)]
pub(super) struct SeenTodos {
    ids: HashMap<AgentName, HashSet<String>>,
    /// Whether the client has read a list itself. Until then it knows only what a hook told it at its start.
    has_read: bool,
}

impl SeenTodos {
    /// Takes the list as it is now for known to the client.
    pub fn note(&mut self, workspace: &Workspace, conversation: &Conversation) -> Result<TodoList> {
        let agent = conversations::list_to_read(workspace, conversation)?;
        let list = todos::list(workspace, &agent)?;
        self.ids.insert(agent, ids(&list));
        Ok(list)
    }

    pub fn read(&mut self, workspace: &Workspace, conversation: &Conversation) -> Result<Reply> {
        let list = self.note(workspace, conversation)?;
        self.has_read = true;

        let advice = if list.items().is_empty() {
            "No tasks."
        } else {
            "Change the list with todo_write, giving all of it."
        };
        Ok(Reply::new(workspace, &list, advice))
    }

    pub fn write(
        &mut self,
        workspace: &Workspace,
        conversation: &Conversation,
        arguments: TodoWriteArguments,
    ) -> Result<Reply> {
        let items = WrittenTodo::list(arguments.todos)?;
        let own_list = conversations::list_to_read(workspace, conversation)?;
        let read = self.ids.get(&own_list).filter(|_| self.has_read);

        let agent = conversations::list_to_replace(workspace, conversation, &items, read)?;
        let written = todos::write(workspace, &agent, &items, self.ids.get(&agent))?;

        let mut seen = ids(&written.list);
        for unseen in &written.replaced.kept {
            seen.remove(unseen);
        }
        self.ids.insert(agent, seen);

        let mut advice = render::todo::replaced(&written.replaced);
        let items = written.list.items();
        advice += if items.is_empty() {
            "No tasks."
        } else {
            "Mark each item completed as soon as it is."
        };

        // The writer knows the contents.
        let states = items
            .iter()
            .map(|item| json!({"id": item.id, "status": item.status}));
        let mut changed = json!(written.replaced);
        changed["todos"] = states.collect();
        Ok(Reply::new(workspace, &changed, advice))
    }
}

fn ids(list: &TodoList) -> HashSet<String> {
    list.items().iter().map(|item| item.id.clone()).collect()
}
