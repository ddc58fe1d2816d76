//! A session's events, and the tree of its forks.

use std::collections::HashMap;

use minijinja::Value;
use serde::Serialize;

use super::session::Subject;
use super::{Reader, facts};
use crate::base::error::Result;
use crate::git::Located;
use crate::model::session::{Commit, ObjectId, SessionName};
use crate::ops::Entry;
use crate::ui::web::Address;
use crate::ui::web::site::Mode;

const EVENTS_A_PAGE: usize = 500;
/// A page for every event, or for every pair of forks, would make an export grow with their square.
const EXPORTED_LINKS: usize = 20;

#[derive(Serialize)]
struct History<'a> {
    /// Newest first.
    events: Vec<&'a Entry>,
    /// The newest event that is not on this page.
    older: Option<ObjectId>,
    forks: Option<Fork>,
    /// How many of the events, and of the forks, get a page of their own.
    linked: usize,
}

#[derive(Serialize)]
struct Fork {
    session: SessionName,
    rank: usize,
    /// The subject of the last commit that it shares with its parent.
    parted_after: Option<String>,
    /// How many commits it has since.
    since: usize,
    forks: Vec<Fork>,
}

impl Reader<'_> {
    pub(super) fn history(&self, subject: &Subject, address: &Address) -> Result<Value> {
        let is_export = self.mode == Mode::Export;
        let mut events = self.entries(subject)?.iter().rev();
        facts(History {
            events: events
                .by_ref()
                .take(if is_export { usize::MAX } else { EVENTS_A_PAGE })
                .collect(),
            older: events.next().map(|entry| entry.commit),
            forks: if address.at.is_none() {
                self.forks(subject)?
            } else {
                None
            },
            linked: if is_export {
                EXPORTED_LINKS
            } else {
                usize::MAX
            },
        })
    }

    /// Git does not record which branch came from which, so each hangs from the earlier one that it shares most with.
    fn forks(&self, subject: &Subject) -> Result<Option<Fork>> {
        let history = &subject.state.history;
        let family = self.families()?.get(&history.start).into_iter().flatten();
        let mut family = family
            .map(|session| Ok((session, self.commits(session)?)))
            .collect::<Result<Vec<_>>>()?;
        family.sort_by_key(|(session, commits)| {
            (
                Some(&session.name) != history.started_as.as_ref(),
                commits.len(),
            )
        });
        let (mut owners, mut forks) = (HashMap::<ObjectId, usize>::new(), Vec::new());
        for (rank, (session, commits)) in family.into_iter().enumerate() {
            let (shared, own) =
                commits.split_at(commits.partition_point(|commit| owners.contains_key(&commit.id)));
            let parent = shared
                .last()
                .and_then(|commit| owners.get(&commit.id).copied());
            owners.extend(own.iter().map(|commit| (commit.id, rank)));
            let (session, parted_after) =
                (session.name.clone(), shared.last().map(Commit::subject));
            forks.push((
                parent,
                Fork {
                    session,
                    rank,
                    parted_after,
                    since: own.len(),
                    forks: Vec::new(),
                },
            ));
        }
        while let Some((parent, fork)) = forks.pop() {
            match parent.and_then(|parent| forks.get_mut(parent)) {
                Some((_, parent)) => parent.forks.insert(0, fork),
                None => return Ok(Some(fork).filter(|root| !root.forks.is_empty())),
            }
        }
        Ok(None)
    }

    fn families(&self) -> Result<&HashMap<ObjectId, Vec<Located>>> {
        if let Some(families) = self.families.get() {
            return Ok(families);
        }
        let mut families: HashMap<_, Vec<_>> = HashMap::new();
        for one in self.sessions()?.into_iter().filter(|one| one.brief.is_ok()) {
            if let Some(start) = self.commits(&one.session)?.first() {
                families.entry(start.id).or_default().push(one.session);
            }
        }
        Ok(self.families.get_or_init(|| families))
    }

    fn commits(&self, session: &Located) -> Result<Vec<Commit>> {
        Ok(self.workspace.repo.chain(session.tip, None)?.commits)
    }
}
