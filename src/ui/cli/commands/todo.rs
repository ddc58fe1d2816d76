//! `git plan todo`

use std::path::PathBuf;

use serde_json::json;

use crate::base::error::Result;
use crate::base::text::{Problem, json};
use crate::model::session::AgentName;
use crate::model::todo::{self, Priority, TodoList, TodoStatus, WrittenTodo};
use crate::ops::todos;
use crate::ui::cli::{CommandResult, Context, input};
use crate::ui::render::{Ink, Look, todo as view};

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
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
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
        let agent = &workspace.agent(self.agent)?;
        // Todos outlive sessions, so one that cannot be read does not hide them.
        let boxed = |look: &Look, list: &TodoList| {
            view::boxed(look, agent, list, &workspace.status().unwrap_or_default())
        };
        let set = |id: &str, status| {
            context.report(
                &todos::set_status(workspace, agent, id, status)?,
                |look, list| view::item(look, list, id),
            )
        };
        match self.action {
            None => {
                let list = self.at.map_or_else(
                    || todos::list(workspace, agent),
                    |at| todos::list_as_of(workspace, agent, &at),
                )?;
                context.report_paged(&list, |look, list| {
                    if self.html {
                        view::html(list)
                    } else {
                        boxed(look, list)
                    }
                })
            }
            Some(Action::Write { file }) => context.report(
                &todos::write(workspace, agent, &read(&file)?, None)?,
                |look, written| boxed(look, &written.list) + &view::replaced(&written.replaced),
            ),
            Some(Action::Add { text, priority }) => context.report(
                &todos::add(workspace, agent, &text, priority)?,
                |look, added| view::item(look, &added.list, &added.id),
            ),
            Some(Action::Start { id }) => set(&id, TodoStatus::InProgress),
            Some(Action::Done { id }) => set(&id, TodoStatus::Completed),
            Some(Action::Clear) => context.report(&todos::clear(workspace, agent)?, |_, _| {
                "Cleared. `git plan todo log` has the earlier lists.\n".to_owned()
            }),
            Some(Action::Restore { revision }) => {
                context.report(&todos::restore(workspace, agent, &revision)?, boxed)
            }
            Some(Action::Log) => {
                let changes = todos::log(workspace, agent)?;
                context.report_paged(&json!({"changes": changes}), |look, _| {
                    let line = |change: &crate::ops::todos::TodoChange| {
                        let (commit, time) = (
                            look.paint(Ink::Warning, change.commit.short()),
                            look.paint(Ink::Faint, &change.time),
                        );
                        format!("{commit} {time} {}\n", look.fit(&change.subject, 30))
                    };
                    changes.iter().map(line).collect()
                })
            }
        }
    }
}

fn read(file: &std::path::Path) -> Result<Vec<WrittenTodo>> {
    let source = input::read(file, todo::MAX_FILE)?;
    let json = json::read(source.as_bytes())
        .map_err(|error| Problem::from(error).within(input::name(file)))?;
    Ok(WrittenTodo::list(json)?)
}
