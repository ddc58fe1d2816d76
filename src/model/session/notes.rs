//! A session's conversation, and how much of it the state keeps.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Commit, Event, ObjectId, Role};

/// The most that the newest notes may weigh. It is what `context` gives unless asked for more.
const MAX_WEIGHT: usize = 24_000;
/// What a note weighs besides the bytes of its text: the least that `context` prints around it.
const NOTE_WEIGHT: usize = "user: \n\n".len();

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    pub role: Role,
    pub text: String,
    /// Whether an agent wrote it down, whichever role it gave.
    pub by_agent: bool,
}

impl Note {
    /// The note that `commit` records as `event`, if that is one with text.
    pub fn of(commit: &Commit, event: &Event) -> Option<Self> {
        let Event::Note { role, text } = event else {
            return None;
        };

        (!text.is_empty()).then(|| Self {
            role: *role,
            text: text.clone(),
            by_agent: commit.is_by_agent(),
        })
    }

    pub fn speaker(&self) -> &'static str {
        match self.role {
            Role::User if self.by_agent => "user, as the agent tells it",
            Role::User | Role::Assistant => self.role.name(),
        }
    }

    fn weight(&self) -> usize {
        self.text.len() + NOTE_WEIGHT
    }
}

/// The conversation since the latest compaction: its newest notes, and where to find the others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes {
    /// The latest compaction.
    pub compact: Option<ObjectId>,
    /// How many notes have come since, before those of [`Notes::newest`].
    pub earlier: usize,
    /// The commit of the last of those.
    pub last_earlier: Option<ObjectId>,
    /// Each with its commit, oldest first.
    kept: VecDeque<(ObjectId, Note)>,
    weight: usize,
}

impl Notes {
    /// The notes that are kept, newest first.
    pub fn newest(&self) -> impl Iterator<Item = &Note> {
        self.kept.iter().rev().map(|(_, note)| note)
    }

    pub(super) fn follow(&mut self, commit: &Commit, event: &Event) {
        if matches!(event, Event::Compact { .. }) {
            *self = Self {
                compact: Some(commit.id),
                ..Self::default()
            };
        }
        if let Some(note) = Note::of(commit, event) {
            self.keep(commit.id, note);
        }
    }

    fn keep(&mut self, commit: ObjectId, note: Note) {
        self.weight += note.weight();
        self.kept.push_back((commit, note));

        while self.weight > MAX_WEIGHT
            && let Some((commit, oldest)) = self.kept.pop_front()
        {
            self.weight -= oldest.weight();
            self.earlier += 1;
            self.last_earlier = Some(commit);
        }
    }
}
