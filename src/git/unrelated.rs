//! Telling which of many tips are other sessions, so that a search for an event can pass over them.
//!
//! What is found out about a tip is true of that commit for ever, so its cache cannot go stale. A forged
//! cache could hide a tip, as deleting its ref would. A verdict that others rely on therefore uses none.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::{Repo, graph};
use crate::base::error::Result;
use crate::base::text::Digest;
use crate::model::session::{ObjectId, message};

pub struct EventSearch {
    pub event: ObjectId,
    /// The `start` of the event's session.
    pub start: ObjectId,
    /// A commit of the code, which the caller searches anyway.
    pub code: ObjectId,
    pub may_use_cache: bool,
}

/// Tips that are nothing but events, from a `start` whose parent `code` reaches.
#[derive(Default, Serialize, Deserialize)]
struct KnownTips {
    code: Option<ObjectId>,
    /// Each tip with its `start`, in order.
    starts: Vec<(ObjectId, ObjectId)>,
}

impl KnownTips {
    fn start_of(&self, tip: ObjectId) -> Option<ObjectId> {
        let position = self.starts.binary_search_by(|(known, _)| known.cmp(&tip));
        Some(self.starts[position.ok()?].1)
    }
}

/// Where a run of events begins.
#[derive(Clone, Copy)]
struct Beginning {
    start: ObjectId,
    parent: Option<ObjectId>,
}

/// Those of `tips` that may reach the event in some other way than through the code.
pub fn tips_to_search(
    repo: &Repo,
    search: &EventSearch,
    tips: impl Iterator<Item = ObjectId> + Clone,
) -> Result<BTreeSet<ObjectId>> {
    if repo.is_shallow() {
        return Ok(tips.collect());
    }

    let cache = Cache::new(repo, "starts of tips", Digest::of(""));
    let mut known = KnownTips::default();
    if search.may_use_cache {
        known = read_known(repo, &cache, search.code)?;
    }

    let mut to_search = BTreeSet::new();
    let mut unknown = BTreeSet::new();
    for tip in tips.clone() {
        match known.start_of(tip) {
            Some(start) if start == search.start => to_search.insert(tip),
            Some(_) => continue,
            None => unknown.insert(tip),
        };
    }

    let learned = plain_sessions(repo, search, &unknown)?;
    to_search.extend(unknown.iter().filter(|tip| !learned.contains_key(tip)));

    let has_news = !learned.is_empty() || known.code.is_some_and(|code| code != search.code);
    if search.may_use_cache && has_news {
        let still_there = tips.filter_map(|tip| Some((tip, known.start_of(tip)?)));
        write_known(&cache, search.code, still_there.chain(learned).collect());
    }
    Ok(to_search)
}

/// What the cache has, if `code` has grown from the commit that it was written for.
fn read_known(repo: &Repo, cache: &Cache, code: ObjectId) -> Result<KnownTips> {
    if let Some(known) = cache.read::<KnownTips>(0)
        && let Some(earlier) = known.code
        && graph::has_commit(repo, earlier)?
        && graph::reaches(repo, code, earlier)?
    {
        return Ok(known);
    }
    Ok(KnownTips::default())
}

fn write_known(cache: &Cache, code: ObjectId, mut starts: Vec<(ObjectId, ObjectId)>) {
    starts.sort_unstable();
    starts.dedup();

    let code = Some(code);
    cache.write(&[cache.section(&KnownTips { code, starts })]);
}

/// The `start` of each of `tips` that is only a run of events on top of the code, and lacks the event.
fn plain_sessions(
    repo: &Repo,
    search: &EventSearch,
    tips: &BTreeSet<ObjectId>,
) -> Result<HashMap<ObjectId, ObjectId>> {
    let mut seen = HashMap::from([(search.event, None)]);
    let mut runs = Vec::new();
    for &tip in tips {
        runs.extend(beginning_of(repo, tip, &mut seen).map(|beginning| (tip, beginning)));
    }

    let parents = BTreeSet::from_iter(runs.iter().filter_map(|(_, run)| run.parent));
    let off_the_code = graph::commits_between(repo, &[search.code], &Vec::from_iter(parents))?;
    let off_the_code = HashSet::<_>::from_iter(off_the_code);

    let mut starts = HashMap::new();
    for (tip, Beginning { start, parent }) in runs {
        if !parent.is_some_and(|parent| off_the_code.contains(&parent)) {
            starts.insert(tip, start);
        }
    }
    Ok(starts)
}

/// `None` if anything but an event with one parent comes between `tip` and a `start`. `seen` has the
/// answers so far, which copies and forks share.
fn beginning_of(
    repo: &Repo,
    tip: ObjectId,
    seen: &mut HashMap<ObjectId, Option<Beginning>>,
) -> Option<Beginning> {
    let mut events = Vec::new();
    let mut at = tip;

    let beginning = loop {
        if let Some(&answer) = seen.get(&at) {
            break answer;
        }
        let Ok(commit) = repo.commit(at) else {
            break None;
        };

        events.push(at);
        let parent = commit.parent();
        match (message::kind(&commit.message), commit.parents.as_slice()) {
            (Some("start"), [] | [_]) => break Some(Beginning { start: at, parent }),
            (Some(_), &[parent]) => at = parent,
            _ => break None,
        }
    };

    seen.extend(events.into_iter().map(|event| (event, beginning)));
    beginning
}
