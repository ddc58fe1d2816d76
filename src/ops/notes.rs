//! A session's conversation, and the context that an agent needs to resume it.

use schemars::JsonSchema;
use serde::Serialize;

use super::Workspace;
use crate::base::error::Result;
use crate::base::text::{self, template};
use crate::git::{id, oid};
use crate::model::session::{AgentName, Commit, Event, ObjectId, Role, State, Status, message};
use crate::model::todo::List;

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
pub struct Context {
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
    pub todos: List,
    /// All of the above, as a prompt.
    pub text: String,
}

impl Workspace {
    /// A note from the user, even an empty one, takes up a waiting continuation.
    pub fn note(&self, role: Role, said: &str) -> Result<Status> {
        let text = message::text("the note", said)?;
        self.record(|_| {
            Ok(Event::Note {
                role,
                text: text.clone(),
            })
        })
    }

    /// Has `summary` stand for the notes so far. They stay in the history.
    pub fn compact(&self, summary: &str) -> Result<Status> {
        let summary = message::required("the summary", summary)?;
        self.record(|_| {
            Ok(Event::Compact {
                summary: summary.clone(),
            })
        })
    }

    /// The session's notes, oldest first: all of them, or those since it parted from `since`.
    pub fn conversation(&self, since: Option<&str>) -> Result<Vec<Note>> {
        let history = self.state()?.history;
        let parted = since.map(|since| {
            Ok::<_, crate::base::error::Error>(
                self.repo
                    .raw()
                    .merge_base(oid(history.tip)?, oid(self.commit(since)?)?)
                    .ok()
                    .map(id),
            )
        });
        let chain = self
            .repo
            .chain(history.tip, parted.transpose()?.flatten())?;
        Ok(chain.commits.iter().filter_map(note).collect())
    }

    /// What was said since `at`, as one note for a fork there to carry. `None` if nothing was.
    pub fn path_summary(&self, at: Option<&str>) -> Result<Option<String>> {
        let notes = at
            .map(|at| self.conversation(Some(at)))
            .transpose()?
            .unwrap_or_default();
        let said: String = notes
            .iter()
            .map(|note| format!("\n\n{}: {}", note.role.name(), note.text))
            .collect();
        let summary = format!(
            "On the path left behind, in session {}:{said}",
            self.session()?.name
        );
        Ok(
            (!notes.is_empty())
                .then(|| text::shorten(&summary, message::MAX_TEXT / 4).into_owned()),
        )
    }

    /// Notes give way to keep within `budget` characters, oldest first. Nothing else ever does.
    pub fn context(&self, agent: &AgentName, budget: Option<usize>) -> Result<Context> {
        let mut context = Context {
            todos: self.todos(agent)?,
            ..Context::default()
        };
        let Some(session) = self.meant_session()? else {
            return Ok(context.with_text(None));
        };
        let state = self.repo.state(&session)?;
        context.status = state.status(&session.name);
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
        self.fill_notes(&mut context, &state, room)?;
        Ok(context.with_text(continuation.as_deref()))
    }

    fn fill_notes(&self, context: &mut Context, state: &State, mut room: usize) -> Result<()> {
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
            .map(|commit| self.said_in(commit))
            .transpose()?
            .and_then(|summary| fit(&summary).0);
        let notes = self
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
    pub(super) fn said_in(&self, commit: ObjectId) -> Result<String> {
        let event = message::read(&self.repo.commit(commit)?.message)
            .ok()
            .flatten();
        Ok(event
            .as_ref()
            .map(Event::text)
            .unwrap_or_default()
            .to_owned())
    }
}

impl Context {
    /// `continuation` comes without the plan's text, which the context has already.
    fn with_text(mut self, continuation: Option<&str>) -> Self {
        let facts = serde_json::json!({"it": &self, "continuation": continuation});
        self.text = template::render(
            "context.md",
            include_str!("../../templates/prompts/context.md"),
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
