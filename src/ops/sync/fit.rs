//! Whether a local event still means the same after the remote's. Pure.
//!
//! Replay would accept far more. This asks the rules that the command asked, and also that whatever the
//! event's author was looking at has not been replaced in the meantime.

use crate::model::session::{Event, Phase, Refusal, State, Target, Touched, rules};

/// One local commit, and the state that it would now follow.
pub(super) struct Move<'a> {
    pub before: &'a State,
    pub after: &'a State,
    pub onto: &'a State,
}

pub(super) enum Unfit {
    Because(&'static str),
    Refused(Refusal),
}

impl From<Refusal> for Unfit {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl Unfit {
    pub fn reason(&self) -> String {
        match self {
            Self::Because(reason) => (*reason).to_owned(),
            Self::Refused(refusal) => refusal.to_string(),
        }
    }
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Unfit> {
    if holds {
        Ok(())
    } else {
        Err(Unfit::Because(otherwise))
    }
}

fn head(state: &State) -> Option<&Target> {
    state.head().map(|head| &head.target)
}

pub(super) fn is_in_force(state: &State, revision: &Target) -> bool {
    state
        .in_force()
        .is_some_and(|approved| approved.target == *revision)
}

impl Move<'_> {
    /// The event to record in place of `event`. That is nearly always the same one.
    pub fn fit(&self, event: &Event) -> Result<Event, Unfit> {
        let Self { before, onto, .. } = *self;
        match event {
            Event::Note { .. } | Event::Comment(_) | Event::Compact { .. } => {
                return Ok(event.clone());
            }
            Event::Start { .. } | Event::Enter { .. } => {
                return require(onto.phase() == Phase::Idle, "another plan is under way")
                    .map(|()| event.clone());
            }
            _ => self.same_work()?,
        }
        match event {
            Event::Submit { touched, .. } => return self.revision(touched, event),
            Event::Amend { .. } => return self.revision(&Touched::default(), event),
            Event::Cancel { message, .. } => return Ok(rules::cancel(onto, message)?),
            Event::Step {
                plan,
                step,
                evidence,
            } => {
                return Ok(rules::finish_step(
                    onto,
                    (plan, before.workable(*step)?.1),
                    evidence,
                )?);
            }
            Event::Approve { plan, .. } => drop(onto.undecided("approve", Some(plan.digest))?),
            // An objection holds against an approval that its author had not seen. It has no signature, so
            // it cannot put an earlier revision back in force: the amendment is sent back instead.
            Event::Reject {
                plan,
                message,
                restores: Some(_),
            } if is_in_force(onto, plan) => {
                let message = match message.as_str() {
                    "" => "The amendment was rejected.",
                    reason => reason,
                };
                return Ok(Event::RequestChanges {
                    plan: plan.clone(),
                    message: message.to_owned(),
                });
            }
            Event::Reject { plan, .. } | Event::RequestChanges { plan, .. }
                if is_in_force(onto, plan) => {}
            Event::Reject { plan, message, .. } => {
                let now = rules::reject(onto, Some(plan.digest), message)?;
                require(now == *event, "it would now reject something else")?;
            }
            // Two reviewers may well send the same revision back.
            Event::RequestChanges { plan, .. }
                if onto.phase() == Phase::Drafting && head(onto) == Some(plan) => {}
            Event::RequestChanges { plan, .. } => {
                onto.undecided("request changes", Some(plan.digest))?;
            }
            Event::Claim { step, agent, .. } => {
                let (plan, holder) = (onto.workable(*step)?.0, onto.holder(*step));
                require(
                    holder.is_none() || holder == before.holder(*step),
                    "another agent claimed it first",
                )?;
                return Ok(Event::Claim {
                    plan,
                    step: *step,
                    agent: agent.clone(),
                });
            }
            Event::Release { step, .. } => {
                require(
                    onto.holder(*step) == before.holder(*step),
                    "the step has changed hands",
                )?;
            }
            Event::Complete {
                summary,
                deviations,
                ..
            } => {
                self.same_revision()?;
                return Ok(rules::complete(onto, summary, deviations)?);
            }
            _ => {}
        }
        Ok(event.clone())
    }

    /// Whether both sides are at work on the same goal, and on the same plan if there was one.
    fn same_work(&self) -> Result<(), Unfit> {
        let entered = |state: &'_ State| {
            state
                .history
                .cycle
                .as_ref()
                .map(|cycle| (cycle.goal.clone(), cycle.scope.clone(), cycle.tree))
        };
        let same_plan = head(self.before)
            .is_none_or(|ours| head(self.onto).is_some_and(|theirs| theirs.id == ours.id));
        require(self.onto.phase() != Phase::Idle, "the plan has been closed")?;
        require(
            entered(self.before) == entered(self.onto) && same_plan,
            "another plan is under way",
        )
    }

    pub fn same_revision(&self) -> Result<(), Unfit> {
        require(
            head(self.before) == head(self.onto),
            "it was made without seeing the plan's latest revision",
        )
    }

    /// A revision of a plan that has been approved in the meantime becomes an amendment.
    fn revision(&self, touched: &Touched, event: &Event) -> Result<Event, Unfit> {
        self.same_revision()?;
        let plan = self
            .after
            .head()
            .ok_or(Unfit::Because("it has no plan"))?
            .valid()?;
        let revised = rules::revise(self.onto, plan, touched, event.text(), event.step())?;
        revised.ok_or(Unfit::Because("that is the plan already"))
    }
}
