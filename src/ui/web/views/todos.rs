//! Each agent's todo list.

use minijinja::Value;
use serde::Serialize;

use super::reader::{RepoReader, facts};
use crate::base::error::Result;
use crate::base::text;
use crate::model::session::{AgentName, Progress};
use crate::ops::todos;
use crate::ui::render;

#[derive(Serialize)]
struct TodosPage {
    lists: Vec<TodoCard>,
}

#[derive(Serialize)]
struct TodoCard {
    agent: AgentName,
    progress: Progress,
    html: String,
    /// Why the list cannot be read. The other lists are still shown.
    problem: Option<String>,
}

pub(super) fn todos(reader: &RepoReader<'_>) -> Result<Value> {
    let mut lists = Vec::new();
    for agent in todos::agents(reader.workspace)? {
        match todos::list(reader.workspace, &agent) {
            Ok(list) if list.items().is_empty() => {}
            Ok(list) => lists.push(TodoCard {
                agent,
                progress: Progress {
                    done: list.completed(),
                    total: list.items().len(),
                },
                html: render::todo::html(&list),
                problem: None,
            }),
            Err(error) => lists.push(TodoCard {
                agent,
                progress: Progress::default(),
                html: String::new(),
                problem: Some(text::printable(&error.to_string()).into_owned()),
            }),
        }
    }
    Ok(facts(TodosPage { lists }))
}
