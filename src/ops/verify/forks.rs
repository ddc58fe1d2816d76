//! Whether an approval was taken back later, on any fork.
//!
//! Anyone can cut a branch just before a cancellation, or bury one behind a merge. So this goes by the
//! commit graph, not by branches: it follows every line that leads on from the approved revision.

use std::collections::{HashMap, HashSet};

use super::VerifyError;
use super::finding::Issue;
use super::sessions::SessionCopies;
use super::standing::Approved;
use crate::base::error::Result;
use crate::base::text::Digest;
use crate::git;
use crate::git::StoreError;
use crate::model::session::{Commit, Event, Fault, ObjectId, Outcome, Revision, State, message};
use crate::ops::sync::kept_from;

/// One line of history, followed as far as `state`.
#[derive(Clone)]
struct HistoryLine {
    state: State,
    /// The commit on this line of an approval that the change relies on.
    approval: Option<ObjectId>,
}

impl SessionCopies<'_> {
    /// What other lines of the session have against `approved`.
    pub fn objections(&self, revision: &Revision, approved: &Approved) -> Result<Option<Issue>> {
        let signed = approved
            .approvals
            .iter()
            .map(|approval| self.signed(approval.commit));
        let relied_on: HashSet<_> = signed.collect::<Result<_>>()?;
        let state = git::replay(
            self.repo,
            revision.commit,
            &self.base.trusted,
            &mut |_, _, _| (),
        )?;
        let children = self.children(revision.commit)?;
        let next = |line: HistoryLine| {
            let commits = children
                .get(&line.state.history.tip)
                .map_or(&[][..], Vec::as_slice);
            commits.iter().zip(std::iter::repeat_n(line, commits.len()))
        };
        let (mut open, mut dispute) = (
            Vec::from_iter(next(HistoryLine {
                state,
                approval: None,
            })),
            None,
        );
        while let Some((commit, mut line)) = open.pop() {
            let event =
                match git::replay_commit(self.repo, &mut line.state, commit, &self.base.trusted) {
                    Err(error) if error.as_a().is_some_and(ends_a_line) => continue,
                    event => event?,
                };
            let is_approval = matches!(event, Some(Event::Approve { .. }));
            if is_approval
                && line.approval.is_none()
                && relied_on.contains(&self.signed(commit.id)?)
            {
                line.approval = Some(commit.id);
            }

            let is_gone = line
                .approval
                .is_some_and(|approval| !stands(&line.state, approval));
            if is_gone && is_approval && self.was_set_aside(commit.id)? {
                // An amendment whose approval a sync set aside has replaced nothing.
                continue;
            }

            let objects = event.as_ref().and_then(Event::objects_to) == Some(&revision.target);
            if is_gone || (objects && self.lost_to(approved, commit.id)?) {
                return Ok(Some(Issue::Revoked {
                    how: how(event.as_ref()),
                    commit: commit.id.short(),
                    place: self.place(commit.id)?,
                }));
            }

            match (line.state.head(), line.state.last()) {
                (Some(_), _) => open.extend(next(line)),
                (None, Some((closed, on)))
                    if closed.outcome == Outcome::Rejected && on.target == revision.target =>
                {
                    dispute = Some(Issue::Disputed(self.place(commit.id)?));
                }
                _ => {}
            }
        }
        Ok(dispute)
    }

    /// Whether a sync set aside one of the approvals, which had not seen `objection`.
    fn lost_to(&self, approved: &Approved, objection: ObjectId) -> Result<bool> {
        for approval in &approved.approvals {
            if !git::reaches(self.repo, approval.commit, objection)?
                && self.was_set_aside(approval.commit)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether only forks that a sync kept have `commit`.
    fn was_set_aside(&self, commit: ObjectId) -> Result<bool> {
        let mut is_kept = false;
        for tip in &self.tips {
            if git::reaches(self.repo, tip.commit, commit)? {
                if kept_from(&tip.name).is_none() {
                    return Ok(false);
                }
                is_kept = true;
            }
        }
        Ok(is_kept && !git::reaches(self.repo, self.base.commit, commit)?)
    }

    /// What identifies an approval. Its commit's id does not: a signature can be spelled in many ways.
    fn signed(&self, commit: ObjectId) -> Result<Option<Digest>> {
        Ok(self
            .repo
            .signature(commit)?
            .map(|signature| Digest::of(signature.payload)))
    }

    /// The commits that a session or the base reaches and `root` does not, by their first parent.
    fn children(&self, root: ObjectId) -> Result<HashMap<ObjectId, Vec<Commit>>> {
        let mut tips: Vec<_> = self.tips.iter().map(|tip| tip.commit).collect();
        tips.push(self.base.commit);
        let shallow = self.repo.is_shallow();

        let mut children = HashMap::<_, Vec<_>>::new();
        for commit in git::commits_between(self.repo, &[root], &tips)? {
            let commit = self.repo.commit(commit)?;
            let follows_an_event =
                message::kind(&commit.message).is_some_and(|kind| kind != "start");
            if shallow && follows_an_event && git::is_cut(self.repo, commit.id)? {
                return Err(VerifyError::CutSession(commit.id).into());
            }
            if let Some(parent) = commit.parent() {
                children.entry(parent).or_default().push(commit);
            }
        }
        Ok(children)
    }

    fn place(&self, commit: ObjectId) -> Result<String> {
        for tip in &self.tips {
            if git::reaches(self.repo, tip.commit, commit)? {
                return Ok(tip.label.clone());
            }
        }
        Ok(self.base.name.clone())
    }
}

/// Nothing of ours is written after an invalid commit. A newer format is not invalid, and may say anything.
fn ends_a_line(error: &StoreError) -> bool {
    matches!(error, StoreError::Invalid { fault, .. } if !matches!(fault, Fault::Format(_)))
}

fn stands(state: &State, approval: ObjectId) -> bool {
    let held = match (state.head(), state.last()) {
        (Some(_), _) => [state.approvals(), state.head_approvals()],
        (None, Some((closed, _))) if closed.outcome == Outcome::Completed => {
            [&closed.approvals[..], &[]]
        }
        (None, _) => return false,
    };
    held.into_iter()
        .flatten()
        .any(|held| held.commit == approval)
}

fn how(event: Option<&Event>) -> &'static str {
    match event {
        Some(Event::Cancel { .. }) => "the plan was cancelled",
        Some(Event::Reject { .. }) => "the plan was rejected",
        Some(Event::RequestChanges { .. }) => "changes were requested",
        Some(Event::Approve { .. }) => "a newer revision was approved",
        Some(Event::Complete { .. }) => "the plan was completed without it",
        _ => "the plan was revised",
    }
}
