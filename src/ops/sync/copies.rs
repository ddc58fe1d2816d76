//! Recognising what has reached a line already by another way: through a second remote, or from a pull
//! request that two people pulled. Pure.

use std::collections::{HashMap, HashSet};

use crate::model::session::{Commit, Event, message};

/// A commit's author, time and message, which stay when it is moved.
type Identity<'a> = (&'a str, i64, &'a str);

pub(super) struct Copies<'a> {
    /// How many commits of each identity have not been matched yet.
    unmatched: HashMap<Identity<'a>, usize>,
    /// The forges' ids of the comments among them.
    sources: HashSet<String>,
}

impl<'a> Copies<'a> {
    pub fn among(commits: &'a [Commit]) -> Self {
        let mut unmatched = HashMap::new();
        for commit in commits {
            *unmatched.entry(identity(commit)).or_default() += 1;
        }

        let sources = comment_sources(commits);
        Self { unmatched, sources }
    }

    /// Whether `commit` has a copy that no earlier one was matched with.
    pub fn take(&mut self, commit: &'a Commit, event: Option<&Event>) -> bool {
        // Only an event's message says all that its commit does.
        let Some(event) = event else {
            return false;
        };
        if let Event::Comment(comment) = event
            && let Some(source) = &comment.source
        {
            return self.sources.contains(source);
        }

        let Some(count @ 1..) = self.unmatched.get_mut(&identity(commit)) else {
            return false;
        };
        *count -= 1;
        true
    }
}

/// The ids that the comments among `commits` have on the forges that they were brought in from.
pub fn comment_sources(commits: &[Commit]) -> HashSet<String> {
    let mut sources = HashSet::new();

    for commit in commits {
        if let Ok(Some(Event::Comment(comment))) = message::read(&commit.message)
            && let Some(source) = comment.source
        {
            sources.insert(source);
        }
    }
    sources
}

fn identity(commit: &Commit) -> Identity<'_> {
    (&commit.author, commit.time, &commit.message)
}
