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
    /// The search's session, as [`KnownTip`] names one.
    session: u32,
    cache: Option<Cache>,
    known: KnownTips,
}

/// Tips that are nothing but events, from a `start` whose parent `code` reaches.
#[derive(Default, Serialize, Deserialize)]
struct KnownTips {
    code: Option<ObjectId>,
    tips: HashMap<ObjectId, KnownTip>,
}

#[derive(Serialize, Deserialize)]
struct KnownTip {
    /// A checksum of its `start`. Two sessions that share one are searched together.
    session: u32,
    #[serde(skip)]
    is_in_use: bool,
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
            session: session_of(search.start),
            cache: None,
            known: KnownTips::default(),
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
            sieve.known = known;
        }
        sieve.cache = Some(cache);
        Ok(sieve)
    }

    /// Whether `tip` is already known to be another session.
    pub fn passes_over(&mut self, tip: ObjectId) -> bool {
        let Some(known) = self.known.tips.get_mut(&tip) else {
            return false;
        };
        known.is_in_use = true;
        known.session != self.session
    }

    /// Those of `tips` that have to be searched.
    pub fn finish(self, repo: &Repo, mut tips: BTreeSet<ObjectId>) -> Result<BTreeSet<ObjectId>> {
        if repo.is_shallow() {
            return Ok(tips);
        }

        let mut known = self.known;
        let unknown = tips.iter().filter(|tip| !known.tips.contains_key(tip));
        let learned = plain_sessions(repo, self.search, unknown.copied())?;
        tips.retain(|tip| !learned.contains_key(tip));

        let code = Some(self.search.code);
        if let Some(cache) = self.cache
            && (!learned.is_empty() || known.code != code)
        {
            known.code = code;
            known.tips.retain(|_, tip| tip.is_in_use);
            for (tip, start) in learned {
                let known_tip = KnownTip {
                    session: session_of(start),
                    is_in_use: true,
                };
                known.tips.insert(tip, known_tip);
            }
            cache.write(&[cache.section(&known)]);
        }
        Ok(tips)
    }
}

fn session_of(start: ObjectId) -> u32 {
    crc32fast::hash(start.as_bytes())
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
