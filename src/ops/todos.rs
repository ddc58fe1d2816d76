//! An agent's todo list. It belongs to the agent, not to a session, and every earlier list is kept.

use std::collections::HashSet;

use serde::Serialize;

use super::Workspace;
use crate::base::error::Result;
use crate::base::text::{self, counted};
use crate::git::StoreError;
use crate::model::session::{AgentName, Commit, ObjectId};
use crate::model::todo::{List, Moment, Priority, Replaced, TodoStatus, Written};

#[derive(Serialize)]
pub struct TodosWritten {
    #[serde(flatten)]
    pub list: List,
    #[serde(flatten)]
    pub replaced: Replaced,
}

#[derive(Serialize)]
pub struct TodoAdded {
    pub id: String,
    #[serde(flatten)]
    pub list: List,
}

/// One change to a list.
#[derive(Serialize)]
pub struct TodoChange {
    pub commit: ObjectId,
    pub subject: String,
    pub time: String,
}

impl Workspace {
    pub fn todos(&self, agent: &AgentName) -> Result<List> {
        self.repo.todos_at(self.repo.tip(&agent.todo_ref())?)
    }

    /// The list as it was at a commit of [`Workspace::todo_log`], or `~N` changes ago.
    pub fn todos_as_of(&self, agent: &AgentName, revision: &str) -> Result<List> {
        let whole = if revision.starts_with(['~', '^']) {
            agent.todo_ref() + revision
        } else {
            revision.to_owned()
        };
        let commit = self.repo.resolve(&whole)?;
        if self
            .repo
            .entry(self.repo.commit(commit)?.tree, crate::model::todo::PATH)?
            .is_none()
        {
            return Err(StoreError::UnknownRevision(revision.to_owned()).into());
        }
        self.repo.todos_at(Some(commit))
    }

    /// The agents that have ever had a list.
    pub fn todo_agents(&self) -> Result<Vec<AgentName>> {
        Ok(self
            .repo
            .refs_under(AgentName::TODO_REFS)?
            .into_iter()
            .filter_map(|(name, _)| name.parse().ok())
            .collect())
    }

    /// Newest first.
    pub fn todo_log(&self, agent: &AgentName) -> Result<Vec<TodoChange>> {
        let change = |commit: Commit| TodoChange {
            commit: commit.id,
            subject: commit.subject(),
            time: text::timestamp(commit.time),
        };
        self.repo
            .first_parents(self.repo.tip(&agent.todo_ref())?)
            .map(|commit| commit.map(change))
            .collect()
    }

    /// Applies `change` to the stored list. It returns the commit's subject, and may be asked twice.
    pub fn change_todos(
        &self,
        agent: &AgentName,
        mut change: impl FnMut(&mut List, &mut Moment) -> Result<String>,
    ) -> Result<List> {
        self.repo.update_todos(agent, |tip| {
            let mut list = self.repo.todos_at(tip)?;
            let mut moment = Moment {
                now: text::timestamp(jiff::Timestamp::now().as_second()),
                random: fastrand::Rng::new(),
            };
            change(&mut list, &mut moment).map(|subject| (list, subject))
        })
    }

    /// Replaces the list. `seen` is the ids that the writer has read, if it may have missed some.
    pub fn write_todos(
        &self,
        agent: &AgentName,
        written: &[Written],
        seen: Option<&HashSet<String>>,
    ) -> Result<TodosWritten> {
        let mut replaced = Replaced::default();
        let list = self.change_todos(agent, |list, moment| {
            replaced = list.replace(written, seen, moment)?;
            Ok(format!(
                "Write {}, {} completed",
                counted(list.items().len(), "todo"),
                list.completed()
            ))
        })?;
        Ok(TodosWritten { list, replaced })
    }

    pub fn add_todo(
        &self,
        agent: &AgentName,
        content: &str,
        priority: Option<Priority>,
    ) -> Result<TodoAdded> {
        let mut id = String::new();
        let list = self.change_todos(agent, |list, moment| {
            id = list.add(content, priority, moment)?;
            Ok(subject("Add", content))
        })?;
        Ok(TodoAdded { id, list })
    }

    pub fn set_todo(&self, agent: &AgentName, id: &str, status: TodoStatus) -> Result<List> {
        let verb = match status {
            TodoStatus::Pending => "Reopen",
            TodoStatus::InProgress => "Start",
            TodoStatus::Completed => "Complete",
        };
        self.change_todos(agent, |list, moment| {
            Ok(subject(
                verb,
                &list.set_status(id, status, &moment.now)?.content,
            ))
        })
    }

    /// Works even if the stored list cannot be read, as does [`Workspace::restore_todos`].
    pub fn clear_todos(&self, agent: &AgentName) -> Result<List> {
        self.repo.update_todos(agent, |_| {
            Ok((List::default(), "Clear the list".to_owned()))
        })
    }

    /// Makes an earlier list the latest. What it replaces stays in the log.
    pub fn restore_todos(&self, agent: &AgentName, revision: &str) -> Result<List> {
        let list = self.todos_as_of(agent, revision)?;
        self.repo.update_todos(agent, |_| {
            Ok((
                list.clone(),
                format!("Restore a list of {}", counted(list.items().len(), "todo")),
            ))
        })
    }
}

fn subject(verb: &str, content: &str) -> String {
    format!("{verb} \"{}\"", text::shorten(&text::one_line(content), 60))
}
