//! An agent's todo list. It belongs to the agent, not to a session, and every earlier list is kept.

use std::collections::HashSet;

use serde::Serialize;

use super::Workspace;
use crate::base::error::Result;
use crate::base::text::{self, counted};
use crate::git;
use crate::git::StoreError;
use crate::model::session::{AgentName, Commit, ObjectId};
use crate::model::todo::{Priority, Replaced, TodoClock, TodoList, TodoStatus, WrittenTodo};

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

pub fn list(workspace: &Workspace, agent: &AgentName) -> Result<TodoList> {
    git::todos_at(&workspace.repo, workspace.repo.tip(&agent.todo_ref())?)
}

/// The list as it was at a commit of [`log`], or `~N` changes ago.
pub fn list_as_of(workspace: &Workspace, agent: &AgentName, revision: &str) -> Result<TodoList> {
    let whole = if revision.starts_with(['~', '^']) {
        agent.todo_ref() + revision
    } else {
        revision.to_owned()
    };
    let commit = workspace.repo.resolve(&whole)?;
    if workspace
        .repo
        .entry(
            workspace.repo.commit(commit)?.tree,
            crate::model::todo::PATH,
        )?
        .is_none()
    {
        return Err(StoreError::UnknownRevision(revision.to_owned()).into());
    }
    git::todos_at(&workspace.repo, Some(commit))
}

/// The agents that have ever had a list.
pub fn agents(workspace: &Workspace) -> Result<Vec<AgentName>> {
    Ok(workspace
        .repo
        .refs_under(AgentName::TODO_REFS)?
        .into_iter()
        .filter_map(|(name, _)| name.parse().ok())
        .collect())
}

/// Newest first.
pub fn log(workspace: &Workspace, agent: &AgentName) -> Result<Vec<TodoChange>> {
    let change = |commit: Commit| TodoChange {
        commit: commit.id,
        subject: commit.subject(),
        time: text::timestamp(commit.time),
    };
    workspace
        .repo
        .first_parents(workspace.repo.tip(&agent.todo_ref())?)
        .map(|commit| commit.map(change))
        .collect()
}

/// Applies `change` to the stored list. It returns the commit's subject, and may be asked twice.
pub fn change(
    workspace: &Workspace,
    agent: &AgentName,
    mut change: impl FnMut(&mut TodoList, &mut TodoClock) -> Result<String>,
) -> Result<TodoList> {
    git::update_todos(&workspace.repo, agent, |tip| {
        let mut list = git::todos_at(&workspace.repo, tip)?;
        let mut moment = TodoClock {
            now: text::timestamp(jiff::Timestamp::now().as_second()),
            random: fastrand::Rng::new(),
        };
        change(&mut list, &mut moment).map(|subject| (list, subject))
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
    let list = change(workspace, agent, |list, moment| {
        replaced = list.replace(written, seen, moment)?;
        Ok(format!(
            "Write {}, {} completed",
            counted(list.items().len(), "todo"),
            list.completed()
        ))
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
    let list = change(workspace, agent, |list, moment| {
        id = list.add(content, priority, moment)?;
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
    change(workspace, agent, |list, moment| {
        Ok(subject(
            verb,
            &list.set_status(id, status, &moment.now)?.content,
        ))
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
    git::update_todos(&workspace.repo, agent, |_| {
        Ok((
            list.clone(),
            format!("Restore a list of {}", counted(list.items().len(), "todo")),
        ))
    })
}

fn subject(verb: &str, content: &str) -> String {
    format!("{verb} \"{}\"", text::shorten(&text::one_line(content), 60))
}
