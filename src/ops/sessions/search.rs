//! Looking across sessions: for words in their plans, and for forks.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use serde::Serialize;

use super::inspect::{self, LogEntry};
use super::records::plan_records;
use crate::base::error::Result;
use crate::git::{self, ListedSession, Repo};
use crate::model::session::{ObjectId, SessionName};
use crate::ops::Workspace;

/// An event among all sessions' events.
#[derive(Serialize)]
pub struct ForkNode {
    #[serde(flatten)]
    pub entry: LogEntry,
    /// The event before it.
    pub parent: Option<ObjectId>,
    /// The sessions whose newest event it is.
    pub sessions: Vec<SessionName>,
}

/// Those of `sessions` that have `text`, in any letter case, in their name, their goal or any of their plans.
pub fn search(
    workspace: &Workspace,
    mut sessions: Vec<ListedSession>,
    text: &str,
) -> Vec<ListedSession> {
    let wanted = text.to_lowercase();
    sessions.retain(|listed| mentions(&workspace.repo, listed, &wanted));
    sessions
}

/// `wanted` is in lower case.
fn mentions(repo: &Repo, listed: &ListedSession, wanted: &str) -> bool {
    let has = |text: &str| text.to_lowercase().contains(wanted);
    let goal = listed
        .brief
        .as_ref()
        .ok()
        .and_then(|brief| brief.goal.as_deref());
    if has(listed.session.name.as_str()) || goal.is_some_and(has) {
        return true;
    }

    plan_records(repo, listed)
        .iter()
        .any(|record| has(record.file.title().as_str()) || has(record.file.body()))
}

/// The events of every session that replays, each once, parents before their children.
pub fn fork_tree(workspace: &Workspace) -> Result<Vec<ForkNode>> {
    let mut nodes = Vec::new();
    let mut positions = HashMap::new();
    for listed in git::list_sessions(&workspace.repo, false)? {
        if listed.brief.is_err() {
            continue;
        }

        let mut previous = None;
        for entry in inspect::log(workspace, listed.session.tip)? {
            let commit = entry.commit;
            if let Entry::Vacant(position) = positions.entry(commit) {
                position.insert(nodes.len());
                nodes.push(ForkNode {
                    entry,
                    parent: previous,
                    sessions: Vec::new(),
                });
            }
            previous = Some(commit);
        }

        if let Some(newest) = previous {
            nodes[positions[&newest]].sessions.push(listed.session.name);
        }
    }
    Ok(nodes)
}
