//! Replay and authority in step: the one fold behind `status`, `--at`, `log` and `verify`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::approval::{Count, counted};
use super::authority::Authority;
use super::decisions::Decisions;
use super::notes::Notes;
use super::threads::Subject;
use super::{
    AgentName, Approval, Closed, Commit, Event, Fault, History, Judgement, Live, ObjectId, Outcome,
    Phase, PlanFile, PlanRef, Progress, ProofReport, Quorum, Refusal, RejectedAmendment, Revision,
    StepState, StepStatus, Target, Thread, Threads, continuation, progress,
};
use crate::base::text::Digest;
use crate::model::import;
use crate::model::plan::{Plan, Step, StepId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub history: History,
    pub quorum: Quorum,
    pub notes: Notes,
    pub(super) authority: Authority,
    /// The same fold by earlier policies too, from the first approval that they judge differently.
    /// It only ever describes a completed plan.
    earlier: Option<Authority>,
    pub threads: Threads,
    pub decisions: Decisions,
    last: Option<(Closed, Revision)>,
}

/// A step of the plan in force that nothing holds up.
pub struct StepInHand<'a> {
    pub plan: Target,
    pub step: &'a Step,
    /// Whether it is done already, so that new evidence would replace the old.
    pub is_done: bool,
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
            threads: Threads::default(),
            decisions: Decisions::default(),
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
        if self.history.take_edit(commit, event, file) {
            self.authority.revised();
            if let Some(earlier) = &mut self.earlier {
                earlier.revised();
            }
        }
        if let Some(event) = event {
            self.apply_event(commit, event, file, judgement)?;
        }

        let mut threads = std::mem::take(&mut self.threads);
        threads.follow(commit, event, self.subject());
        self.threads = threads;

        self.history.advance(commit);
        Ok(())
    }

    fn apply_event(
        &mut self,
        commit: &Commit,
        event: &Event,
        file: &PlanFile,
        judgement: Option<Judgement>,
    ) -> Result<(), Fault> {
        let rejected = event.objects_to().and(self.head()).map(PlanRef::from);
        let head = self.history.live().map(|live| &live.head);
        self.decisions.follow(commit, event, head);

        let closed = self.history.apply(commit, event, file)?;
        self.notes.follow(commit, event);

        if let Some(cycle) = closed {
            if let Some(live) = cycle.live {
                self.close(commit, event, &live);
            }
        } else if let Some(judgement) = judgement {
            self.approve(commit, event, judgement);
            self.keep_remark();
        } else {
            self.observe(commit, event);
        }

        if let (Event::Reject { message, .. }, Some(amendment)) = (event, rejected)
            && let Some(holds) = self.in_force()
            && self.amendment().is_none()
        {
            self.authority.rejected_amendment = Some(RejectedAmendment {
                amendment,
                by: commit.author.clone(),
                commit: commit.id,
                message: message.clone(),
                holds: holds.number,
            });
        }
        Ok(())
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
            earlier.approve(commit, event, unproved, live);
        }

        let is_past = proved != today;
        self.authority.approve(commit, event, proved, live);
        if is_past && self.authority.head_is_in_force(live) {
            // All of it is merged, so there is no work to set an agent to.
            self.authority.continuation = false;
            self.authority.shipped = Some(live.head.target.digest);
        }
    }

    fn keep_remark(&mut self) {
        if let Some(approval) = self.head_approvals().last().cloned()
            && let Some(head) = self.history.live().map(|live| &live.head)
        {
            self.decisions.keep_remark(&approval, head.number);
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

    /// Ends the continuation, which an agent has been handed.
    pub fn take_up_continuation(&mut self) {
        self.authority.continuation = false;
    }

    /// The waiting continuation, with the plan's text or for a reader who has that already. It gives
    /// those of `threads` that are an agent's to deal with.
    pub fn continuation(&self, with_plan: bool, threads: &[Thread]) -> Option<String> {
        let revision = self.in_force().filter(|_| self.continuation_waits())?;
        let threads: Vec<_> = threads.iter().filter(|one| one.is_for_agent()).collect();

        Some(continuation::prompt(
            revision,
            self.approvals(),
            &threads,
            with_plan,
        ))
    }

    /// The latest revision of the live plan, or else the one that the last plan closed on.
    pub fn head_or_last(&self) -> Option<&Revision> {
        self.head().or(self.last().map(|(_, revision)| revision))
    }

    /// The revision that a comment is about. There is none while a new plan is first drafted.
    pub fn under_review(&self) -> Option<&Revision> {
        match self.history.cycle {
            Some(_) => self.head(),
            None => self.head_or_last(),
        }
    }

    /// What [`Threads::follow`] needs to know.
    pub fn subject(&self) -> Subject<'_> {
        Subject {
            latest: self.under_review(),
            in_force: self.in_force(),
            is_closed: self.history.cycle.is_none(),
        }
    }

    /// Like [`State::head_or_last`], but the revision in force comes before an open amendment.
    pub fn plan_or_last(&self) -> Option<&Revision> {
        self.in_force().or(self.head_or_last())
    }

    pub fn steps(&self) -> Vec<StepStatus> {
        match self.history.live() {
            Some(live) => progress::steps(&self.authority, live),
            None => Vec::new(),
        }
    }

    /// The plan's own commands. Once it is in force, those are the ones that every approver was
    /// shown as commands.
    pub fn own_commands(&self) -> Vec<String> {
        if self.in_force().is_none() {
            let plan = self.head().and_then(|head| head.plan.as_ref().ok());
            return plan
                .map(|plan| import::own_commands(plan))
                .unwrap_or_default();
        }

        let mut approvals = self.approvals().iter().filter(|approval| approval.counted);
        let mut commands = approvals
            .next()
            .map(|first| first.runs.clone())
            .unwrap_or_default();
        for approval in approvals {
            commands.retain(|command| approval.runs.contains(command));
        }
        commands
    }

    /// Why the latest revision is not in force.
    pub fn reason(&self) -> Option<String> {
        let head = self.head()?;
        if self.authority.is_in_force(&head.target) {
            return None;
        }

        if let Err(problem) = &head.plan {
            return Some(format!("revision {} is broken: {problem}", head.number));
        }
        if self.authority.changes_requested {
            return Some("changes were requested".to_owned());
        }
        if let Some(obstacle) = &self.quorum.obstacle {
            return Some(obstacle.clone());
        }

        let approvals = &self.authority.approvals;
        let mut reason = format!("{} of {} approvals", counted(approvals), self.quorum.needed);
        if let Some(last) = approvals.iter().rfind(|approval| !approval.counted)
            && let Some(why) = &last.reason
        {
            reason += &format!("; the one by {} does not count: {why}", last.by);
        }
        Some(reason)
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

    /// The approved step `id`, if it is done or nothing stands in the way of finishing it.
    pub fn step_in_hand(&self, id: StepId) -> Result<StepInHand<'_>, Refusal> {
        let plan = self.approved("work on a step")?;
        let steps = self.steps();
        let (step, status) = std::iter::zip(plan.steps(), &steps)
            .find(|(step, _)| step.id == id)
            .ok_or(Refusal::UnknownStep(id))?;

        if status.held {
            return Err(Refusal::Held(id));
        }
        if status.status == StepState::Waiting {
            let open = steps.iter().filter(|other| !other.is_done());
            let on = open
                .map(|other| other.id)
                .filter(|id| step.depends_on.contains(id));
            return Err(Refusal::Waiting {
                step: id,
                on: on.collect(),
            });
        }

        Ok(StepInHand {
            plan: plan.as_ref().into(),
            step,
            is_done: status.is_done(),
        })
    }

    /// Like [`State::step_in_hand`], for a step that is not done yet.
    pub fn workable(&self, id: StepId) -> Result<StepInHand<'_>, Refusal> {
        let in_hand = self.step_in_hand(id)?;
        if in_hand.is_done {
            return Err(Refusal::AlreadyDone(id));
        }
        Ok(in_hand)
    }

    /// Who has claimed `step`.
    pub fn holder(&self, step: StepId) -> Option<AgentName> {
        self.steps()
            .into_iter()
            .find(|status| status.id == step)?
            .claimed_by
    }

    /// Makes `live`, which `event` has closed, the last plan.
    fn close(&mut self, commit: &Commit, event: &Event, live: &Live) {
        let mut earlier_policy = false;
        if let (Event::Complete { plan, .. }, Some(earlier)) = (event, self.earlier.take())
            && !self.authority.is_in_force(plan)
            && earlier.is_in_force(plan)
        {
            self.authority = earlier;
            earlier_policy = true;
        }

        let revision = self.in_force().unwrap_or(&live.head).clone();
        let is_completion = matches!(
            event,
            Event::Complete {
                delivered: false,
                ..
            }
        );
        let mut steps = progress::steps(&self.authority, live);

        // What a completion recorded as skipped stays so, whatever evidence outlived an amendment.
        let was_skipped =
            |id| matches!(event, Event::Complete { skipped, .. } if skipped.contains(&id));
        let is_left = |step: &&mut StepStatus| !step.is_done() || was_skipped(step.id);
        for step in steps.iter_mut().filter(is_left) {
            step.evidence = None;
            step.status = if is_completion {
                StepState::Skipped
            } else {
                StepState::Waiting
            };
            step.claimed_by = None;
            step.held = false;
        }

        let outcome = self.outcome(event, &steps);
        let was_amended = live.head.target != revision.target;
        let mut closed = Closed {
            plan: PlanRef::from(&revision),
            outcome,
            authorised: self.in_force().is_some() && outcome != Outcome::Unauthorised,
            earlier_policy,
            approvals: self.approvals().to_vec(),
            by: commit.speaker(),
            message: event.text().to_owned(),
            deviations: Vec::new(),
            progress: Progress::of(&steps),
            steps,
            dropped_amendment: was_amended.then(|| PlanRef::from(&live.head)),
            proof: None,
        };
        if let Event::Complete {
            deviations, proof, ..
        } = event
        {
            closed.deviations.clone_from(deviations);
            if let (Some(proof), Ok(plan)) = (proof, &revision.plan)
                && outcome.is_carried_out()
            {
                closed.proof = Some(ProofReport::new(proof, plan, &closed.steps));
            }
        }

        self.last = Some((closed, revision));
        self.authority = Authority::default();
    }

    fn outcome(&self, closing: &Event, steps: &[StepStatus]) -> Outcome {
        let Event::Complete {
            plan,
            proof,
            delivered,
            ..
        } = closing
        else {
            let is_rejection = matches!(closing, Event::Reject { .. });
            return if is_rejection {
                Outcome::Rejected
            } else {
                Outcome::Cancelled
            };
        };

        // What version 0.1 completed has no proof, and keeps the outcome that it had there.
        if !self.authority.is_in_force(plan) {
            Outcome::Unauthorised
        } else if *delivered {
            Outcome::Delivered
        } else if proof.is_none() || steps.iter().all(StepStatus::is_done) {
            Outcome::Completed
        } else {
            Outcome::Partial
        }
    }
}
