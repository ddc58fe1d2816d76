//! One line of a transcript.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::session::{Event, Mode, Phase, SessionName, State};

pub const VERSION: u64 = 3;

#[derive(Serialize)]
#[serde(tag = "type", rename = "session")]
pub struct Header {
    pub version: u64,
    pub id: String,
    pub timestamp: String,
    pub cwd: String,
}

#[derive(Serialize)]
pub struct TranscriptEntry<'a> {
    #[serde(flatten)]
    pub body: &'a EntryBody,
    pub id: &'a str,
    #[serde(rename = "parentId")]
    pub parent: Option<&'a str>,
    pub timestamp: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git: Option<Rebuild>,
    /// The sessions that end here.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub sessions: &'a [SessionName],
}

/// What an entry says to any agent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum EntryBody {
    CollaborationModeChange {
        mode: Mode,
    },
    Plan {
        plan: SharedPlan,
    },
    PlanResolution {
        #[serde(rename = "planId")]
        plan_id: String,
        resolution: Resolution,
    },
    Message {
        message: SharedMessage,
    },
    Compaction {
        summary: String,
    },
    /// A commit that has no shared type.
    GitPlan,
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedPlan {
    pub id: String,
    pub title: String,
    pub markdown: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Resolution {
    Implement,
    Discard,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedMessage {
    pub role: String,
    /// Text, or a list of parts of which some are text.
    #[serde(default)]
    pub content: Value,
}

impl SharedMessage {
    pub fn text(&self) -> String {
        let parts = self
            .content
            .as_array()
            .map_or(std::slice::from_ref(&self.content), Vec::as_slice);
        parts
            .iter()
            .filter_map(|part| part.as_str().or_else(|| part.get("text")?.as_str()))
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

/// What rebuilds a commit exactly, so that its signature still holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rebuild {
    pub commit: Object,
    /// The trees and files that its parents do not have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<Object>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Object {
    /// Where a file is. A tree has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(flatten)]
    bytes: Bytes,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Bytes {
    Text(String),
    Hex(#[serde(with = "hex::serde::no_prefix")] Vec<u8>),
}

impl Object {
    pub fn new(path: Option<String>, bytes: Vec<u8>) -> Self {
        let bytes = match String::from_utf8(bytes) {
            Ok(text) => Bytes::Text(text),
            Err(error) => Bytes::Hex(error.into_bytes()),
        };
        Self { path, bytes }
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.bytes {
            Bytes::Text(text) => text.as_bytes(),
            Bytes::Hex(bytes) => bytes,
        }
    }
}

/// What a commit says in the shared types, given the phase `before` it and the state `after`.
pub fn shared_view(event: Option<&Event>, before: Phase, after: &State) -> EntryBody {
    let resolution = match event {
        Some(Event::Note { role, text }) => {
            let message = SharedMessage {
                role: role.name().to_owned(),
                content: text.as_str().into(),
            };
            return EntryBody::Message { message };
        }
        Some(Event::Compact { summary }) => {
            return EntryBody::Compaction {
                summary: summary.clone(),
            };
        }
        Some(Event::Enter { .. }) => {
            return EntryBody::CollaborationModeChange { mode: Mode::Plan };
        }
        Some(Event::Approve { .. } | Event::Complete { .. }) => Some(Resolution::Implement),
        Some(Event::Reject { .. } | Event::Cancel { .. }) => Some(Resolution::Discard),
        Some(
            Event::Start { .. }
            | Event::Submit { .. }
            | Event::Amend { .. }
            | Event::RequestChanges { .. }
            | Event::Comment(_)
            | Event::Step { .. }
            | Event::Reopen { .. }
            | Event::Claim { .. }
            | Event::Release { .. },
        )
        | None => None,
    };

    if let Some(plan) = just_submitted(after) {
        return EntryBody::Plan { plan };
    }

    let leaves_plan_mode = before.mode() == Mode::Plan && after.phase().mode() == Mode::Default;
    let Some(resolution) = resolution.filter(|_| leaves_plan_mode) else {
        return EntryBody::GitPlan;
    };
    match event.and_then(Event::target) {
        Some(plan) => EntryBody::PlanResolution {
            plan_id: plan.id.to_string(),
            resolution,
        },
        None => EntryBody::CollaborationModeChange {
            mode: Mode::Default,
        },
    }
}

/// The plan that waits for a decision, if the state's last commit wrote it.
fn just_submitted(state: &State) -> Option<SharedPlan> {
    let head = state.head()?;
    if state.phase() != Phase::Pending || head.commit != state.history.tip {
        return None;
    }

    let plan = head.plan.as_ref().ok()?;
    Some(SharedPlan {
        id: plan.id().to_string(),
        title: plan.title().to_string(),
        markdown: plan.body().to_owned(),
    })
}
