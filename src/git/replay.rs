//! Feeds a branch's commits to the pure fold, with the files and verdicts that it needs.

use super::trust::judge_approval;
use super::{Chain, Repo, StoreError, Trusted, walk};
use crate::base::error::Result;
use crate::base::text::Problem;
use crate::model::plan::MAX_FILE;
use crate::model::session::{Commit, Event, Fault, ObjectId, PlanFile, State, message};

/// Sees each commit, its event if it is one, and the state after it.
pub type Visitor<'a> = &'a mut dyn FnMut(&Commit, Option<&Event>, &State);

/// The state at `tip` under `trusted`, from the commits alone: no cache is read or written.
pub fn replay(repo: &Repo, tip: ObjectId, trusted: &Trusted, visit: Visitor<'_>) -> Result<State> {
    let chain = walk::session_chain(repo, tip, None)?;
    fold(repo, &chain, None, trusted, visit)
}

/// Applies `chain`, to `known` if it resumed from there.
pub(super) fn fold(
    repo: &Repo,
    chain: &Chain,
    known: Option<State>,
    trusted: &Trusted,
    visit: Visitor<'_>,
) -> Result<State> {
    let (mut state, commits) = match known {
        Some(state) if chain.resumed => (state, &chain.commits[..]),
        _ => match chain.commits.split_first() {
            Some((first, rest)) if message::kind(&first.message) == Some("start") => {
                (begin(first, trusted, visit)?, rest)
            }
            _ => return Err(without_start(chain).into()),
        },
    };

    for commit in commits {
        let event = replay_commit(repo, &mut state, commit, trusted)?;
        visit(commit, event.as_ref(), &state);
    }
    Ok(state)
}

/// Applies the commit that follows `state`'s tip, and returns its event.
pub fn replay_commit(
    repo: &Repo,
    state: &mut State,
    commit: &Commit,
    trusted: &Trusted,
) -> Result<Option<Event>> {
    let last_good = Some(state.history.tip);
    let invalid = |fault| StoreError::Invalid {
        commit: commit.id,
        last_good,
        fault,
    };

    if let Some(hidden) = walk::hidden_event(repo, commit, state.history.start)? {
        return Err(invalid(Fault::HiddenEvents(hidden)).into());
    }
    let event = message::read(&commit.message).map_err(invalid)?;

    let file = match state.history.file_to_read(commit, event.as_ref()) {
        Some(plan) => plan_file(repo, commit, &plan.path())?,
        None => PlanFile::Unchanged,
    };
    let mut judgement = None;
    if let Some(Event::Approve { login, .. }) = &event {
        let login = login.as_deref();
        judgement = Some(judge_approval(repo, trusted, state, commit, login)?);
    }

    state
        .apply(commit, event.as_ref(), &file, judgement)
        .map_err(invalid)?;
    Ok(event)
}

fn plan_file(repo: &Repo, commit: &Commit, path: &str) -> Result<PlanFile> {
    let deleted = || Problem::new("the file was deleted", "submit the plan again");
    Ok(match repo.file(commit.tree, path, MAX_FILE)? {
        Some(Ok(bytes)) => PlanFile::Bytes(bytes),
        Some(Err(problem)) => PlanFile::Unusable(problem),
        None => PlanFile::Unusable(deleted()),
    })
}

/// The state after a session's first commit.
pub(super) fn begin(start: &Commit, trusted: &Trusted, visit: Visitor<'_>) -> Result<State> {
    let invalid = |fault| StoreError::Invalid {
        commit: start.id,
        last_good: None,
        fault,
    };

    let event = message::read(&start.message).map_err(invalid)?;
    let state = State::start(start, event.as_ref(), trusted.trust().quorum()).map_err(invalid)?;
    visit(start, event.as_ref(), &state);
    Ok(state)
}

/// Why `chain` does not begin with a `start`.
fn without_start(chain: &Chain) -> StoreError {
    let oldest_event = chain
        .commits
        .iter()
        .find(|commit| message::is_event(&commit.message));

    match (oldest_event, chain.missing, chain.commits.last()) {
        (Some(_), Some(missing), _) => StoreError::Missing(missing),
        (Some(event), None, _) => StoreError::Invalid {
            commit: event.id,
            last_good: None,
            fault: Fault::NoStart,
        },
        (None, _, Some(tip)) => StoreError::NotInSession(tip.id),
        (None, _, None) => StoreError::NoSession,
    }
}
