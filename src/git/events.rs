//! Adding events. Each is written as a commit, replayed like any other, and only then does the ref move.

use std::sync::Arc;

use super::replay::begin;
use super::{
    RefUpdate, Repo, StoreError, Swap, base, commits, local, replay, sessions, trust, worktree,
};
use crate::base::error::Result;
use crate::git::program::Signing;
use crate::model::plan::Plan;
use crate::model::session;
use crate::model::session::{Commit, Event, ObjectId, SessionName, State, Status, message};
use crate::system::signing::{KeyError, random_token};

/// An event and what it needs to become a commit.
#[derive(Clone, Debug)]
pub struct NewEvent {
    pub event: Event,
    /// The file that it writes.
    pub plan: Option<Arc<Plan>>,
    /// The approver's key. An approval made with one is refused unless it counts.
    pub signing: Option<Signing>,
}

impl From<Event> for NewEvent {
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

/// Asks `decide` what to add to the session, and adds it. If another writer gets there first,
/// `decide` is asked again with the new state.
pub fn append_event(
    repo: &Repo,
    name: &SessionName,
    mut decide: impl FnMut(&State) -> Result<Option<NewEvent>>,
) -> Result<Appended> {
    loop {
        let lock = local::lock_writers(repo)?;
        let session = sessions::find_session(repo, name)?;
        if session.archived {
            return Err(StoreError::Archived(name.clone()).into());
        }
        let mut state = sessions::session_state(repo, &session)?;
        let Some(change) = decide(&state)? else {
            return Ok(Appended {
                status: session::status_of(&state, name),
                changed: false,
            });
        };
        // A signer may wait for a person, and must not keep other writers waiting too.
        let _lock = (change.signing.is_none() && !commits::signs_everything(repo)?).then_some(lock);
        extend_session(repo, &mut state, &change)?;
        if let Some(status) = publish_session(repo, name, Some(session.tip), &state)? {
            return Ok(Appended {
                status,
                changed: true,
            });
        }
    }
}

/// The state of a new session that no ref points to yet.
pub fn begin_session(repo: &Repo, name: &SessionName) -> Result<State> {
    let session = random_token("make a session's id")?;
    let start = Event::Start {
        session,
        name: Some(name.clone()),
    };
    let base = base::session_base(repo)?;
    let tree = base.map_or_else(|| repo.empty_tree(), |base| Ok(repo.commit(base)?.tree))?;
    state_at_start(
        repo,
        &commits::write_commit(repo, tree, base, &message::write(&start, ""), None)?,
    )
}

/// The state of a session that has only its `start`.
pub fn state_at_start(repo: &Repo, start: &Commit) -> Result<State> {
    begin(start, trust::trusted(repo)?, &mut |_, _, _| ())
}

/// Writes `change` as a commit on `state`'s tip and replays it into `state`. No ref moves.
pub fn extend_session(repo: &Repo, state: &mut State, change: &NewEvent) -> Result<()> {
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
        Some(plan) => repo.tree_with(
            Some(state.history.tree),
            &plan.id().path(),
            plan.source().as_bytes(),
        )?,
        None => state.history.tree,
    };
    let message = message::write(&change.event, title(state, change));
    let commit = commits::write_commit(
        repo,
        tree,
        Some(state.history.tip),
        &message,
        change.signing.as_ref(),
    )?;
    replay::replay_commit(repo, state, &commit, trust::trusted(repo)?)?;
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
pub fn publish_session(
    repo: &Repo,
    name: &SessionName,
    old: Option<ObjectId>,
    state: &State,
) -> Result<Option<Status>> {
    let _lock = local::lock_writers(repo)?;
    match worktree::move_branch(
        repo,
        RefUpdate {
            name: name.branch(),
            old,
            new: Some(state.history.tip),
        },
    )? {
        Swap::Done => sessions::remember(repo, name, state).map(Some),
        Swap::Lost => Ok(None),
    }
}

/// Gives `state` a branch under a name that nothing has.
pub fn create_session(repo: &Repo, name: &SessionName, state: &State) -> Result<Status> {
    let _lock = local::lock_writers(repo)?;
    let status = if sessions::locate_session(repo, name)?.is_none() {
        publish_session(repo, name, None, state)?
    } else {
        None
    };
    Ok(status.ok_or_else(|| StoreError::NameTaken(name.clone()))?)
}

/// What the commit's subject calls the step or plan that `change` is about.
fn title<'a>(state: &'a State, change: &'a NewEvent) -> &'a str {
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
