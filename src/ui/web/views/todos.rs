//! Each agent's todo list.

use minijinja::Value;
use serde::Serialize;

use super::{Reader, facts};
use crate::base::error::Result;
use crate::base::text;
use crate::model::session::{AgentName, Progress};
use crate::ui::render;

#[derive(Serialize)]
struct Todos {
    lists: Vec<List>,
}

#[derive(Serialize)]
struct List {
    agent: AgentName,
    progress: Progress,
    html: String,
    /// Why it cannot be read, which does not keep the others from being shown.
    problem: Option<String>,
}

impl Reader<'_> {
    pub(super) fn todos(&self) -> Result<Value> {
        let list = |agent: AgentName| match self.workspace.todos(&agent) {
            Ok(list) if list.items().is_empty() => None,
            Ok(list) => {
                let progress = Progress {
                    done: list.completed(),
                    total: list.items().len(),
                };
                Some(List {
                    agent,
                    progress,
                    html: render::todo::html(&list),
                    problem: None,
                })
            }
            Err(error) => {
                let problem = Some(text::printable(&error.to_string()).into_owned());
                Some(List {
                    agent,
                    progress: Progress::default(),
                    html: String::new(),
                    problem,
                })
            }
        };
        facts(Todos {
            lists: self
                .workspace
                .todo_agents()?
                .into_iter()
                .filter_map(list)
                .collect(),
        })
    }
}
