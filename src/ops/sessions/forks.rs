//! Every session's events, as trees that branch where sessions part.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;

use serde::ser::{self, SerializeSeq};
use serde::{Deserialize, Serialize, Serializer};

use super::inspect::{self, LogEntry};
use crate::base::error::{Result, Trying};
use crate::git;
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

/// One tree for each `start` event. As JSON it is one list of all their nodes.
pub struct ForkTrees(Vec<Family>);

/// The sessions that grew from one `start`.
type Family = Vec<(SessionName, PackedLog)>;

/// A session's log in a quarter of the memory, since all of them are held at once.
#[derive(Serialize, Deserialize)]
struct PackedLog {
    start: Option<ObjectId>,
    entries: Box<[u8]>,
}

/// The trees of all the sessions that replay, in the order of their names.
pub fn fork_trees(workspace: &Workspace) -> Result<ForkTrees> {
    let repo = &workspace.repo;
    let listed = git::list_sessions(repo, false)?.into_iter();
    let valid = listed.filter(|one| one.brief.is_ok());
    let mut sessions: Vec<_> = valid.map(|one| one.session).collect();
    sessions.shrink_to_fit();

    let log = |position: usize| PackedLog::of(&inspect::log(workspace, sessions[position].tip)?);
    let logs = git::survey_sessions(repo, "logs", &sessions, log, |_, log| log)?;

    let mut families: Vec<Family> = Vec::new();
    let mut positions = HashMap::new();
    for (session, log) in sessions.into_iter().zip(logs) {
        let log = log?;
        match positions.entry(log.start) {
            Entry::Occupied(position) => {
                let position: usize = *position.get();
                families[position].push((session.name, log));
            }
            Entry::Vacant(position) => {
                position.insert(families.len());
                families.push(vec![(session.name, log)]);
            }
        }
    }
    Ok(ForkTrees(families))
}

impl PackedLog {
    fn of(entries: &[LogEntry]) -> Result<Self> {
        let packed = postcard::to_stdvec(entries).map_err(io::Error::other);
        Ok(Self {
            start: entries.first().map(|entry| entry.commit),
            entries: packed.trying(|| "pack a log")?.as_slice().into(),
        })
    }

    fn unpack(&self) -> io::Result<Vec<LogEntry>> {
        postcard::from_bytes(&self.entries).map_err(io::Error::other)
    }
}

impl ForkTrees {
    /// Each tree's events, each once, parents before their children.
    pub fn iter(&self) -> impl Iterator<Item = io::Result<Vec<ForkNode>>> {
        self.0.iter().map(nodes_of)
    }
}

fn nodes_of(family: &Family) -> io::Result<Vec<ForkNode>> {
    let mut nodes = Vec::new();
    let mut positions = HashMap::new();
    for (session, log) in family {
        let mut previous = None;
        for entry in log.unpack()? {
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
            nodes[positions[&newest]].sessions.push(session.clone());
        }
    }
    Ok(nodes)
}

impl Serialize for ForkTrees {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut list = to.serialize_seq(None)?;
        for tree in self.iter() {
            for node in tree.map_err(ser::Error::custom)? {
                list.serialize_element(&node)?;
            }
        }
        list.end()
    }
}
