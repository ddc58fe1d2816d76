//! Giving parallel agents different steps.

use super::in_run::refuse_in_run;
use super::steps::Next;
use super::tries::try_steps;
use crate::base::error::{Advice, Class, Explain, Result};
use crate::git;
use crate::model::plan::StepId;
use crate::model::session::{AgentName, Event, State, Status, StepState};
use crate::ops::{Workspace, sync};
use crate::system::process::check::Watcher;

#[derive(Clone, Debug)]
pub enum Claim {
    /// The first step that is ready. Never one that is held, even under this name: agents that nobody
    /// named all have the same one.
    Next(AgentName),
    /// This step, whoever holds it.
    TakeOver(StepId, AgentName),
    Release(StepId),
}

/// Who has to agree that a step is free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The worktrees of this clone.
    Local,
    /// The remote too, if the session is on one.
    Shared,
}

#[derive(Debug, thiserror::Error)]
#[error("nobody has claimed step {0}")]
pub struct NotClaimed(StepId);

impl Explain for NotClaimed {
    fn advice(&self) -> Advice {
        Class::Refused.advise(
            "not_claimed",
            "`git plan status` shows who holds which step",
        )
    }
}

impl Claim {
    /// `None` if no step is ready.
    fn event(&self, state: &State) -> Result<Option<Event>> {
        let plan = state.approved("take a step")?.as_ref().into();

        Ok(match self {
            Self::Next(agent) => {
                let ready = state
                    .steps()
                    .into_iter()
                    .find(|step| step.status == StepState::Ready);
                ready.map(|step| Event::Claim {
                    plan,
                    step: step.id,
                    agent: agent.clone(),
                })
            }
            Self::TakeOver(step, agent) => {
                state.workable(*step)?;
                Some(Event::Claim {
                    plan,
                    step: *step,
                    agent: agent.clone(),
                })
            }
            Self::Release(step) => {
                state.holder(*step).ok_or(NotClaimed(*step))?;
                Some(Event::Release { plan, step: *step })
            }
        })
    }
}

/// Takes the first ready step for `agent`. The answer holds that step, or none if none is ready.
pub fn claim_next(
    workspace: &Workspace,
    agent: &AgentName,
    watcher: &mut dyn Watcher,
) -> Result<Next> {
    change_claim(
        workspace,
        &Claim::Next(agent.clone()),
        Reach::Shared,
        watcher,
    )
}

/// The answer holds the step that changed hands. The command of one that was claimed is tried.
pub fn change_claim(
    workspace: &Workspace,
    claim: &Claim,
    reach: Reach,
    watcher: &mut dyn Watcher,
) -> Result<Next> {
    refuse_in_run(workspace, "change a claim")?;
    let session = workspace.session()?.name;

    let mut step = None;
    let status = record_within(workspace, reach, |state| {
        let event = claim.event(state)?;
        step = event.as_ref().and_then(Event::step);
        Ok(event)
    })?;

    let tries = match claim {
        Claim::Release(_) => Vec::new(),
        Claim::Next(_) | Claim::TakeOver(..) => {
            try_steps(workspace, step.as_slice(), None, watcher)
        }
    };
    let changed_hands = step.and_then(|step| status.step(step)).cloned();
    Ok(Next {
        session,
        steps: Vec::from_iter(changed_hands),
        progress: status.progress,
        tries,
    })
}

/// Makes the claim that `choose` picks in the latest state, and tries no command. Returns its step.
pub fn choose_claim(
    workspace: &Workspace,
    reach: Reach,
    mut choose: impl FnMut(&State) -> Option<Claim>,
) -> Result<Option<StepId>> {
    let mut step = None;
    record_within(workspace, reach, |state| {
        let event = match choose(state) {
            Some(claim) => claim.event(state)?,
            None => None,
        };
        step = event.as_ref().and_then(Event::step);
        Ok(event)
    })?;
    Ok(step)
}

/// Appends the event that `decide` makes, if any, once all within `reach` agree that it comes next.
pub fn record_within(
    workspace: &Workspace,
    reach: Reach,
    mut decide: impl FnMut(&State) -> Result<Option<Event>>,
) -> Result<Status> {
    let session = workspace.session()?.name;
    let decide = |state: &State| Ok(decide(state)?.map(Into::into));

    match reach {
        Reach::Local => Ok(git::append_event(&workspace.repo, &session, decide)?.status),
        Reach::Shared => sync::append_shared(&workspace.repo, &session, decide),
    }
}
