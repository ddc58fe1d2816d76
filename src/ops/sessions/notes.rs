//! A session's conversation, and the context that an agent needs to resume it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::text::{self, template};
use crate::git;
use crate::model::session;
use crate::model::session::{AgentName, Commit, Event, ObjectId, Role, State, Status, message};
use crate::model::todo::TodoList;
use crate::ops::{Workspace, todos};

/// In characters: about 6,000 tokens.
const DEFAULT_BUDGET: usize = 24_000;
/// What a note's label and blank line take, and what saying that some were left out does.
const NOTE_OVERHEAD: usize = 16;
const NOTICE: usize = 160;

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
    let notes = at
        .map(|at| conversation(workspace, Some(at)))
        .transpose()?
        .unwrap_or_default();
    let said: String = notes
        .iter()
        .map(|note| format!("\n\n{}: {}", note.role.name(), note.text))
        .collect();
    let summary = format!(
        "On the path left behind, in session {}:{said}",
        workspace.session()?.name
    );
    Ok((!notes.is_empty()).then(|| text::shorten(&summary, message::MAX_TEXT / 4).into_owned()))
}

/// Notes give way to keep within `budget` characters, oldest first. Nothing else ever does.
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
        return Ok(context.with_text(None));
    };
    let state = git::session_state(&workspace.repo, &session)?;
    context.status = session::status_of(&state, &session.name);
    context.markdown = state
        .plan()
        .and_then(|revision| revision.plan.as_ref().ok())
        .map(|plan| plan.body().to_owned());
    let continuation = state.continuation(false);
    let mut context = context.with_text(continuation.as_deref());
    if state.notes.since == 0 && state.notes.compact.is_none() {
        return Ok(context);
    }
    let room = budget
        .unwrap_or(DEFAULT_BUDGET)
        .saturating_sub(context.text.chars().count() + NOTICE);
    fill_notes(workspace, &mut context, &state, room)?;
    Ok(context.with_text(continuation.as_deref()))
}

fn fill_notes(
    workspace: &Workspace,
    context: &mut AgentContext,
    state: &State,
    mut room: usize,
) -> Result<()> {
    let mut shortened = false;
    // Returns what fits of `text`, and whether that is all of it.
    let mut fit = |text: &str| {
        let (length, allowed) = (text.chars().count(), room.saturating_sub(NOTE_OVERHEAD));
        room = allowed.saturating_sub(length);
        shortened |= length > allowed;
        (
            Some(text::shorten(text, allowed).into_owned()).filter(|_| allowed > 0),
            length <= allowed,
        )
    };
    context.summary = state
        .notes
        .compact
        .map(|commit| said_in(workspace, commit))
        .transpose()?
        .and_then(|summary| fit(&summary).0);
    let notes = workspace
        .repo
        .first_parents(Some(state.history.tip))
        .filter_map(|commit| commit.map(|commit| note(&commit)).transpose());
    for note in notes.take(state.notes.since) {
        let Note { role, text } = note?;
        let (text, whole) = fit(&text);
        context.notes.extend(text.map(|text| Note { role, text }));
        if !whole {
            break;
        }
    }
    context.notes.reverse();
    context.shortened = shortened;
    Ok(())
}

/// The text of the event that `commit` is.
pub fn said_in(workspace: &Workspace, commit: ObjectId) -> Result<String> {
    let event = message::read(&workspace.repo.commit(commit)?.message)
        .ok()
        .flatten();
    Ok(event
        .as_ref()
        .map(Event::text)
        .unwrap_or_default()
        .to_owned())
}

impl AgentContext {
    /// `continuation` comes without the plan's text, which the context has already.
    fn with_text(mut self, continuation: Option<&str>) -> Self {
        let facts = serde_json::json!({"it": &self, "continuation": continuation});
        self.text = template::render(
            "context.md",
            include_str!("../../../templates/prompts/context.md"),
            &facts,
        )
        .trim()
        .to_owned()
            + "\n";
        self
    }
}

fn note(commit: &Commit) -> Option<Note> {
    match message::read(&commit.message) {
        Ok(Some(Event::Note { role, text })) if !text.is_empty() => Some(Note { role, text }),
        _ => None,
    }
}
