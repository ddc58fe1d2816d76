//! Replay and authority in step: the one fold behind `status`, `--at`, `log` and `verify`.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{
    Approval, Authority, Closed, Commit, Event, Fault, History, Live, ObjectId, OpenComment,
    Outcome, Phase, PlanFile, PlanRef, Progress, Quorum, Revision, StepState, Verdict,
    continuation,
};

/// The state stays small however long the history; `log` has every comment.
const KEPT_COMMENTS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub history: History,
    pub quorum: Quorum,
    pub notes: Notes,
    pub(super) authority: Authority,
    pub(super) comments: VecDeque<OpenComment>,
    pub(super) open_comments: usize,
    last: Option<(Closed, Revision)>,
}

/// Where to find the conversation that `context` gives.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes {
    /// The latest compaction.
    pub compact: Option<ObjectId>,
    /// How many notes with text have come since.
    pub since: usize,
}

impl State {
    pub fn start(commit: &Commit, event: Option<&Event>, quorum: Quorum) -> Result<Self, Fault> {
        let history = History::start(commit, event)?;
        Ok(Self {
            history,
            quorum,
            notes: Notes::default(),
            authority: Authority::default(),
            comments: VecDeque::new(),
            open_comments: 0,
            last: None,
        })
    }

    /// Takes the next commit. An approval needs its `verdict`. After a fault the state is of no use.
    pub fn apply(
        &mut self,
        commit: &Commit,
        event: Option<&Event>,
        file: &PlanFile,
        verdict: Option<Verdict>,
    ) -> Result<(), Fault> {
        if self.history.edit(commit, event, file) {
            self.authority.revised();
        }
        if let Some(event) = event {
            let closed = self.history.apply(commit, event, file)?;
            self.follow_comments(commit, event, closed.is_some());
            match event {
                Event::Compact { .. } => {
                    self.notes = Notes {
                        compact: Some(commit.id),
                        since: 0,
                    }
                }
                Event::Note { text, .. } if !text.is_empty() => self.notes.since += 1,
                _ => {}
            }
            match (
                closed.and_then(|cycle| cycle.live),
                self.history.live(),
                verdict,
            ) {
                (Some(live), ..) => self.close(event, &live),
                (_, Some(live), Some(verdict)) => {
                    self.authority
                        .approve(commit, event.text(), verdict, live, &self.quorum)
                }
                (_, Some(live), None) => self.authority.observe(commit, event, live),
                (None, None, _) => {}
            }
        }
        self.history.advance(commit);
        Ok(())
    }

    pub fn phase(&self) -> Phase {
        match (&self.history.cycle, self.history.live()) {
            (None, _) => Phase::Idle,
            _ if self.authority.in_force.is_some() => Phase::Executing,
            (_, Some(_)) if !self.authority.changes_requested => Phase::Pending,
            _ => Phase::Drafting,
        }
    }

    /// The live plan's latest revision, approved or not.
    pub fn head(&self) -> Option<&Revision> {
        self.history.live().map(|live| &live.head)
    }

    /// The revision that may be carried out.
    pub fn in_force(&self) -> Option<&Revision> {
        self.authority
            .in_force
            .as_ref()
            .map(|(revision, _)| revision)
    }

    /// The revision that waits to replace the one in force.
    pub fn amendment(&self) -> Option<&Revision> {
        self.head().filter(|head| {
            self.in_force()
                .is_some_and(|approved| approved.target != head.target)
        })
    }

    /// The live plan: the revision in force, or else the latest.
    pub fn plan(&self) -> Option<&Revision> {
        self.in_force().or_else(|| self.head())
    }

    /// The plan that closed last, and the revision that it closed on.
    pub fn last(&self) -> Option<&(Closed, Revision)> {
        self.last.as_ref()
    }

    /// The approvals of [`State::plan`].
    pub fn approvals(&self) -> &[Approval] {
        self.authority
            .in_force
            .as_ref()
            .map_or(&self.authority.approvals, |(_, approvals)| approvals)
    }

    /// The approvals of [`State::head`].
    pub fn head_approvals(&self) -> &[Approval] {
        if self.amendment().is_some() {
            &self.authority.approvals
        } else {
            self.approvals()
        }
    }

    pub fn continuation_waits(&self) -> bool {
        self.authority.continuation
    }

    /// The waiting continuation, with the plan's text or for a reader who has that already.
    pub fn continuation(&self, with_plan: bool) -> Option<String> {
        let revision = self.in_force().filter(|_| self.continuation_waits())?;
        Some(continuation::prompt(revision, self.approvals(), with_plan))
    }

    fn close(&mut self, event: &Event, live: &Live) {
        let revision = self.in_force().unwrap_or(&live.head).clone();
        let (outcome, deviations) = match event {
            Event::Complete {
                plan, deviations, ..
            } => {
                let signed = self
                    .in_force()
                    .is_some_and(|approved| approved.target == *plan);
                (
                    if signed {
                        Outcome::Completed
                    } else {
                        Outcome::Unauthorised
                    },
                    deviations.clone(),
                )
            }
            Event::Reject { .. } => (Outcome::Rejected, Vec::new()),
            _ => (Outcome::Cancelled, Vec::new()),
        };
        let mut steps = self.steps_of(live);
        let unfinished = if matches!(event, Event::Complete { .. }) {
            StepState::Skipped
        } else {
            StepState::Waiting
        };
        for step in steps
            .iter_mut()
            .filter(|step| step.status != StepState::Done)
        {
            (step.status, step.claimed_by, step.held) = (unfinished, None, false);
        }
        let closed = Closed {
            plan: PlanRef::from(&revision),
            outcome,
            authorised: self.in_force().is_some() && outcome != Outcome::Unauthorised,
            approvals: self.approvals().to_vec(),
            message: event.text().to_owned(),
            deviations,
            progress: Progress::of(&steps),
            steps,
        };
        (self.last, self.authority) = (Some((closed, revision)), Authority::default());
    }

    fn follow_comments(&mut self, commit: &Commit, event: &Event, closed: bool) {
        let (login, line) = match event {
            Event::Comment(comment) => (comment.login.as_ref(), comment.line),
            Event::RequestChanges { .. }
            | Event::Reject {
                restores: Some(_), ..
            } if !event.text().is_empty() => (None, None),
            _ => {
                if closed
                    || matches!(
                        event,
                        Event::Enter { .. } | Event::Submit { .. } | Event::Amend { .. }
                    )
                {
                    (self.comments, self.open_comments) = (VecDeque::new(), 0);
                }
                return;
            }
        };
        if self.comments.len() == KEPT_COMMENTS {
            self.comments.pop_front();
        }
        let (by, text) = (
            login.unwrap_or(&commit.author).clone(),
            event.text().to_owned(),
        );
        self.comments.push_back(OpenComment {
            by,
            commit: commit.id,
            text,
            step: event.step(),
            line,
        });
        self.open_comments += 1;
    }
}
