//! Which session and which todo list each conversation in a worktree has. It is never pushed.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::text::json;
use crate::git::{self, Repo};
use crate::model::session::{AgentName, SessionName};
use crate::system::pid;

/// Those that wrote longest ago are forgotten. Their sessions and lists stay.
const MAX_CONVERSATIONS: usize = 100;

/// One chat with an agent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    pub(super) id: String,
    /// The subagent that is speaking in it, if one is.
    pub(super) subagent: Option<String>,
    /// The process that it ends with. One that its host names can be resumed at any time.
    process: Option<u32>,
}

impl Conversation {
    pub fn named(id: &str, subagent: Option<&str>) -> Self {
        Self {
            id: id.to_owned(),
            subagent: subagent.map(str::to_owned),
            process: None,
        }
    }

    /// The conversation that lasts as long as this process, for a host that does not name it.
    pub fn of_this_process() -> Self {
        Self {
            id: format!("{:016x}", fastrand::u64(..)),
            subagent: None,
            process: Some(std::process::id()),
        }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn is_subagent(&self) -> bool {
        self.subagent.is_some()
    }

    /// The same conversation, with its main agent speaking.
    pub fn main_agent(&self) -> Self {
        Self {
            subagent: None,
            ..self.clone()
        }
    }
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub id: String,
    process: Option<u32>,
    /// The session that it last entered or submitted to.
    pub session: Option<SessionName>,
    /// The code branch that it did so on.
    pub branch: String,
    pub list: Option<AgentName>,
}

impl Entry {
    /// Whether the conversation may speak again.
    pub fn may_go_on(&self) -> bool {
        self.process.is_none_or(pid::is_running)
    }
}

/// The latest writer comes last. To change it, hold the writers' lock from reading to saving.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Register {
    entries: Vec<Entry>,
}

impl Register {
    /// A missing or damaged file is an empty register.
    pub fn read(repo: &Repo) -> Self {
        let bytes = fs::read(path(repo)).unwrap_or_default();
        json::read(&bytes).unwrap_or_default()
    }

    /// Stores the register, if it differs from what is stored.
    pub fn save(&self, repo: &Repo) -> Result<()> {
        if *self == Self::read(repo) {
            return Ok(());
        }
        git::write_private_file(
            repo,
            &path(repo),
            &serde_json::to_vec(self).unwrap_or_default(),
        )
    }

    pub fn own(&self, conversation: &Conversation) -> Option<&Entry> {
        self.entries
            .iter()
            .find(|entry| entry.id == conversation.id)
    }

    pub fn others(&mut self, conversation: &Conversation) -> impl Iterator<Item = &mut Entry> {
        let entries = self.entries.iter_mut();
        entries.filter(|entry| entry.id != conversation.id)
    }

    /// The conversation that has `session`.
    pub fn holder_of(&self, session: &SessionName) -> Option<&Entry> {
        let mut entries = self.entries.iter();
        entries.find(|entry| entry.session.as_ref() == Some(session))
    }

    /// Applies `change` to the entry of `conversation`, which is made if it has none.
    pub fn update(&mut self, conversation: &Conversation, change: impl FnOnce(&mut Entry)) {
        let mut entry = self.own(conversation).cloned().unwrap_or_else(|| Entry {
            id: conversation.id.clone(),
            process: conversation.process,
            session: None,
            branch: String::new(),
            list: None,
        });
        change(&mut entry);

        self.entries.retain(|other| other.id != entry.id);
        self.entries.push(entry);
        let excess = self.entries.len().saturating_sub(MAX_CONVERSATIONS);
        self.entries.drain(..excess);
    }
}

fn path(repo: &Repo) -> PathBuf {
    repo.own_dir().join("conversations")
}
