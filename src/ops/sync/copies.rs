//! Recognising what has reached a line already by another way: through a second remote, or from a pull
//! request that two people pulled. Pure.

use std::collections::{HashMap, HashSet};

use crate::model::session::{Comment, Commit, Event, message};

pub(super) struct Copies<'a> {
    commits: HashMap<(&'a str, i64, &'a str), usize>,
    sources: HashSet<String>,
}

impl<'a> Copies<'a> {
    pub fn among(commits: &'a [Commit]) -> Self {
        let mut copies = Self {
            commits: HashMap::new(),
            sources: HashSet::new(),
        };
        for commit in commits {
            *copies
                .commits
                .entry((&commit.author, commit.time, &commit.message))
                .or_default() += 1;
            if let Ok(Some(Event::Comment(comment))) = message::read(&commit.message) {
                copies.sources.extend(comment.source);
            }
        }
        copies
    }

    /// Whether `commit` has a copy that no earlier one was matched with.
    pub fn take(&mut self, commit: &'a Commit, event: Option<&Event>) -> bool {
        match (
            event,
            self.commits
                .get_mut(&(&commit.author, commit.time, &commit.message)),
        ) {
            (
                Some(Event::Comment(Comment {
                    source: Some(source),
                    ..
                })),
                _,
            ) => self.sources.contains(source),
            // Only an event's message says all that it does.
            (Some(_), Some(count @ 1..)) => {
                *count -= 1;
                true
            }
            _ => false,
        }
    }
}
