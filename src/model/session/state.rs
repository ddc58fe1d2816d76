//! Replay and authority in step: the one fold behind `status`, `--at`, `log` and `verify`.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::authority::{Count, counted};
use super::{
    AgentName, Approval, Authority, Closed, Commit, Event, Fault, History, Judgement, Live,
    ObjectId, OpenComment, Outcome, Phase, PlanFile, PlanRef, Progress, Quorum, Refusal,
    RejectedAmendment, Revision, StepState, StepStatus, Target, continuation,
};
use crate::base::text::Digest;
use crate::model::plan::{Plan, Step, StepChanges, StepId};

/// The state stays small however long the history; `log` has every comment.
const KEPT_COMMENTS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub history: History,
    pub quorum: Quorum,
    pub notes: Notes,
    pub(super) authority: Authority,
    /// The same fold by earlier policies too, from the first approval that they judge differently.
    /// It only ever describes a completed plan.
    earlier: Option<Authority>,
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
            earlier: None,
            comments: VecDeque::new(),
            open_comments: 0,
            last: None,
        })
    }

    /// Takes the next commit. An approval needs its `judgement`. After a fault the state is of no use.
    pub fn apply(
        &mut self,
        commit: &Commit,
        event: Option<&Event>,
        file: &PlanFile,
        judgement: Option<Judgement>,
    ) -> Result<(), Fault> {
        if self.history.edit(commit, event, file) {
            self.authorities().for_each(Authority::revised);
        }
        if let Some(event) = event {
            let rejected = self
                .head()
                .filter(|_| matches!(event, Event::Reject { .. }))
                .map(PlanRef::from);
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
            match (closed.and_then(|cycle| cycle.live), judgement) {
                (Some(live), _) => self.close(event, &live),
                (None, Some(judgement)) => self.approve(commit, event, judgement),
                (None, None) => self.observe(commit, event),
            }
            if let (Some(amendment), Some(holds), None) =
                (rejected, self.in_force(), self.amendment())
            {
                self.authority.rejected_amendment = Some(RejectedAmendment {
                    amendment,
                    by: commit.author.clone(),
                    commit: commit.id,
                    message: event.text().to_owned(),
                    holds: holds.number,
                });
            }
        }
        self.history.advance(commit);
        Ok(())
    }

    fn authorities(&mut self) -> impl Iterator<Item = &mut Authority> {
        std::iter::once(&mut self.authority).chain(&mut self.earlier)
    }

    fn observe(&mut self, commit: &Commit, event: &Event) {
        let Some(live) = self.history.live() else {
            return;
        };
        self.authority.observe(commit, event, live);
        if let Some(earlier) = &mut self.earlier {
            earlier.observe(commit, event, live);
        }
    }

    fn approve(&mut self, commit: &Commit, event: &Event, judgement: Judgement) {
        let Some(live) = self.history.live() else {
            return;
        };
        let today = Count {
            verdict: judgement.today,
            needed: self.quorum.needed,
        };
        let proved = today.or(judgement.at_merge);
        let unproved = proved.or(judgement.earlier);

        if self.earlier.is_none() && unproved != proved {
            self.earlier = Some(self.authority.clone());
        }
        if let Some(earlier) = &mut self.earlier {
            earlier.approve(commit, event.text(), unproved, live);
        }

        let is_past = proved != today;
        self.authority.approve(commit, event.text(), proved, live);
        if is_past && self.authority.head_is_in_force(live) {
            // All of it is merged, so there is no work to set an agent to.
            self.authority.continuation = false;
            self.authority.shipped = Some(live.head.target.digest);
        }
    }

    /// Whether the revision in force is so only by the policy at its merge. It covers no new work.
    pub fn is_only_shipped(&self) -> bool {
        self.in_force()
            .is_some_and(|approved| self.authority.shipped == Some(approved.target.digest))
    }

    /// Whether an earlier policy counts the approval `commit`, which was the last to be applied.
    pub fn counted_earlier(&self, commit: ObjectId) -> bool {
        self.earlier.iter().any(|earlier| {
            let in_force = earlier.in_force.iter().flat_map(|(_, approvals)| approvals);
            in_force
                .chain(&earlier.approvals)
                .any(|approval| approval.commit == commit && approval.counted)
        })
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

    /// The latest revision of the live plan, or else the one that the last plan closed on.
    pub fn head_or_last(&self) -> Option<&Revision> {
        self.head().or(self.last().map(|(_, revision)| revision))
    }

    /// Like [`State::head_or_last`], but the revision in force comes before an open amendment.
    pub fn plan_or_last(&self) -> Option<&Revision> {
        self.in_force().or(self.head_or_last())
    }

    pub fn steps(&self) -> Vec<StepStatus> {
        self.history
            .live()
            .map(|live| self.steps_of(live))
            .unwrap_or_default()
    }

    /// Why the latest revision is not in force.
    pub fn reason(&self) -> Option<String> {
        let head = self
            .history
            .live()
            .filter(|live| !self.authority.head_is_in_force(live))
            .map(|live| &live.head)?;
        let approvals = &self.authority.approvals;
        let tally = format!("{} of {} approvals", counted(approvals), self.quorum.needed);
        let uncounted = approvals
            .iter()
            .rev()
            .find_map(|approval| Some((&approval.by, approval.reason.as_ref()?)));
        Some(match (&head.plan, &self.quorum.obstacle, uncounted) {
            (Err(problem), ..) => format!("revision {} is broken: {problem}", head.number),
            _ if self.authority.changes_requested => "changes were requested".to_owned(),
            (_, Some(obstacle), _) => obstacle.clone(),
            (_, _, Some((by, why))) => format!("{tally}; the one by {by} does not count: {why}"),
            _ => tally,
        })
    }

    pub(super) fn steps_of(&self, live: &Live) -> Vec<StepStatus> {
        let revision = self.in_force().unwrap_or(&live.head);
        let Ok(plan) = &revision.plan else {
            return Vec::new();
        };
        let proposed = live
            .head
            .plan
            .as_ref()
            .ok()
            .filter(|head| head.digest() != plan.digest());
        let changes = proposed
            .map(|head| StepChanges::between(plan.steps(), head.steps()))
            .unwrap_or_default();
        let held: HashSet<_> = changes.changed.iter().chain(&changes.removed).collect();
        let evidence: Vec<_> = plan
            .steps()
            .iter()
            .map(|step| self.authority.done(live, revision, step))
            .collect();
        let done: HashSet<_> = plan
            .steps()
            .iter()
            .zip(&evidence)
            .filter(|(_, done)| done.is_some())
            .map(|(step, _)| step.id)
            .collect();
        let is_free = |step: &Step| {
            self.in_force().is_some()
                && !held.contains(&step.id)
                && step.depends_on.iter().all(|id| done.contains(id))
        };
        let status = |(step, evidence): (&Step, Option<_>)| {
            let claimed_by = self
                .authority
                .claims
                .get(&step.id)
                .filter(|_| evidence.is_none())
                .cloned();
            StepStatus {
                id: step.id,
                description: step.description.clone(),
                files: step.files.clone(),
                depends_on: step.depends_on.clone(),
                verification: step.verification(),
                status: match (&evidence, &claimed_by) {
                    (Some(_), _) => StepState::Done,
                    _ if !is_free(step) => StepState::Waiting,
                    (_, Some(_)) => StepState::Claimed,
                    (None, None) => StepState::Ready,
                },
                evidence,
                claimed_by,
                held: held.contains(&step.id),
            }
        };
        plan.steps().iter().zip(evidence).map(status).collect()
    }

    pub(super) fn wrong_phase(&self, action: &'static str) -> Refusal {
        Refusal::WrongPhase {
            action,
            phase: self.phase(),
        }
    }

    /// The revision that a person can decide on. `seen` is the digest of the one that they read.
    pub fn undecided(
        &self,
        action: &'static str,
        seen: Option<Digest>,
    ) -> Result<&Revision, Refusal> {
        let waiting = if self.phase() == Phase::Pending {
            self.head()
        } else {
            self.amendment()
        };
        let revision = waiting.ok_or_else(|| self.wrong_phase(action))?;
        match seen {
            Some(seen) if seen != revision.target.digest => Err(Refusal::Stale {
                seen,
                live: revision.target.digest,
            }),
            _ => Ok(revision),
        }
    }

    /// The plan in force, for an `action` that needs authority.
    pub fn approved(&self, action: &'static str) -> Result<&Arc<Plan>, Refusal> {
        match (self.in_force(), self.phase(), self.reason()) {
            (Some(revision), ..) => revision.valid(),
            (None, Phase::Pending, Some(reason)) => Err(Refusal::NotApproved { action, reason }),
            _ => Err(self.wrong_phase(action)),
        }
    }

    /// The approved step `id`, if nothing stands in the way of finishing it.
    pub fn workable(&self, id: StepId) -> Result<(Target, &Step), Refusal> {
        let plan = self.approved("work on a step")?;
        let steps = self.steps();
        let (step, status) = plan
            .steps()
            .iter()
            .zip(&steps)
            .find(|(step, _)| step.id == id)
            .ok_or(Refusal::UnknownStep(id))?;
        match status.status {
            _ if status.held => Err(Refusal::Held(id)),
            StepState::Done => Err(Refusal::AlreadyDone(id)),
            StepState::Ready | StepState::Claimed => Ok((plan.as_ref().into(), step)),
            StepState::Waiting | StepState::Skipped => {
                let open = steps.iter().filter(|other| {
                    other.status != StepState::Done && step.depends_on.contains(&other.id)
                });
                Err(Refusal::Waiting {
                    step: id,
                    on: open.map(|other| other.id).collect(),
                })
            }
        }
    }

    /// Who has claimed `step`.
    pub fn holder(&self, step: StepId) -> Option<AgentName> {
        self.steps()
            .into_iter()
            .find(|status| status.id == step)?
            .claimed_by
    }

    fn close(&mut self, event: &Event, live: &Live) {
        let mut earlier_policy = false;
        if let (Event::Complete { plan, .. }, Some(earlier)) = (event, self.earlier.take())
            && !self.authority.is_in_force(plan)
            && earlier.is_in_force(plan)
        {
            self.authority = earlier;
            earlier_policy = true;
        }

        let revision = self.in_force().unwrap_or(&live.head).clone();
        let (outcome, deviations) = match event {
            Event::Complete {
                plan, deviations, ..
            } => {
                let signed = self.authority.is_in_force(plan);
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
            earlier_policy,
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
        let mut comment = OpenComment {
            by: login.unwrap_or(&commit.author).clone(),
            commit: commit.id,
            text: event.text().to_owned(),
            step: event.step(),
            line,
        };

        if let (Event::Comment(_), Some(target)) = (event, event.target()) {
            // A comment on another plan stays in the log, and is not open.
            let Some(head) = self.head().filter(|head| head.target.id == target.id) else {
                return;
            };
            // The lines and steps of an earlier revision may mean something else now.
            if head.target != *target {
                comment.line = None;
                if !self.authority.is_in_force(target)
                    && let Some(step) = comment.step.take()
                {
                    comment.text =
                        format!("On step {step} of an earlier revision: {}", comment.text);
                }
            }
        }

        if self.comments.len() == KEPT_COMMENTS {
            self.comments.pop_front();
        }
        self.comments.push_back(comment);
        self.open_comments += 1;
    }
}
