//! What an agent needs to resume a session, with what matters most first.

use schemars::JsonSchema;
use serde::Serialize;

use super::notes;
use crate::base::error::Result;
use crate::base::text::{self, template};
use crate::git::snapshot::Snapshot;
use crate::git::{self, Repo};
use crate::model::session::{
    AgentName, Note, Phase, State, Status, StepState, StepStatus, Thread, message,
};
use crate::model::todo::{TodoList, TodoStatus};
use crate::ops::{Workspace, review, todos, work};

/// In characters: about 6,000 tokens.
const DEFAULT_BUDGET: usize = 24_000;
/// The characters that it takes to name all that could be left out.
const NOTICE: usize = 400;
/// The characters of one fact in the opening.
const FACT: usize = 400;
/// The characters of the reason that a plan was closed, which is then the opening's only fact.
const CLOSING: usize = 4_000;

const OPENING: &str = include_str!("../../../templates/prompts/context.md");

#[derive(Default, Serialize, JsonSchema)]
pub struct AgentContext {
    /// The latest compaction's summary.
    pub summary: Option<String>,
    /// The notes since then that fit the budget, oldest first.
    pub notes: Vec<Note>,
    /// Whether the budget cut or left out anything of `text`.
    pub shortened: bool,
    #[serde(flatten)]
    pub status: Status,
    /// The working files that differ from HEAD.
    pub uncommitted: Vec<String>,
    /// The live plan's body.
    pub markdown: Option<String>,
    #[serde(flatten)]
    pub todos: TodoList,
    /// As much of the above as fits the budget, as a prompt.
    pub text: String,
}

/// The prompt keeps within `budget` characters, unless its opening alone is longer.
pub fn agent_context(
    workspace: &Workspace,
    agent: &AgentName,
    budget: Option<usize>,
) -> Result<AgentContext> {
    let repo = &workspace.repo;
    let mut context = AgentContext {
        status: workspace.status()?,
        todos: todos::list(workspace, agent)?,
        ..AgentContext::default()
    };
    let state = match workspace.meant_session()? {
        Some(session) => Some(git::session_state(repo, &session)?),
        None => None,
    };

    // The agent needs its mode and its plan even if a file cannot be read.
    let unread = read_working_files(repo, &mut context).err();
    let unread = unread.map(|error| brief(&error.to_string()));

    review::locate_comments(repo, &mut context.status)?;

    let mut prompt = Prompt::new(
        &opening(&context, unread.as_deref()),
        budget.unwrap_or(DEFAULT_BUDGET),
    );
    add_comments(&mut prompt, &context.status);
    if let Some(continuation) = state
        .as_ref()
        .and_then(|state| state.continuation(false, &[]))
    {
        prompt.add("Now", &continuation, "the approval (`git plan wait`)");
    }
    add_remarks(&mut prompt, &context.status);
    add_steps(&mut prompt, &context.status);
    add_todos(&mut prompt, &context.todos);
    if let Some(state) = &state {
        context.markdown = add_plan(&mut prompt, state);
        add_conversation(&mut prompt, repo, state, &mut context)?;
    }

    context.shortened = !prompt.left_out.is_empty();
    context.text = prompt.finish();
    Ok(context)
}

/// Where the session stands and its open comments, for an agent that has the rest.
pub fn decision_context(status: Status, budget: usize) -> String {
    let context = AgentContext {
        status,
        ..AgentContext::default()
    };

    let mut prompt = Prompt::new(&opening(&context, None), budget);
    add_comments(&mut prompt, &context.status);
    prompt.finish()
}

/// The waiting continuation, without the plan's text if that would not fit.
pub fn continuation_within(state: &State, threads: &[Thread], budget: usize) -> Option<String> {
    let whole = state.continuation(true, threads)?;
    if length(&whole) <= budget {
        return Some(whole);
    }

    let mut room = Room::new(budget);
    let notice = "\n\nThis is shortened. Read the plan first: `git plan show`.";
    Some(room.fit(notice, &state.continuation(false, threads)?)? + notice)
}

/// Adds the drift, the stale steps and the uncommitted files, while a plan is under way.
fn read_working_files(repo: &Repo, context: &mut AgentContext) -> Result<()> {
    if context.status.phase == Phase::Idle || repo.root().is_err() {
        return Ok(());
    }

    let now = Snapshot::take(repo)?;
    context.uncommitted = now.uncommitted_paths(repo)?;
    work::inspect_snapshot(repo, &now, &mut context.status)
}

/// Mode, branch, progress, the next step, drift, open comments and uncommitted files. Each fact is
/// cut short, so that all of them fit any host's limit.
fn opening(context: &AgentContext, unread: Option<&str>) -> String {
    let status = &context.status;
    let is_claimed = |step: &&StepStatus| step.status == StepState::Claimed;
    let next = status
        .ready()
        .next()
        .or(status.steps.iter().find(is_claimed));
    let stale = status.steps.iter().filter(|step| step.stale);
    let stale: Vec<_> = stale.map(|step| step.id).collect();

    let facts = serde_json::json!({
        "it": status,
        "goal": status.goal.as_deref().map(brief),
        "scope": brief(&status.scope.join(", ")),
        "reason": status.reason.as_deref().map(brief),
        "rejection": status.rejected_amendment.as_ref().map(|one| brief(&one.message)),
        "closing": status.last.as_ref().map(|last| text::shorten(&last.message, CLOSING)),
        "next": next.map(step_facts),
        "stale": text::listed(&stale),
        "drift": brief(&text::listed(&status.drift)),
        "uncommitted": brief(&text::listed(&context.uncommitted)),
        "unread": unread,
    });
    template::render("context.md", OPENING, &facts)
}

fn step_facts(step: &StepStatus) -> serde_json::Value {
    serde_json::json!({
        "id": step.id,
        "title": brief(step.title()),
        "files": brief(&step.files.join(", ")),
        "command": step.command().map(brief),
    })
}

/// `words` on one line of at most [`FACT`] characters.
fn brief(words: &str) -> String {
    let line = text::one_line(&text::printable(words));
    text::shorten(&line, FACT).into_owned()
}

/// Those that need a reply come first, those that an agent has answered last, and else the newest.
fn add_comments(prompt: &mut Prompt, status: &Status) {
    let mut comments: Vec<_> = status.comments.iter().rev().collect();
    comments.sort_by_key(|thread| (!thread.awaits_reply(), !thread.is_for_agent()));

    let lines = comments.into_iter().map(Thread::in_words);
    prompt.add_list(
        "Open comments",
        lines,
        "comments (`git plan comment --list`)",
    );
}

/// A continuation that waits has those on the revision in force.
fn add_remarks(prompt: &mut Prompt, status: &Status) {
    let in_continuation = status.continuation.as_ref().and(status.plan.as_ref());
    let told = in_continuation.map(|plan| plan.revision);

    let untold = status
        .remarks
        .iter()
        .filter(|one| Some(one.revision) != told);
    let lines = untold.map(|remark| format!("{}: {}", remark.by, remark.text));
    prompt.add_list(
        "The approvers' remarks",
        lines,
        "remarks (`git plan status --json`)",
    );
}

fn add_steps(prompt: &mut Prompt, status: &Status) {
    if status.phase == Phase::Executing {
        let lines = status.steps.iter().map(step_line);
        prompt.add_list("Steps", lines, "steps (`git plan next`)");
    }
}

fn step_line(step: &StepStatus) -> String {
    let state = match (step.status, &step.claimed_by) {
        _ if step.stale => "stale".to_owned(),
        (StepState::Done, _) => "done".to_owned(),
        _ if step.held => "being amended".to_owned(),
        (_, Some(agent)) => format!("claimed by {agent}"),
        (StepState::Ready | StepState::Claimed, None) => "ready".to_owned(),
        (StepState::Waiting | StepState::Skipped, None) => "waiting".to_owned(),
    };
    format!("Step {}: {state}", step.id)
}

/// The open ones come first.
fn add_todos(prompt: &mut Prompt, todos: &TodoList) {
    let mut items: Vec<_> = todos.items().iter().collect();
    items.sort_by_key(|item| item.status == TodoStatus::Completed);

    let lines = items
        .into_iter()
        .map(|item| format!("[{}] {} (id {})", item.status.name(), item.content, item.id));
    prompt.add_list("Todos", lines, "todos (`git plan todo`)");
}

/// Returns the plan's body. The prompt gets all of it or none, since a part would read as the whole.
fn add_plan(prompt: &mut Prompt, state: &State) -> Option<String> {
    let revision = state.plan()?;
    let body = revision.plan.as_ref().ok()?.body();

    let heading = format!(
        "The plan: {} (revision {})",
        revision.title, revision.number
    );
    let name = "the plan's text (`git plan show`; read it before you go on)";
    prompt.add(&heading, body, name);
    Some(body.to_owned())
}

/// Fills the rest with the latest summary and then the newest notes.
fn add_conversation(
    prompt: &mut Prompt,
    repo: &Repo,
    state: &State,
    context: &mut AgentContext,
) -> Result<()> {
    const HEADING: &str = "So far";
    let mut room = Room::new(prompt.room_under(HEADING));

    let mut paragraphs = Vec::new();
    if let Some(compaction) = state.notes.compact {
        let commit = repo.commit(compaction)?;
        let label = format!("A summary by {}: ", commit.speaker());
        if let Ok(Some(event)) = message::read(&commit.message)
            && let Some(summary) = room.fit(&label, event.text())
        {
            paragraphs.push(label + &summary);
            context.summary = Some(summary);
        }
    }

    let mut newest_first = notes::newest_first(repo, state);
    while !room.ran_out
        && let Some(note) = newest_first.next()
    {
        let note = note?;
        if let Some(text) = room.fit(note.speaker(), &note.text) {
            context.notes.push(Note { text, ..note });
        }
    }
    context.notes.reverse();
    for note in &context.notes {
        paragraphs.push(format!("{}: {}", note.speaker(), note.text));
    }

    prompt.push(HEADING, &paragraphs.join("\n\n"));
    if room.ran_out {
        prompt.left_out.push(
            "earlier notes (`git plan summary`; `git plan log --json` has their summaries too)",
        );
    }
    Ok(())
}

/// A prompt that grows within a budget.
struct Prompt {
    opening: String,
    sections: String,
    budget: usize,
    /// Each part that is not there in full, with the command that prints it.
    left_out: Vec<&'static str>,
}

impl Prompt {
    fn new(opening: &str, budget: usize) -> Self {
        Self {
            opening: opening.trim().to_owned(),
            sections: String::new(),
            budget,
            left_out: Vec::new(),
        }
    }

    /// The characters that a section may have.
    fn room_under(&self, heading: &str) -> usize {
        let used = length(&self.opening) + NOTICE + length(&self.sections);
        self.budget
            .saturating_sub(used + length(heading) + "\n\n# \n\n".len())
    }

    fn push(&mut self, heading: &str, body: &str) {
        if !body.is_empty() {
            self.sections += &format!("\n\n# {heading}\n\n{}", body.trim_end());
        }
    }

    /// Adds a section whole, or else says that `name` is left out.
    fn add(&mut self, heading: &str, body: &str, name: &'static str) {
        if length(body) <= self.room_under(heading) {
            self.push(heading, body);
        } else {
            self.left_out.push(name);
        }
    }

    /// Adds the first `items`. A list takes at most half of what is left, so others have room too.
    fn add_list(&mut self, heading: &str, items: impl Iterator<Item = String>, name: &'static str) {
        let mut room = Room::new(self.room_under(heading) / 2);
        let mut list = String::new();
        for item in items {
            let Some(item) = room.fit("- ", &item) else {
                break;
            };
            list += &format!("- {item}\n");
        }

        self.push(heading, &list);
        if room.ran_out {
            self.left_out.push(name);
        }
    }

    fn finish(self) -> String {
        let mut out = self.opening;
        if !self.left_out.is_empty() {
            out += &format!("\n\nLeft out or shortened: {}.", self.left_out.join(", "));
        }
        out + &self.sections + "\n"
    }
}

/// What is left of a budget, in characters.
struct Room {
    left: usize,
    /// Whether a text has been cut or left out.
    ran_out: bool,
}

impl Room {
    fn new(left: usize) -> Self {
        Self {
            left,
            ran_out: false,
        }
    }

    /// Takes as much of `words` as fits after `label`. `None` if nothing does.
    fn fit(&mut self, label: &str, words: &str) -> Option<String> {
        let allowed = self.left.saturating_sub(length(label) + ": \n\n".len());
        if length(words) <= allowed {
            self.left = allowed - length(words);
            return Some(words.to_owned());
        }

        self.left = 0;
        self.ran_out = true;
        // A character may count twice.
        let characters = allowed / 2;
        (characters > 1).then(|| text::shorten(words, characters).into_owned())
    }
}

/// Characters as JavaScript counts them, which is how hosts apply their limits.
fn length(words: &str) -> usize {
    words.encode_utf16().count()
}
