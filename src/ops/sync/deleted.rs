//! Finding where a session's branch ended before the remote deleted it, as forges do when they merge its
//! pull request. A merge leaves the events in the trusted branch. After a squash or a rebase, only the
//! pull request's own ref has them.

use std::cell::OnceCell;
use std::cmp::Reverse;

use super::line::SessionLine;
use super::remote::Remote;
use crate::base::error::Result;
use crate::forge;
use crate::git::{self, Repo, StoreError};
use crate::model::session::{Commit, ObjectId, SessionName, message};

/// How many requests are fetched at a time.
const BATCH: usize = 16;

/// The last that the remote had of a session.
pub(super) struct LastKnownEnd<'a> {
    pub line: SessionLine<'a>,
    /// The request that has it, if nothing else vouches for its newest events. Anyone can open one.
    pub only_in: Option<String>,
}

pub(super) struct DeletedOnRemote<'a> {
    repo: &'a Repo,
    remote: &'a Remote,
    requests: OnceCell<Vec<(String, ObjectId)>>,
}

impl<'a> DeletedOnRemote<'a> {
    pub fn new(repo: &'a Repo, remote: &'a Remote) -> Self {
        Self {
            repo,
            remote,
            requests: OnceCell::new(),
        }
    }

    /// The longest copy of `ours` that the remote still has, among those that include the commit `seen`.
    pub fn ending(
        &self,
        name: &SessionName,
        ours: &SessionLine<'_>,
        seen: Option<ObjectId>,
    ) -> Result<Option<LastKnownEnd<'a>>> {
        let start = self.repo.commit(ours.state.history.start)?;

        let mut copies = Vec::new();
        if let Some((_, trusted)) = git::trusted(self.repo)?.branch
            && let Some(tip) = git::newest_merged_event(self.repo, trusted, start.id)?
        {
            copies.push((None, tip));
        }
        for (request, tip) in self.requests_since(&start)? {
            copies.push((Some(request), tip));
        }

        let mut longest: Option<LastKnownEnd<'a>> = None;
        for (request, tip) in copies {
            let Some(line) = self.copy_at(name, tip, start.id, seen)? else {
                continue;
            };
            if let Some(other) = &longest
                && other.line.commits.len() >= line.commits.len()
            {
                continue;
            }

            let is_vouched_for =
                ours.has(line.tip()) || seen == Some(line.tip()) || ends_in_approval(&line);
            let only_in = if is_vouched_for { None } else { request };
            longest = Some(LastKnownEnd { line, only_in });
        }
        Ok(longest)
    }

    /// The session up to its last event or revision before `tip`. `None` if `tip` is no valid copy of it.
    fn copy_at(
        &self,
        name: &SessionName,
        tip: ObjectId,
        start: ObjectId,
        seen: Option<ObjectId>,
    ) -> Result<Option<SessionLine<'a>>> {
        let line = match SessionLine::at(self.repo, name, tip) {
            Err(error) if error.as_a::<StoreError>().is_some() => return Ok(None),
            line => line?,
        };
        if line.state.history.start != start || seen.is_some_and(|seen| !line.has(seen)) {
            return Ok(None);
        }

        let revision = line.state.head().map(|head| head.commit);
        let belongs = |commit: &&Commit| {
            message::is_event(&commit.message) || [revision, seen].contains(&Some(commit.id))
        };
        match line.commits.iter().rfind(belongs) {
            Some(last) if last.id != tip => Ok(Some(SessionLine::at(self.repo, name, last.id)?)),
            _ => Ok(Some(line)),
        }
    }

    /// The requests that grew from `start`. They are fetched newest first, until a whole batch is older
    /// than the session.
    fn requests_since(&self, start: &Commit) -> Result<Vec<(String, ObjectId)>> {
        let mut found = Vec::new();

        for batch in self.requests()?.chunks(BATCH) {
            self.remote.fetch_commits(self.repo, batch)?;

            let mut is_older = true;
            for (request, tip) in batch {
                if !git::has_commit(self.repo, *tip)? {
                    continue;
                }
                is_older &= self.repo.commit(*tip)?.time < start.time;
                if git::reaches(self.repo, *tip, start.id)? {
                    found.push((request.clone(), *tip));
                }
            }
            if is_older {
                break;
            }
        }
        Ok(found)
    }

    /// The remote's requests, newest first.
    fn requests(&self) -> Result<&[(String, ObjectId)]> {
        if let Some(requests) = self.requests.get() {
            return Ok(requests);
        }

        // A remote's address does not always show its forge, so all of them are asked for.
        let patterns: Vec<_> = forge::ALL.iter().map(|one| one.request_refs()).collect();
        let mut requests = self.remote.list(self.repo, &patterns)?;
        requests.sort_by_key(|(name, _)| Reverse(request_number(name)));
        Ok(self.requests.get_or_init(|| requests))
    }
}

/// The 7 of `refs/pull/7/head`.
fn request_number(ref_name: &str) -> Option<u64> {
    ref_name.split('/').nth(2)?.parse().ok()
}

/// An approval's signature covers every event before it.
fn ends_in_approval(line: &SessionLine<'_>) -> bool {
    let last = line.state.head_approvals().last();

    last.is_some_and(|approval| approval.counted && approval.commit == line.tip())
}
