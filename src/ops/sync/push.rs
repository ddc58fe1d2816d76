//! Sending a round's refs in one push. Moves into or out of the archive take a second.

use std::collections::HashSet;

use crate::base::error::Result;
use crate::git::Repo;
use crate::git::program::{PushOutcome, Transport};
use crate::model::session::{AgentName, ObjectId, SessionName};

/// Git compares every refspec with every ref, so past this many a pattern is much faster.
const MOST_NAMED: usize = 100;
/// Keeps a command line within what every system allows.
const MOST_MOVED: usize = 100;

pub(super) struct Outgoing {
    /// The ref, which has the same name on both sides.
    pub name: String,
    pub tip: ObjectId,
    /// The remote's ref that it takes the place of, and where that has to be.
    pub replaces: Option<(String, ObjectId)>,
}

impl Outgoing {
    pub fn refspec(&self) -> String {
        format!("{}:{}", self.tip, self.name)
    }
}

/// What became of each of `all`, in order.
pub(super) fn send(
    repo: &Repo,
    transport: &Transport<'_>,
    all: &[&Outgoing],
) -> Result<Vec<PushOutcome>> {
    let (plain, moves): (Vec<&Outgoing>, Vec<_>) =
        all.iter().partition(|one| one.replaces.is_none());
    let mut outcomes = std::collections::HashMap::new();
    if !plain.is_empty() {
        let receipt = transport.push(&refspecs(repo, &plain)?)?;
        outcomes.extend(plain.iter().map(|one| (&one.name, receipt.of(&one.name))));
    }
    for moves in moves.chunks(MOST_MOVED) {
        let refspecs: Vec<_> = moves.iter().map(|one| one.refspec()).collect();
        let old: Vec<_> = moves
            .iter()
            .filter_map(|one| one.replaces.clone())
            .collect();
        let receipt = transport.push_in_place_of(&refspecs, &old)?;
        outcomes.extend(moves.iter().map(|one| (&one.name, receipt.of(&one.name))));
    }
    Ok(all
        .iter()
        .filter_map(|one| outcomes.remove(&one.name))
        .collect())
}

fn refspecs(repo: &Repo, all: &[&Outgoing]) -> Result<Vec<String>> {
    let mut refspecs = Vec::new();
    for prefix in [
        SessionName::BRANCHES,
        SessionName::ARCHIVE,
        AgentName::TODO_REFS,
    ] {
        let these: Vec<_> = all
            .iter()
            .filter(|one| one.name.starts_with(prefix))
            .collect();
        if these.len() <= MOST_NAMED {
            refspecs.extend(these.iter().map(|one| one.refspec()));
            continue;
        }
        let wanted: HashSet<_> = these.iter().map(|one| &one.name).collect();
        let names = repo
            .refs_under(prefix)?
            .into_iter()
            .map(|(name, _)| format!("{prefix}{name}"));
        refspecs.push(format!("{prefix}*:{prefix}*"));
        refspecs.extend(
            names
                .filter(|name| !wanted.contains(name))
                .map(|name| format!("^{name}")),
        );
    }
    Ok(refspecs)
}
