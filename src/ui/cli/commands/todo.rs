//! `git plan todo`

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::base::error::Result;
use crate::base::text::{Problem, json};
use crate::model::session::AgentName;
use crate::model::todo::{self, Priority, TodoList, TodoStatus, WrittenTodo};
use crate::ops::{Workspace, todos};
use crate::ui::cli::{CommandResult, Context, input};
use crate::ui::render::{Look, todo as view};

/// Show or change an agent's todo list
///
/// A list belongs to an agent, not to a session, and survives restarts. Every earlier list is kept.
#[derive(clap::Args)]
pub struct Args {
    /// Whose list [default: GIT_PLAN_AGENT, a linked worktree's name, or `default`]
    #[arg(long, global = true, value_name = "NAME")]
    agent: Option<AgentName>,
    /// Print an HTML list
    #[arg(long)]
    html: bool,
    /// As it was at this commit of `todo log`; `~2` is two changes ago
    #[arg(long, value_name = "REV")]
    at: Option<String>,
    #[command(subcommand)]
    command: Option<TodoCommand>,
}

#[derive(clap::Subcommand)]
enum TodoCommand {
    /// Replace the whole list; what it leaves out is kept as completed
    Write {
        /// `{"todos": [...]}`, as `todo --json` prints it; `-` is stdin
        file: PathBuf,
    },
    /// Add a todo
    Add {
        /// What to do
        text: String,
        /// high, medium or low [default: medium]
        #[arg(long)]
        priority: Option<Priority>,
    },
    /// Start a todo; the one in progress goes back to pending
    Start {
        /// The todo's id
        id: String,
    },
    /// Complete a todo
    Done {
        /// The todo's id
        id: String,
    },
    /// Empty the list
    Clear,
    /// Show the list's changes
    Log,
    /// Bring back an earlier list
    Restore {
        /// A commit of `todo log`; `~1` undoes the last change
        #[arg(value_name = "REV")]
        revision: String,
    },
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let agent = workspace.agent(self.agent)?;
        if let Some(command) = self.command {
            return command.run(context, &agent);
        }

        let list = match &self.at {
            Some(at) => todos::list_as_of(workspace, &agent, at)?,
            None => todos::list(workspace, &agent)?,
        };

        if self.html {
            return context.report_paged(&list, |_, list| view::html(list));
        }
        context.report_paged(&list, |look, list| boxed(look, workspace, &agent, list))
    }
}

impl TodoCommand {
    fn run(self, context: &Context, agent: &AgentName) -> CommandResult {
        let workspace = context.workspace()?;
        match self {
            Self::Write { file } => {
                let written = todos::write(workspace, agent, &read(&file)?, None)?;
                context.report(&written, |look, written| {
                    boxed(look, workspace, agent, &written.list)
                        + &view::replaced(&written.replaced)
                })
            }
            Self::Add { text, priority } => {
                let added = todos::add(workspace, agent, &text, priority)?;
                context.report(&added, |look, added| {
                    view::item(look, &added.list, &added.id)
                })
            }
            Self::Start { id } => set_status(context, agent, &id, TodoStatus::InProgress),
            Self::Done { id } => set_status(context, agent, &id, TodoStatus::Completed),
            Self::Clear => {
                let list = todos::clear(workspace, agent)?;
                context.report_line(&list, "Cleared. `git plan todo log` has the earlier lists.")
            }
            Self::Log => {
                let changes = todos::log(workspace, agent)?;
                let answer = json!({"changes": changes});
                context.report_paged(&answer, |look, _| view::log(look, &changes))
            }
            Self::Restore { revision } => {
                let list = todos::restore(workspace, agent, &revision)?;
                context.report(&list, |look, list| boxed(look, workspace, agent, list))
            }
        }
    }
}

fn set_status(context: &Context, agent: &AgentName, id: &str, status: TodoStatus) -> CommandResult {
    let list = todos::set_status(context.workspace()?, agent, id, status)?;
    context.report(&list, |look, list| view::item(look, list, id))
}

fn boxed(look: &Look, workspace: &Workspace, agent: &AgentName, list: &TodoList) -> String {
    // The todos are shown even if the session cannot be read.
    let status = workspace.status().unwrap_or_default();
    view::boxed(look, agent, list, &status)
}

fn read(file: &Path) -> Result<Vec<WrittenTodo>> {
    let source = input::read(file, todo::MAX_FILE)?;
    let json = json::read(source.as_bytes())
        .map_err(|error| Problem::from(error).within(input::name(file)))?;
    Ok(WrittenTodo::list(json)?)
}
