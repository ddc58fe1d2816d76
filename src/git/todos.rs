//! Todo lists: one ref for each agent, one commit for each change.

use super::commits::{self, Batch};
use super::{RefUpdate, Repo, Swap, local, refs};
use crate::base::error::Result;
use crate::model::session::{AgentName, ObjectId};
use crate::model::todo::{self, TodoError, TodoList};

/// The list in `commit`, or an empty one for an agent that has none.
pub fn todos_at(repo: &Repo, commit: Option<ObjectId>) -> Result<TodoList> {
    let Some(commit) = commit else {
        return Ok(TodoList::default());
    };

    let cause = match repo.file(repo.commit(commit)?.tree, todo::PATH, todo::MAX_FILE)? {
        Some(Ok(bytes)) => return Ok(todo::from_file(&bytes)?),
        Some(Err(problem)) => problem.to_string(),
        None => format!("commit {} has no {}", commit.short(), todo::PATH),
    };
    Err(TodoError::Unreadable(cause).into())
}

/// Writes `list` as a commit on `parent`, unless that holds the same list. No ref moves.
pub fn write_todos(
    repo: &Repo,
    list: &TodoList,
    parent: Option<ObjectId>,
    subject: &str,
) -> Result<Option<ObjectId>> {
    let file = todo::to_file(list);
    if file.len() > todo::MAX_FILE {
        return Err(TodoError::TooMany.into());
    }

    let mut batch = Batch::default();
    let tree = batch.add_lone_file(repo, todo::PATH, file.into_bytes());
    let is_unchanged = match parent {
        Some(parent) => repo.commit(parent)?.tree == tree,
        None => list.items().is_empty(),
    };
    if is_unchanged {
        return Ok(None);
    }

    let message = format!("{subject}\n");
    let commit = commits::write_commit_with(repo, batch, tree, parent, &message, None)?;
    Ok(Some(commit.id))
}

/// Stores the list that `change` makes from the agent's latest commit, under the subject that it gives.
/// If another writer gets there first, `change` is asked again.
pub fn update_todos(
    repo: &Repo,
    agent: &AgentName,
    mut change: impl FnMut(Option<ObjectId>) -> Result<(TodoList, String)>,
) -> Result<TodoList> {
    // A signer may wait for a person, and must not keep other writers waiting too.
    let _lock = if commits::signs_everything(repo)? {
        None
    } else {
        Some(local::lock_writers(repo)?)
    };

    loop {
        let name = agent.todo_ref();
        let old = repo.tip(&name)?;
        let (list, subject) = change(old)?;

        let new = write_todos(repo, &list, old, &subject)?;
        if new.is_none() || refs::swap_refs(repo, &[RefUpdate { name, old, new }])? == Swap::Done {
            return Ok(list);
        }
    }
}
