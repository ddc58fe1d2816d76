//! Whether an approval was taken back later, on any fork.
//!
//! Anyone can cut a branch just before a cancellation, or bury one behind a merge. So this goes by the
//! commit graph, not by branches: it follows every line that leads on from the approved revision.

use std::borrow::Cow;
use std::collections::HashSet;

use super::finding::Issue;
use super::merge::Timing;
use super::sessions::SessionCopies;
use super::standing::{Approved, PlanStanding};
use super::tips::{self, Children, SessionTip};
use crate::base::error::Result;
use crate::base::text::Digest;
use crate::git::{self, Repo, StoreError};
use crate::model::session::{Approval, Event, Fault, ObjectId, Outcome, Revision, State};
use crate::ops::sync::kept_from;

/// One line of history, followed as far as `state`.
#[derive(Clone)]
struct HistoryLine {
    state: State,
    /// The commit on this line of an approval that the change relies on.
    approval: Option<ObjectId>,
}

/// What other lines of the session have against `approved`, which is the revision of `standing`.
pub fn objection(
    sessions: &SessionCopies<'_>,
    standing: &PlanStanding,
    approved: &Approved,
) -> Result<Option<Issue>> {
    let revision = &standing.revision;
    let repo = sessions.repo;
    let trusted = &sessions.base.trusted;

    let mut relied_on = HashSet::new();
    for approval in &approved.approvals {
        relied_on.insert(signed_payload(repo, approval.commit)?);
    }
    let first = HistoryLine {
        state: standing.at_revision.clone(),
        approval: None,
    };
    let forks = Forks {
        sessions,
        start: first.state.history.start,
    };
    let children = forks.descendants(revision.commit)?;

    let mut open = Vec::from_iter(continuations(&children, first));
    let mut dispute = None;
    while let Some((commit, mut line)) = open.pop() {
        let commit = &repo.commit(commit)?;
        let timing = sessions.timing(commit)?;
        if timing == Timing::After {
            continue;
        }

        let event = match git::replay_commit(repo, &mut line.state, commit, trusted) {
            Err(error) if error.as_a().is_some_and(ends_a_line) => continue,
            event => event?,
        };
        let is_approval = matches!(event, Some(Event::Approve { .. }));
        if is_approval
            && line.approval.is_none()
            && relied_on.contains(&signed_payload(repo, commit.id)?)
        {
            line.approval = Some(commit.id);
        }

        let is_gone = line
            .approval
            .is_some_and(|approval| !stands(&line.state, approval));
        if is_gone && is_approval && forks.was_set_aside(commit.id)? {
            // An amendment whose approval a sync set aside has replaced nothing.
            continue;
        }

        let objects = event.as_ref().and_then(Event::objects_to) == Some(&revision.target);
        if is_gone || (objects && forks.lost_to(approved, commit.id)?) {
            if timing == Timing::DatedAfter {
                continue;
            }
            return Ok(Some(Issue::Revoked {
                how: how_revoked(event.as_ref()),
                commit: commit.id.short(),
                place: forks.place_of(commit.id)?,
            }));
        }

        if line.state.head().is_some() {
            open.extend(continuations(&children, line));
        } else if was_rejected(&line.state, revision) {
            dispute = Some(Issue::Disputed(forks.place_of(commit.id)?));
        }
    }
    Ok(dispute)
}

/// Each commit that comes next on `line`, with a copy of the line to replay it on.
fn continuations(
    children: &Children,
    line: HistoryLine,
) -> impl Iterator<Item = (ObjectId, HistoryLine)> {
    let next = children.of(line.state.history.tip);
    let lines = std::iter::repeat_n(line, next.len());
    next.zip(lines)
}

/// Every line of the session that began at `start`.
struct Forks<'a> {
    sessions: &'a SessionCopies<'a>,
    start: ObjectId,
}

impl<'a> Forks<'a> {
    /// Commits among which are all that a session or the base has after `root`.
    fn descendants(&self, root: ObjectId) -> Result<Cow<'a, Children>> {
        let sessions = self.sessions;
        if let Some(children) = sessions.index.and_then(|index| index.children_after(root)) {
            return Ok(Cow::Borrowed(children));
        }

        let mut ends = vec![sessions.base.commit];
        for tip in sessions.tips_to_search(self.start, root)? {
            ends.push(tip.commit);
        }
        tips::children_since(sessions.repo, root, &ends).map(Cow::Owned)
    }

    /// Whether a sync set aside one of the approvals, which had not seen `objection`.
    fn lost_to(&self, approved: &Approved, objection: ObjectId) -> Result<bool> {
        for approval in &approved.approvals {
            let had_seen_it = git::reaches(self.sessions.repo, approval.commit, objection)?;
            if !had_seen_it && self.was_set_aside(approval.commit)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether only forks that a sync kept have `commit`.
    fn was_set_aside(&self, commit: ObjectId) -> Result<bool> {
        let tips = self.tips_with(commit)?;
        let is_kept = !tips.is_empty() && tips.iter().all(|tip| kept_from(&tip.name).is_some());

        let base = self.sessions.base.commit;
        Ok(is_kept && !git::reaches(self.sessions.repo, base, commit)?)
    }

    /// The name of a ref that has `commit`.
    fn place_of(&self, commit: ObjectId) -> Result<String> {
        match self.tips_with(commit)?.first() {
            Some(tip) => Ok(tip.label.clone()),
            None => Ok(self.sessions.base.name.clone()),
        }
    }

    /// The tips that have `commit`. One that has it only through the base may be left out.
    fn tips_with(&self, commit: ObjectId) -> Result<Vec<SessionTip>> {
        let mut found = Vec::new();
        for tip in self.sessions.tips_to_search(self.start, commit)? {
            if git::reaches(self.sessions.repo, tip.commit, commit)? {
                found.push(tip);
            }
        }
        Ok(found)
    }
}

/// What identifies an approval. Its commit's id does not: one signature has many encodings.
fn signed_payload(repo: &Repo, commit: ObjectId) -> Result<Option<Digest>> {
    let signature = repo.signature(commit)?;
    Ok(signature.map(|signature| Digest::of(signature.payload)))
}

/// No event is ever written after an invalid commit. One in a newer format does not end a line, since
/// it could be a cancellation.
fn ends_a_line(error: &StoreError) -> bool {
    matches!(error, StoreError::Invalid { fault, .. } if !matches!(fault, Fault::Format(_)))
}

/// Whether the live or completed plan of `state` still has `approval`.
fn stands(state: &State, approval: ObjectId) -> bool {
    let is_among = |approvals: &[Approval]| approvals.iter().any(|held| held.commit == approval);
    if state.head().is_some() {
        return is_among(state.approvals()) || is_among(state.head_approvals());
    }

    let Some((closed, _)) = state.last() else {
        return false;
    };
    closed.outcome.is_carried_out() && is_among(&closed.approvals)
}

fn was_rejected(state: &State, revision: &Revision) -> bool {
    let Some((closed, closed_on)) = state.last() else {
        return false;
    };
    closed.outcome == Outcome::Rejected && closed_on.target == revision.target
}

/// `event` is `None` for a plain commit that edited the plan.
fn how_revoked(event: Option<&Event>) -> &'static str {
    match event {
        Some(Event::Cancel { .. }) => "the plan was cancelled",
        Some(Event::Reject { .. }) => "the plan was rejected",
        Some(Event::RequestChanges { .. }) => "changes were requested",
        Some(Event::Approve { .. }) => "a newer revision was approved",
        Some(Event::Complete { .. }) => "the plan was completed without it",
        None
        | Some(
            Event::Start { .. }
            | Event::Enter { .. }
            | Event::Submit { .. }
            | Event::Amend { .. }
            | Event::Comment(_)
            | Event::Step { .. }
            | Event::Reopen { .. }
            | Event::Claim { .. }
            | Event::Release { .. }
            | Event::Note { .. }
            | Event::Compact { .. },
        ) => "the plan was revised",
    }
}
