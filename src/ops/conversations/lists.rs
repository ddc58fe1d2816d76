//! Which todo list a conversation has.
//!
//! The agent's usual list, which `git plan todo` shows, goes to the conversation that began a list
//! last. The one that it replaces moves to a list of its own. A subagent always has its own.

use std::collections::HashSet;

use super::register::{Conversation, Register};
use crate::base::error::Result;
use crate::base::text::Digest;
use crate::git;
use crate::model::session::AgentName;
use crate::model::todo::{TodoItem, TodoList, TodoStatus, WrittenTodo};
use crate::ops::{Workspace, todos};

/// A conversation that has written nothing reads the usual list, so that it can go on with it.
pub fn list_to_read(workspace: &Workspace, conversation: &Conversation) -> Result<AgentName> {
    let usual = workspace.agent(None)?;
    if let Some(subagent) = &conversation.subagent {
        return Ok(side_list(
            &usual,
            &format!("{}\n{subagent}", conversation.id),
        ));
    }

    let side = side_list(&usual, &conversation.id);
    let register = Register::read(&workspace.repo);
    let own = register.own(conversation).and_then(|own| own.list.as_ref());
    Ok(if own == Some(&side) { side } else { usual })
}

/// The list that `written` is to replace. If the writer has `seen` the list, a write keeps the todos
/// that were added since.
pub fn list_to_replace(
    workspace: &Workspace,
    conversation: &Conversation,
    written: &[WrittenTodo],
    seen: Option<&HashSet<String>>,
) -> Result<AgentName> {
    // Ids say nothing here, since every conversation numbers its todos from 1.
    let contents: HashSet<_> = written.iter().map(|todo| todo.content.trim()).collect();
    list_to_write(workspace, conversation, |item| {
        contents.contains(item.content.as_str())
            || seen.is_some_and(|seen| !seen.contains(&item.id))
    })
}

/// The list for a write, which `keeps` some stored todos. If it keeps no more than half of another
/// conversation's open ones, it begins a new list, and theirs is set aside.
pub fn list_to_write(
    workspace: &Workspace,
    conversation: &Conversation,
    keeps: impl Fn(&TodoItem) -> bool,
) -> Result<AgentName> {
    let repo = &workspace.repo;
    let _lock = git::lock_writers(repo)?;

    let name = list_to_read(workspace, conversation)?;
    if name != workspace.agent(None)? {
        return Ok(name);
    }

    let mut register = Register::read(repo);
    let holder = register
        .others(conversation)
        .find(|other| other.list.as_ref() == Some(&name));
    if let Some(holder) = holder {
        holder.list = None;

        let list = todos::list(workspace, &name)?;
        if holder.may_go_on() && would_be_lost(&list, keeps) {
            let side = side_list(&name, &holder.id);
            git::update_todos(repo, &side, |_| {
                Ok((list.clone(), format!("Take over from the list of {name}")))
            })?;
            git::update_todos(repo, &name, |_| {
                Ok((TodoList::default(), format!("Move the list to {side}")))
            })?;
            holder.list = Some(side);
        }
    }

    register.update(conversation, |own| own.list = Some(name.clone()));
    register.save(repo)?;
    Ok(name)
}

fn would_be_lost(list: &TodoList, keeps: impl Fn(&TodoItem) -> bool) -> bool {
    let items = list.items().iter();
    let open: Vec<_> = items
        .filter(|item| item.status != TodoStatus::Completed)
        .collect();

    let kept = open.iter().filter(|item| keeps(item)).count();
    !open.is_empty() && kept * 2 <= open.len()
}

fn side_list(usual: &AgentName, speaker: &str) -> AgentName {
    AgentName::nearest(&format!("{usual}-{}", &Digest::of(speaker).hex()[..6]))
}
