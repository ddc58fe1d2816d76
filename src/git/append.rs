//! Adding events. Each is written as a commit, replayed like any other, and only then does the ref move.

use std::sync::Arc;

use super::replay::begin;
use super::{RefUpdate, Repo, StoreError, Swap};
use crate::base::error::Result;
use crate::git::program::Signing;
use crate::model::plan::Plan;
use crate::model::session::{Commit, Event, ObjectId, SessionName, State, Status, message};
use crate::system::signing::{KeyError, random_token};

/// An event and what it needs to become a commit.
#[derive(Clone, Debug)]
pub struct Change {
    pub event: Event,
    /// The file that it writes.
    pub plan: Option<Arc<Plan>>,
    /// The approver's key. An approval made with one is refused unless it counts.
    pub signing: Option<Signing>,
}

impl From<Event> for Change {
    fn from(event: Event) -> Self {
        Self {
            event,
            plan: None,
            signing: None,
        }
    }
}

pub struct Appended {
    pub status: Status,
    /// `false` if there was nothing to add.
    pub changed: bool,
}

impl Repo {
    /// Asks `decide` what to add to the session, and adds it. If another writer gets there first,
    /// `decide` is asked again with the new state.
    pub fn append(
        &self,
        name: &SessionName,
        mut decide: impl FnMut(&State) -> Result<Option<Change>>,
    ) -> Result<Appended> {
        loop {
            let lock = self.lock()?;
            let session = self.find(name)?;
            if session.archived {
                return Err(StoreError::Archived(name.clone()).into());
            }
            let mut state = self.state(&session)?;
            let Some(change) = decide(&state)? else {
                return Ok(Appended {
                    status: state.status(name),
                    changed: false,
                });
            };
            // A signer may wait for a person, and must not keep other writers waiting too.
            let _lock = (change.signing.is_none() && !self.signs_everything()?).then_some(lock);
            self.extend(&mut state, &change)?;
            if let Some(status) = self.publish(name, Some(session.tip), &state)? {
                return Ok(Appended {
                    status,
                    changed: true,
                });
            }
        }
    }

    /// The state of a new session that no ref points to yet.
    pub fn begin(&self, name: &SessionName) -> Result<State> {
        let session = random_token("make a session's id")?;
        let start = Event::Start {
            session,
            name: Some(name.clone()),
        };
        let base = self.session_base()?;
        let tree = base.map_or_else(|| self.empty_tree(), |base| Ok(self.commit(base)?.tree))?;
        self.start_at(&self.write_commit(tree, base, &message::write(&start, ""), None)?)
    }

    /// The state of a session that has only its `start`.
    pub fn start_at(&self, start: &Commit) -> Result<State> {
        begin(start, self.trusted()?, &mut |_, _, _| ())
    }

    /// Writes `change` as a commit on `state`'s tip and replays it into `state`. No ref moves.
    pub fn extend(&self, state: &mut State, change: &Change) -> Result<()> {
        let restored = matches!(
            change.event,
            Event::Reject {
                restores: Some(_),
                ..
            }
        );
        let plan = change
            .plan
            .as_ref()
            .or_else(|| state.in_force().filter(|_| restored)?.plan.as_ref().ok());
        let tree = match plan {
            Some(plan) => self.tree_with(
                Some(state.history.tree),
                &plan.id().path(),
                plan.source().as_bytes(),
            )?,
            None => state.history.tree,
        };
        let message = message::write(&change.event, title(state, change));
        let commit = self.write_commit(
            tree,
            Some(state.history.tip),
            &message,
            change.signing.as_ref(),
        )?;
        self.advance(state, &commit, self.trusted()?)?;
        let approval = state
            .head_approvals()
            .last()
            .filter(|approval| approval.commit == commit.id && change.signing.is_some());
        match approval.and_then(|approval| approval.reason.clone()) {
            Some(reason) => Err(KeyError::NotTrusted(reason).into()),
            None => Ok(()),
        }
    }

    /// Moves the session's branch from `old` to `state`'s tip. `None` if it was no longer at `old`.
    pub fn publish(
        &self,
        name: &SessionName,
        old: Option<ObjectId>,
        state: &State,
    ) -> Result<Option<Status>> {
        let _lock = self.lock()?;
        match self.move_branch(RefUpdate {
            name: name.branch(),
            old,
            new: Some(state.history.tip),
        })? {
            Swap::Done => self.remember(name, state).map(Some),
            Swap::Lost => Ok(None),
        }
    }

    /// Gives `state` a branch under a name that nothing has.
    pub fn create(&self, name: &SessionName, state: &State) -> Result<Status> {
        let _lock = self.lock()?;
        let status = if self.locate(name)?.is_none() {
            self.publish(name, None, state)?
        } else {
            None
        };
        Ok(status.ok_or_else(|| StoreError::NameTaken(name.clone()))?)
    }
}

/// What the commit's subject calls the step or plan that `change` is about.
fn title<'a>(state: &'a State, change: &'a Change) -> &'a str {
    let revision = if matches!(change.event, Event::Approve { .. }) {
        state.head()
    } else {
        state.plan()
    };
    let plan = change
        .plan
        .as_ref()
        .or_else(|| revision?.plan.as_ref().ok());
    let step = change
        .event
        .step()
        .and_then(|step| plan?.outline().step(step));
    let whole = plan
        .map(|plan| plan.title())
        .or(revision.map(|revision| &revision.title));
    step.map(|step| step.title())
        .or(whole.map(|title| title.as_str()))
        .unwrap_or_default()
}
