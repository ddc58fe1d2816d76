//! Recording an event that holds only once the remote has taken it.

use std::collections::BTreeMap;

use super::error::SyncError;
use super::options::SyncOptions;
use super::push::{self, Outgoing};
use super::remote::{Remote, remote_holding};
use super::round::{ROUNDS, sync_with};
use crate::base::error::{Error, Result};
use crate::git::program::PushOutcome;
use crate::git::{self, NewEvent, RefUpdate, Repo, StoreError, Swap};
use crate::model::session::{self, ObjectId, SessionName, State, Status};

/// `append_event` with the remote as the judge of races, if the session is on one.
pub fn append_shared(
    repo: &Repo,
    name: &SessionName,
    decide: impl FnMut(&State) -> Result<Option<NewEvent>>,
) -> Result<Status> {
    append(repo, name, None, decide)
}

/// [`append_shared`], which also moves the remote's code `branch` forward to `commit`. The remote
/// takes both or neither.
pub fn append_with_code(
    repo: &Repo,
    name: &SessionName,
    branch: &str,
    commit: ObjectId,
    decide: impl FnMut(&State) -> Result<Option<NewEvent>>,
) -> Result<Status> {
    let refspec = format!("{commit}:refs/heads/{branch}");
    append(repo, name, Some(&refspec), decide)
}

/// For right after a sync: appends to many sessions with one push, and returns those that took the
/// event. Any that fails, or that the remote has elsewhere, is left as it was.
pub fn append_to_each(
    repo: &Repo,
    names: Vec<SessionName>,
    decide: impl Fn(&SessionName, &State) -> Result<Option<NewEvent>>,
) -> Result<Vec<SessionName>> {
    let mut appended = Vec::new();
    let mut by_remote: BTreeMap<_, Vec<_>> = BTreeMap::new();

    for name in names {
        if let Some(remote) = remote_holding(repo, &name)? {
            by_remote.entry(remote).or_default().push(name);
            continue;
        }

        let outcome = git::append_event(repo, &name, |state| decide(&name, state));
        if outcome.is_ok_and(|outcome| outcome.changed) {
            appended.push(name);
        }
    }

    for (remote, names) in by_remote {
        appended.extend(append_through(repo, remote, names, &decide).unwrap_or_default());
    }

    appended.sort();
    Ok(appended)
}

/// An event that is written, and that no ref has yet.
struct Prepared {
    name: SessionName,
    parent: ObjectId,
    outgoing: Outgoing,
}

/// `None` if there is no event, or if a push would send more than the event.
fn prepare(
    repo: &Repo,
    remote: &Remote,
    name: SessionName,
    decide: impl Fn(&SessionName, &State) -> Result<Option<NewEvent>>,
) -> Result<Option<Prepared>> {
    let session = git::find_session(repo, &name)?;
    if session.archived || repo.tip(&remote.tracking(&name.branch()))? != Some(session.tip) {
        return Ok(None);
    }

    let mut state = git::session_state(repo, &session)?;
    let Some(event) = decide(&name, &state)? else {
        return Ok(None);
    };
    git::extend_session(repo, &mut state, &event)?;

    Ok(Some(Prepared {
        outgoing: branch_at(&name, state.history.tip),
        name,
        parent: session.tip,
    }))
}

/// Moves the sessions whose event `remote` takes, and returns them.
fn append_through(
    repo: &Repo,
    remote: &str,
    names: Vec<SessionName>,
    decide: impl Fn(&SessionName, &State) -> Result<Option<NewEvent>>,
) -> Result<Vec<SessionName>> {
    let remote = Remote::open(repo, Some(remote), None)?;

    let mut all = Vec::new();
    for name in names {
        if let Ok(Some(prepared)) = prepare(repo, &remote, name, &decide) {
            all.push(prepared);
        }
    }

    let outgoing: Vec<_> = all.iter().map(|one| &one.outgoing).collect();
    let outcomes = push::send(repo, &remote.transport(repo), &outgoing)?;

    let mut moved = Vec::new();
    for (one, outcome) in all.into_iter().zip(outcomes) {
        let update = RefUpdate {
            name: one.outgoing.name,
            old: Some(one.parent),
            new: Some(one.outgoing.tip),
        };
        if !matches!(outcome, PushOutcome::Failed(_))
            && matches!(git::move_branch(repo, update), Ok(Swap::Done))
        {
            moved.push(one.name);
        }
    }
    Ok(moved)
}

fn branch_at(name: &SessionName, tip: ObjectId) -> Outgoing {
    Outgoing {
        name: name.branch(),
        tip,
        replaces: None,
        keeps_replaced: false,
    }
}

fn append(
    repo: &Repo,
    name: &SessionName,
    code: Option<&str>,
    mut decide: impl FnMut(&State) -> Result<Option<NewEvent>>,
) -> Result<Status> {
    let Some(remote) = remote_holding(repo, name)? else {
        return Ok(git::append_event(repo, name, decide)?.status);
    };
    let remote = Remote::open(repo, Some(remote), None)?;

    // The tip that the last failed push built on, and what git said.
    let mut failed = None;

    for _ in 0..ROUNDS {
        sync_whole(repo, &remote, name).map_err(unconfirmed)?;

        let repo = repo.reopen()?;
        let session = git::find_session(&repo, name)?;
        if session.archived {
            return Err(StoreError::Archived(session.name).into());
        }

        // Nobody got ahead of that push, so the remote refused it.
        if let Some((tip, said)) = failed.take()
            && tip == session.tip
        {
            return Err(SyncError::Unconfirmed(said).into());
        }

        let mut state = git::session_state(&repo, &session)?;
        let Some(event) = decide(&state)? else {
            return Ok(session::status_of(&state, name));
        };
        git::extend_session(&repo, &mut state, &event)?;

        match push_branch(&repo, &remote, name, state.history.tip, code)? {
            PushOutcome::Moved => {
                if git::publish_session(&repo, name, Some(session.tip), &state)?.is_none() {
                    // A writer here got ahead of it. The event holds, and if this sync fails the next
                    // one puts the two in order.
                    let _ = sync_whole(&repo, &remote, name);
                }
                return Ok(session::status_of(&state, name));
            }
            // Another clone with our name and our clock made the very same commit first.
            PushOutcome::Unchanged => {}
            PushOutcome::Failed(said) => failed = Some((session.tip, said)),
        }
    }
    Err(SyncError::Contended.into())
}

/// Syncs one session, and fails unless all of it could be.
fn sync_whole(repo: &Repo, remote: &Remote, name: &SessionName) -> Result<()> {
    let options = SyncOptions {
        only: Some(name.clone()),
        whole_or_nothing: true,
        ..SyncOptions::default()
    };

    sync_with(repo, remote, &options)?.whole()?;
    Ok(())
}

fn push_branch(
    repo: &Repo,
    remote: &Remote,
    name: &SessionName,
    tip: ObjectId,
    code: Option<&str>,
) -> Result<PushOutcome> {
    let outgoing = branch_at(name, tip);

    let transport = remote.transport(repo);
    let report = match code {
        Some(code) => transport.push_in_place_of(&[outgoing.refspec(), code.to_owned()], &[])?,
        None => transport.push(&[outgoing.refspec()])?,
    };
    Ok(report.of(&outgoing.name))
}

/// Says of a failure to reach the remote that nothing was recorded.
fn unconfirmed(error: Error) -> Error {
    match error.as_a() {
        Some(SyncError::Unreachable { .. } | SyncError::NotTaken { .. }) => {
            SyncError::Unconfirmed(error.to_string()).into()
        }
        _ => error,
    }
}
