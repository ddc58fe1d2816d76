//! Mirrors a host's own todo tool into the agent's list.

use serde_json::Value;

use super::answer::Answer;
use super::event::{Event, Tool, first_text};
use crate::base::error::Result;
use crate::base::text::{Digest, counted};
use crate::model::todo::{Item, TodoStatus, Written};

pub fn after(event: &Event, tool: &Tool) -> Result<Answer> {
    let list = tool.input["todos"]
        .as_array()
        .or(tool.input["plan"].as_array());
    match (tool.key().as_str(), list) {
        // A subagent's list would replace its parent's.
        ("todowrite" | "writetodos" | "updateplan", Some(list)) if !event.is_subagent => {
            whole_list(event, list)
        }
        ("taskcreate" | "taskupdate", _) => one_task(event, tool),
        _ => Ok(Answer::Nothing),
    }
}

fn whole_list(event: &Event, list: &[Value]) -> Result<Answer> {
    let mut written: Vec<Written> = list.iter().filter_map(item).collect();
    // Hosts allow several at once.
    for later in written
        .iter_mut()
        .filter(|item| item.status == TodoStatus::InProgress)
        .skip(1)
    {
        later.status = TodoStatus::Pending;
    }
    let workspace = event.workspace()?;
    let omitted = workspace
        .write_todos(&workspace.agent(None)?, &written, None)?
        .replaced
        .omitted;
    if omitted.is_empty() {
        return Ok(Answer::Nothing);
    }
    let text = format!(
        "git plan: this list left out {}, now kept as completed by omission. `git plan todo` shows them.",
        counted(omitted.len(), "open todo")
    );
    Ok(Answer::Tell {
        event: "PostToolUse",
        text,
    })
}

/// A cancelled item counts as left out.
fn item(todo: &Value) -> Option<Written> {
    let content = first_text(todo, &["/content", "/description", "/step"])?;
    let status = match first_text(todo, &["/status"]) {
        Some("cancelled") => return None,
        status => status
            .and_then(|status| status.parse().ok())
            .unwrap_or(TodoStatus::Pending),
    };
    let priority = todo["priority"]
        .as_str()
        .and_then(|priority| priority.parse().ok());
    Some(Written {
        priority,
        ..Written::new(content, status)
    })
}

/// Claude Code changes one task at a time, and numbers them from 1 in each conversation.
fn one_task(event: &Event, tool: &Tool) -> Result<Answer> {
    let Some(number) = first_text(&tool.output, &["/task/id", "/taskId"]) else {
        return Ok(Answer::Nothing);
    };
    let id = format!("{}-{number}", &Digest::of(&event.conversation).hex()[..4]);
    let (subject, status) = (
        first_text(&tool.input, &["/subject"]),
        first_text(&tool.input, &["/status"]),
    );
    let workspace = event.workspace()?;
    workspace.change_todos(&workspace.agent(None)?, |list, moment| {
        let mut written: Vec<Written> = list.items().iter().map(as_written).collect();
        match (list.items().iter().position(|item| item.id == id), subject) {
            (Some(at), _) if status == Some("deleted") => _ = written.remove(at),
            (Some(at), Some(subject)) => written[at].content = subject.into(),
            (None, Some(subject)) => {
                written.push(Written {
                    id: Some(id.clone()),
                    ..Written::new(subject, TodoStatus::Pending)
                });
            }
            (_, None) => {}
        }
        list.replace(&written, None, moment)?;
        let is_listed = list.items().iter().any(|item| item.id == id);
        if let Some(status) = status
            .and_then(|status| status.parse().ok())
            .filter(|_| is_listed)
        {
            list.set_status(&id, status, &moment.now)?;
        }
        Ok(format!("Mirror task {id}"))
    })?;
    Ok(Answer::Nothing)
}

fn as_written(item: &Item) -> Written {
    Written {
        id: Some(item.id.clone()),
        ..Written::new(&item.content, item.status)
    }
}
