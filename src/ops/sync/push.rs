//! Sending a round's refs in one push. Moves into or out of the archive take a second.

use std::collections::HashMap;

use crate::base::error::Result;
use crate::git::program::{PushOutcome, Transport};
use crate::git::{self, RefUpdate, Repo};
use crate::model::session::ObjectId;

/// Git compares every refspec with every ref, so past this many a pattern is much faster.
const MOST_NAMED: usize = 100;
/// Keeps a command line within what every system allows.
const MOST_MOVED: usize = 100;
/// Holds a copy of each ref of a large push while it is under way.
const STAGED: &str = "refs/plans/outgoing/";

pub(super) struct Outgoing {
    /// The ref, which has the same name on both sides.
    pub name: String,
    pub tip: ObjectId,
    /// The remote's ref that it takes the place of, and where that has to be.
    pub replaces: Option<(String, ObjectId)>,
    /// Whether that ref is brought up to `tip` instead of being deleted.
    pub keeps_replaced: bool,
}

impl Outgoing {
    pub fn refspec(&self) -> String {
        format!("{}:{}", self.tip, self.name)
    }
}

/// Pushes `all`, and returns what became of each, in order.
pub(super) fn send(
    repo: &Repo,
    transport: &Transport<'_>,
    all: &[&Outgoing],
) -> Result<Vec<PushOutcome>> {
    let (plain, moves): (Vec<&Outgoing>, Vec<_>) =
        all.iter().partition(|one| one.replaces.is_none());
    let mut outcomes = HashMap::new();

    // A sync that was killed may have left some.
    remove_staged(repo)?;

    if !plain.is_empty() {
        let refspecs = if plain.len() > MOST_NAMED {
            vec![stage(repo, &plain)?]
        } else {
            refspecs(&plain)
        };
        let report = transport.push(&refspecs)?;
        remove_staged(repo)?;

        for one in &plain {
            outcomes.insert(&one.name, report.of(&one.name));
        }
    }

    for moves in moves.chunks(MOST_MOVED) {
        let mut refspecs = refspecs(moves);
        let mut deleted = Vec::new();
        for one in moves {
            match &one.replaces {
                Some((old, _)) if one.keeps_replaced => refspecs.push(format!("{}:{old}", one.tip)),
                replaced => deleted.extend(replaced.clone()),
            }
        }
        let report = transport.push_in_place_of(&refspecs, &deleted)?;

        for one in moves {
            outcomes.insert(&one.name, report.of(&one.name));
        }
    }

    Ok(all
        .iter()
        .filter_map(|one| outcomes.remove(&one.name))
        .collect())
}

fn refspecs(all: &[&Outgoing]) -> Vec<String> {
    all.iter().map(|one| one.refspec()).collect()
}

/// Copies `all` under a prefix of their own, and returns the refspec that pushes it. A pattern over
/// the sessions themselves would also push whatever was started or committed in the meantime.
fn stage(repo: &Repo, all: &[&Outgoing]) -> Result<String> {
    let prefix = format!("{STAGED}{:08x}/", fastrand::u32(..));

    let names: Vec<_> = all
        .iter()
        .map(|one| one.name.replacen("refs/", &prefix, 1))
        .collect();
    let copies: Vec<_> = std::iter::zip(&names, all)
        .map(|(name, one)| (name.as_str(), one.tip))
        .collect();
    repo.git().create_refs(&copies)?;

    Ok(format!("{prefix}*:refs/*"))
}

fn remove_staged(repo: &Repo) -> Result<()> {
    let mut removals = Vec::new();
    for (name, tip) in git::refs_under(repo, STAGED)? {
        removals.push(RefUpdate {
            name: format!("{STAGED}{name}"),
            old: Some(tip),
            new: None,
        });
    }

    if !removals.is_empty() {
        // No push looks at a copy that stays, and the next one removes it.
        let _ = git::swap_refs(repo, &removals)?;
    }
    Ok(())
}
