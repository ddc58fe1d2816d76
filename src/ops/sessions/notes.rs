//! A session's conversation, and the context that an agent needs to resume it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::text::{self, template};
use crate::git;
use crate::model::session::{
    self, AgentName, Commit, Event, ObjectId, Role, State, Status, message,
};
use crate::model::todo::TodoList;
use crate::ops::{Workspace, todos};

/// In characters: about 6,000 tokens.
const DEFAULT_BUDGET: usize = 24_000;
/// The characters that a note's label and blank line take.
const NOTE_OVERHEAD: usize = 16;
/// The characters that it takes to say that some notes were left out.
const NOTICE: usize = 160;

const PROMPT: &str = include_str!("../../../templates/prompts/context.md");

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Note {
    pub role: Role,
    pub text: String,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct AgentContext {
    /// The latest compaction's summary.
    pub summary: Option<String>,
    /// The notes since then that fit the budget, oldest first.
    pub notes: Vec<Note>,
    /// Whether the budget cut or left out any of these.
    pub shortened: bool,
    #[serde(flatten)]
    pub status: Status,
    /// The live plan's body.
    pub markdown: Option<String>,
    #[serde(flatten)]
    pub todos: TodoList,
    /// All of the above, as a prompt.
    pub text: String,
}

/// A note from the user, even an empty one, takes up a waiting continuation.
pub fn add_note(workspace: &Workspace, role: Role, said: &str) -> Result<Status> {
    let text = message::text("the note", said)?;
    workspace.record(|_| {
        Ok(Event::Note {
            role,
            text: text.clone(),
        })
    })
}

/// Has `summary` stand for the notes so far. They stay in the history.
pub fn compact(workspace: &Workspace, summary: &str) -> Result<Status> {
    let summary = message::required("the summary", summary)?;
    workspace.record(|_| {
        Ok(Event::Compact {
            summary: summary.clone(),
        })
    })
}

/// The session's notes, oldest first: all of them, or those since it parted from `since`.
pub fn conversation(workspace: &Workspace, since: Option<&str>) -> Result<Vec<Note>> {
    let history = workspace.state()?.history;
    let parted = match since {
        Some(since) => {
            git::newest_shared(&workspace.repo, history.tip, &[workspace.commit(since)?])?
        }
        None => None,
    };

    let chain = git::session_chain(&workspace.repo, history.tip, parted)?;
    Ok(chain.commits.iter().filter_map(note).collect())
}

/// What was said since `at`, as one note for a fork there to carry. `None` if nothing was.
pub fn path_summary(workspace: &Workspace, at: Option<&str>) -> Result<Option<String>> {
    let notes = match at {
        Some(at) => conversation(workspace, Some(at))?,
        None => Vec::new(),
    };
    let session = workspace.session()?.name;
    if notes.is_empty() {
        return Ok(None);
    }

    let mut summary = format!("On the path left behind, in session {session}:");
    for note in notes {
        summary += &format!("\n\n{}: {}", note.role.name(), note.text);
    }
    Ok(Some(
        text::shorten(&summary, message::MAX_TEXT / 4).into_owned(),
    ))
}

/// Only notes are left out to keep within `budget` characters, and the oldest go first.
pub fn agent_context(
    workspace: &Workspace,
    agent: &AgentName,
    budget: Option<usize>,
) -> Result<AgentContext> {
    let mut context = AgentContext {
        todos: todos::list(workspace, agent)?,
        ..AgentContext::default()
    };
    let Some(session) = workspace.meant_session()? else {
        context.text = context.prompt(None);
        return Ok(context);
    };

    let state = git::session_state(&workspace.repo, &session)?;
    context.status = session::status_of(&state, &session.name);
    if let Some(revision) = state.plan()
        && let Ok(plan) = &revision.plan
    {
        context.markdown = Some(plan.body().to_owned());
    }
    let continuation = state.continuation(false);
    context.text = context.prompt(continuation.as_deref());
    if state.notes.since == 0 && state.notes.compact.is_none() {
        return Ok(context);
    }

    let used = context.text.chars().count() + NOTICE;
    let mut room = Room {
        left: budget.unwrap_or(DEFAULT_BUDGET).saturating_sub(used),
        ran_out: false,
    };
    if let Some(compaction) = state.notes.compact {
        context.summary = room.fit(&said_in(workspace, compaction)?);
    }
    context.notes = newest_notes(workspace, &state, &mut room)?;
    context.shortened = room.ran_out;
    context.text = context.prompt(continuation.as_deref());
    Ok(context)
}

/// The notes since the last compaction that fit in `room`, oldest first.
fn newest_notes(workspace: &Workspace, state: &State, room: &mut Room) -> Result<Vec<Note>> {
    let mut notes = Vec::new();
    let mut commits = workspace.repo.first_parents(Some(state.history.tip));
    while notes.len() < state.notes.since
        && !room.ran_out
        && let Some(commit) = commits.next()
    {
        if let Some(Note { role, text }) = note(&commit?)
            && let Some(text) = room.fit(&text)
        {
            notes.push(Note { role, text });
        }
    }

    notes.reverse();
    Ok(notes)
}

/// What is left of a budget, in characters.
struct Room {
    left: usize,
    /// Whether a text has been cut or left out.
    ran_out: bool,
}

impl Room {
    /// Takes as much of `text` as fits. `None` if nothing does.
    fn fit(&mut self, text: &str) -> Option<String> {
        let length = text.chars().count();
        let allowed = self.left.saturating_sub(NOTE_OVERHEAD);
        self.left = allowed.saturating_sub(length);
        self.ran_out |= length > allowed;

        if allowed == 0 {
            return None;
        }
        Some(text::shorten(text, allowed).into_owned())
    }
}

/// The text of the event that `commit` is.
pub fn said_in(workspace: &Workspace, commit: ObjectId) -> Result<String> {
    match message::read(&workspace.repo.commit(commit)?.message) {
        Ok(Some(event)) => Ok(event.text().to_owned()),
        Ok(None) | Err(_) => Ok(String::new()),
    }
}

impl AgentContext {
    /// `continuation` comes without the plan's text, which the context has already.
    fn prompt(&self, continuation: Option<&str>) -> String {
        let facts = serde_json::json!({"it": self, "continuation": continuation});
        let rendered = template::render("context.md", PROMPT, &facts);
        format!("{}\n", rendered.trim())
    }
}

fn note(commit: &Commit) -> Option<Note> {
    if let Ok(Some(Event::Note { role, text })) = message::read(&commit.message)
        && !text.is_empty()
    {
        return Some(Note { role, text });
    }
    None
}
