//! Todo lists: one ref for each agent, one commit for each change.

use super::{RefUpdate, Repo, Swap};
use crate::base::error::Result;
use crate::model::session::{AgentName, ObjectId};
use crate::model::todo::{self, List, TodoError};

impl AgentName {
    pub const TODO_REFS: &str = "refs/plans/todo/";

    pub fn todo_ref(&self) -> String {
        format!("{}{self}", Self::TODO_REFS)
    }
}

impl Repo {
    /// The list in `commit`, or an empty one for an agent that has none.
    pub fn todos_at(&self, commit: Option<ObjectId>) -> Result<List> {
        let Some(commit) = commit else {
            return Ok(List::default());
        };
        match self.file(self.commit(commit)?.tree, todo::PATH, todo::MAX_FILE)? {
            Some(Ok(bytes)) => Ok(List::from_file(&bytes)?),
            Some(Err(problem)) => Err(TodoError::Unreadable(problem.to_string()).into()),
            None => Err(TodoError::Unreadable(format!(
                "commit {} has no {}",
                commit.short(),
                todo::PATH
            ))
            .into()),
        }
    }

    /// Writes `list` as a commit on `parent`, unless that holds the same list. No ref moves.
    pub fn write_todos(
        &self,
        list: &List,
        parent: Option<ObjectId>,
        subject: &str,
    ) -> Result<Option<ObjectId>> {
        let file = list.to_file();
        if file.len() > todo::MAX_FILE {
            return Err(TodoError::TooMany.into());
        }
        let tree = self.tree_with(None, todo::PATH, file.as_bytes())?;
        if parent.map_or(Ok(list.items().is_empty()), |parent| {
            self.commit(parent).map(|parent| parent.tree == tree)
        })? {
            return Ok(None);
        }
        Ok(Some(
            self.write_commit(tree, parent, &format!("{subject}\n"), None)?
                .id,
        ))
    }

    /// Stores the list that `change` makes from the agent's latest commit, under the subject that it gives.
    /// If another writer gets there first, `change` is asked again.
    pub fn update_todos(
        &self,
        agent: &AgentName,
        mut change: impl FnMut(Option<ObjectId>) -> Result<(List, String)>,
    ) -> Result<List> {
        let name = agent.todo_ref();
        loop {
            let _lock = (!self.signs_everything()?)
                .then(|| self.lock())
                .transpose()?;
            let old = self.tip(&name)?;
            let (list, subject) = change(old)?;
            let new = self.write_todos(&list, old, &subject)?;
            if new.is_none()
                || self.swap(&[RefUpdate {
                    name: name.clone(),
                    old,
                    new,
                }])? == Swap::Done
            {
                return Ok(list);
            }
        }
    }
}
