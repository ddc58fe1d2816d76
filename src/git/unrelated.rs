//! Telling which of many tips are other sessions, so that a search for an event can pass over them.
//!
//! What is found out about a tip is true of that commit for ever, so its cache cannot go stale. A forged
//! cache could hide a tip, as deleting its ref would. A verdict that others rely on therefore uses none.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::{Repo, graph, parallel};
use crate::base::error::Result;
use crate::base::text::Digest;
use crate::model::session::{ObjectId, message};

#[derive(Clone, Copy)]
pub struct EventSearch {
    pub event: ObjectId,
    /// The `start` of the event's session.
    pub start: ObjectId,
    /// A commit of the code, which the caller searches anyway.
    pub code: ObjectId,
    pub may_use_cache: bool,
}

/// Finds the tips that may reach an event in some other way than through the code. The caller offers
/// every tip to [`Self::passes_over`], and the rest of them to [`Self::finish`].
pub struct TipSieve {
    search: EventSearch,
    cache: Option<Cache>,
    known: KnownTips,
    /// For each of the known tips, whether it has been offered.
    is_in_use: Vec<bool>,
}

/// Tips that are nothing but events, from a `start` whose parent `code` reaches.
#[derive(Default, Serialize, Deserialize)]
struct KnownTips {
    code: Option<ObjectId>,
    /// In order.
    tips: Vec<KnownTip>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct KnownTip {
    /// Nobody can make a commit that shares this many bytes of its id with a given one.
    tip: [u8; 16],
    /// Two sessions that share these bytes of their `start` are searched together.
    start: [u8; 4],
}

impl KnownTips {
    fn position_of(&self, tip: ObjectId) -> Option<usize> {
        // Numbers compare faster than bytes, and in the same order.
        let wanted = u128::from_be_bytes(first_bytes(tip));
        let key = |known: &KnownTip| u128::from_be_bytes(known.tip);
        self.tips.binary_search_by_key(&wanted, key).ok()
    }
}

fn first_bytes<const COUNT: usize>(id: ObjectId) -> [u8; COUNT] {
    id.as_bytes().first_chunk().copied().unwrap_or([0; COUNT])
}

/// Where a run of events begins.
#[derive(Clone, Copy)]
struct Beginning {
    start: ObjectId,
    parent: Option<ObjectId>,
}

impl TipSieve {
    pub fn new(repo: &Repo, search: EventSearch) -> Result<Self> {
        let mut sieve = Self {
            search,
            cache: None,
            known: KnownTips::default(),
            is_in_use: Vec::new(),
        };
        if !search.may_use_cache || repo.is_shallow() {
            return Ok(sieve);
        }

        let cache = Cache::new(repo, "sessions of tips", Digest::of(""));
        if let Some(known) = cache.read::<KnownTips>(0)
            && let Some(earlier_code) = known.code
            && graph::has_commit(repo, earlier_code)?
            && graph::reaches(repo, search.code, earlier_code)?
        {
            sieve.is_in_use = vec![false; known.tips.len()];
            sieve.known = known;
        }
        sieve.cache = Some(cache);
        Ok(sieve)
    }

    /// Whether `tip` is already known to be another session.
    pub fn passes_over(&mut self, tip: ObjectId) -> bool {
        let Some(position) = self.known.position_of(tip) else {
            return false;
        };
        self.is_in_use[position] = true;
        self.known.tips[position].start != first_bytes(self.search.start)
    }

    /// Those of `tips` that have to be searched.
    pub fn finish(self, repo: &Repo, mut tips: BTreeSet<ObjectId>) -> Result<BTreeSet<ObjectId>> {
        if repo.is_shallow() {
            return Ok(tips);
        }

        let is_unknown = |tip: &ObjectId| self.known.position_of(*tip).is_none();
        let learned = plain_sessions(repo, self.search, tips.iter().copied().filter(is_unknown))?;
        tips.retain(|tip| !learned.contains_key(tip));

        if let Some(cache) = &self.cache
            && (!learned.is_empty() || self.known.code != Some(self.search.code))
        {
            cache.write(&[cache.section(&self.known_with(learned))]);
        }
        Ok(tips)
    }

    /// The known tips that are still in use, and the `learned` ones.
    fn known_with(&self, learned: HashMap<ObjectId, ObjectId>) -> KnownTips {
        let mut tips = Vec::new();
        for (&known, &is_in_use) in self.known.tips.iter().zip(&self.is_in_use) {
            if is_in_use {
                tips.push(known);
            }
        }
        for (tip, start) in learned {
            tips.push(KnownTip {
                tip: first_bytes(tip),
                start: first_bytes(start),
            });
        }

        tips.sort();
        let code = Some(self.search.code);
        KnownTips { code, tips }
    }
}

/// The `start` of each of `tips` that is only a run of events on top of the code, and lacks the event.
fn plain_sessions(
    repo: &Repo,
    search: EventSearch,
    tips: impl Iterator<Item = ObjectId>,
) -> Result<HashMap<ObjectId, ObjectId>> {
    let landmarks = Landmarks::default();
    let tips = Vec::from_iter(tips);
    let runs = parallel::read_in_parallel(repo, &tips, |repo, &tip| {
        let beginning = beginning_of(repo, tip, search.event, &landmarks);
        Ok(beginning.map(|beginning| (tip, beginning)))
    })?;
    let runs = Vec::from_iter(runs.into_iter().flatten());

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

/// The answers of [`beginning_of`] for some of the events that it has passed. Copies and forks share
/// their events, so a later walk soon meets one. Keeping every event would take too much memory.
type Landmarks = Mutex<HashMap<ObjectId, Option<Beginning>>>;

/// True of one commit in 16.
fn is_landmark(commit: ObjectId) -> bool {
    commit.as_bytes()[0] < 16
}

/// `None` if `event`, or anything but an event with one parent, comes between `tip` and a `start`.
fn beginning_of(
    repo: &Repo,
    tip: ObjectId,
    event: ObjectId,
    landmarks: &Landmarks,
) -> Option<Beginning> {
    let mut passed = Vec::new();
    let mut at = tip;

    let beginning = loop {
        if at == event {
            break None;
        }
        if is_landmark(at) {
            if let Some(&answer) = landmarks.lock().ok()?.get(&at) {
                break answer;
            }
            passed.push(at);
        }
        let Ok(commit) = repo.commit(at) else {
            break None;
        };

        let parent = commit.parent();
        match (message::kind(&commit.message), commit.parents.as_slice()) {
            (Some("start"), [] | [_]) => break Some(Beginning { start: at, parent }),
            (Some(_), &[parent]) => at = parent,
            _ => break None,
        }
    };

    let answers = passed.into_iter().map(|landmark| (landmark, beginning));
    landmarks.lock().ok()?.extend(answers);
    beginning
}
