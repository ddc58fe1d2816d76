//! An agent's todo list. It belongs to the agent, not to a session, and every earlier list is kept.

use std::collections::HashSet;

use serde::Serialize;

use super::Workspace;
use crate::base::error::{Advice, Class, Explain, Result};
use crate::base::text::{self, counted};
use crate::git;
use crate::model::session::{AgentName, ObjectId};
use crate::model::todo::{self, Priority, Replaced, TodoClock, TodoList, TodoStatus, WrittenTodo};

#[derive(Serialize)]
pub struct TodosWritten {
    #[serde(flatten)]
    pub list: TodoList,
    #[serde(flatten)]
    pub replaced: Replaced,
}

#[derive(Serialize)]
pub struct TodoAdded {
    pub id: String,
    #[serde(flatten)]
    pub list: TodoList,
}

/// One change to a list.
#[derive(Serialize)]
pub struct TodoChange {
    pub commit: ObjectId,
    pub subject: String,
    pub time: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} does not name an earlier todo list")]
struct UnknownList(String);

impl Explain for UnknownList {
    fn advice(&self) -> Advice {
        Class::Input.advise("unknown_revision", "`git plan todo log` shows the lists")
    }
}

pub fn list(workspace: &Workspace, agent: &AgentName) -> Result<TodoList> {
    let tip = workspace.repo.tip(&agent.todo_ref())?;
    git::todos_at(&workspace.repo, tip)
}

/// The list as it was at a commit of [`log`], or `~N` changes ago.
pub fn list_as_of(workspace: &Workspace, agent: &AgentName, revision: &str) -> Result<TodoList> {
    let repo = &workspace.repo;
    let unknown = || UnknownList(revision.to_owned());
    let commit = if revision.starts_with(['~', '^']) {
        repo.resolve(&(agent.todo_ref() + revision))
    } else {
        repo.resolve(revision)
    };
    let commit = commit.map_err(|_| unknown())?;

    let tree = repo.commit(commit)?.tree;
    if repo.entry(tree, todo::PATH)?.is_none() {
        return Err(unknown().into());
    }
    git::todos_at(repo, Some(commit))
}

/// The agents that have ever had a list.
pub fn agents(workspace: &Workspace) -> Result<Vec<AgentName>> {
    let refs = git::refs_under(&workspace.repo, AgentName::TODO_REFS)?;
    let names = refs.into_iter().filter_map(|(name, _)| name.parse().ok());
    Ok(names.collect())
}

/// Newest first.
pub fn log(workspace: &Workspace, agent: &AgentName) -> Result<Vec<TodoChange>> {
    let tip = workspace.repo.tip(&agent.todo_ref())?;

    let mut changes = Vec::new();
    for commit in workspace.repo.first_parents(tip) {
        let commit = commit?;
        changes.push(TodoChange {
            commit: commit.id,
            subject: commit.subject(),
            time: text::timestamp(commit.time),
        });
    }
    Ok(changes)
}

/// Applies `change` to the stored list. `change` returns the commit's subject, and is called again
/// if another writer came first.
pub fn change(
    workspace: &Workspace,
    agent: &AgentName,
    mut change: impl FnMut(&mut TodoList, &mut TodoClock) -> Result<String>,
) -> Result<TodoList> {
    git::update_todos(&workspace.repo, agent, |tip| {
        let mut list = git::todos_at(&workspace.repo, tip)?;
        let mut clock = TodoClock {
            now: text::timestamp(jiff::Timestamp::now().as_second()),
            random: fastrand::Rng::new(),
        };

        let subject = change(&mut list, &mut clock)?;
        Ok((list, subject))
    })
}

/// Replaces the list. `seen` is the ids that the writer has read, if it may have missed some.
pub fn write(
    workspace: &Workspace,
    agent: &AgentName,
    written: &[WrittenTodo],
    seen: Option<&HashSet<String>>,
) -> Result<TodosWritten> {
    let mut replaced = Replaced::default();
    let list = change(workspace, agent, |list, clock| {
        replaced = list.replace(written, seen, clock)?;
        let count = counted(list.items().len(), "todo");
        Ok(format!("Write {count}, {} completed", list.completed()))
    })?;
    Ok(TodosWritten { list, replaced })
}

pub fn add(
    workspace: &Workspace,
    agent: &AgentName,
    content: &str,
    priority: Option<Priority>,
) -> Result<TodoAdded> {
    let mut id = String::new();
    let list = change(workspace, agent, |list, clock| {
        id = list.add(content, priority, clock)?;
        Ok(subject("Add", content))
    })?;
    Ok(TodoAdded { id, list })
}

pub fn set_status(
    workspace: &Workspace,
    agent: &AgentName,
    id: &str,
    status: TodoStatus,
) -> Result<TodoList> {
    let verb = match status {
        TodoStatus::Pending => "Reopen",
        TodoStatus::InProgress => "Start",
        TodoStatus::Completed => "Complete",
    };

    change(workspace, agent, |list, clock| {
        let todo = list.set_status(id, status, &clock.now)?;
        Ok(subject(verb, &todo.content))
    })
}

/// Works even if the stored list cannot be read, as does [`restore`].
pub fn clear(workspace: &Workspace, agent: &AgentName) -> Result<TodoList> {
    git::update_todos(&workspace.repo, agent, |_| {
        Ok((TodoList::default(), "Clear the list".to_owned()))
    })
}

/// Makes an earlier list the latest. What it replaces stays in the log.
pub fn restore(workspace: &Workspace, agent: &AgentName, revision: &str) -> Result<TodoList> {
    let list = list_as_of(workspace, agent, revision)?;
    let subject = format!("Restore a list of {}", counted(list.items().len(), "todo"));
    git::update_todos(&workspace.repo, agent, |_| {
        Ok((list.clone(), subject.clone()))
    })
}

fn subject(verb: &str, content: &str) -> String {
    format!("{verb} \"{}\"", text::shorten(&text::one_line(content), 60))
}
