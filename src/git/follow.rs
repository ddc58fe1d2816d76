//! Which session a worktree is on: the one that holds it in plan mode, or else its branch's.

use super::binding::{self, Found, Pin, Place};
use super::code_branch::{HEADS, code_branch, origin_of};
use super::{Repo, SessionRef, StoreError, deleted, local, receipts, sessions, worktree};
use crate::base::error::Result;
use crate::model::session::{Brief, Mode, Phase, SessionName};

/// How far to look for the session of a branch that is bound to none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    /// In the branch that it was made from, and in its receipts. A session's own branch has that session.
    Full,
    /// As `Full`, but only the first time after a change of branch. It is for the guard.
    Once,
    /// Only in the branch that it was made from: a receipt shows somebody else's work.
    OwnWork,
}

/// The name of this worktree's session. That session's branch may have gone since.
pub fn current_session_name(repo: &Repo) -> Result<Option<SessionName>> {
    find_name(repo, Search::Full)
}

/// This worktree's session. One that was archived, or deleted once it had finished, is none.
/// One that was deleted before that is a [`StoreError::Deleted`].
pub fn current_session(repo: &Repo) -> Result<Option<SessionRef>> {
    search_session(repo, Search::Full)
}

/// [`current_session`], looked for as far as `search` says.
pub fn search_session(repo: &Repo, search: Search) -> Result<Option<SessionRef>> {
    match find_name(repo, search)? {
        Some(name) => unarchived(repo, name),
        None => Ok(None),
    }
}

/// Makes `session` that of this worktree and its branch, or leaves them with none.
pub fn set_current_session(repo: &Repo, session: Option<&SessionName>) -> Result<()> {
    let _lock = local::lock_writers(repo)?;
    if let Ok(Some(left)) = find_name(repo, Search::OwnWork)
        && Some(&left) != session
    {
        binding::set_previous(repo, &left)?;
    }

    match session {
        Some(session) => binding::bind_here(repo, session),
        None => binding::unbind_here(repo),
    }
}

fn find_name(repo: &Repo, search: Search) -> Result<Option<SessionName>> {
    let pin = binding::pin(repo)?;
    let of_branch = match code_branch(repo)? {
        Some(branch) => session_of_branch(repo, &branch, pin.as_ref(), search)?,
        None => match &pin {
            Some(pin) if pin.place != Place::Branch => Some(pin.session.clone()),
            _ => None,
        },
    };

    if let Some(pin) = pin
        && of_branch.as_ref() != Some(&pin.session)
    {
        if may_be_in_plan_mode(repo, &pin.session) {
            return Ok(Some(pin.session));
        }
        // A read must work in a repository that it cannot write to.
        let _ = binding::release(repo, &pin);
    }
    Ok(of_branch)
}

fn session_of_branch(
    repo: &Repo,
    branch: &str,
    pin: Option<&Pin>,
    search: Search,
) -> Result<Option<SessionName>> {
    // Version 0.1 kept a session for the worktree alone. The branch that is there now takes it over.
    if let Some(pin) = pin.filter(|pin| pin.place == Place::Unknown) {
        let _ = binding::bind_here(repo, &pin.session);
        return Ok(Some(pin.session.clone()));
    }
    if binding::is_settled(repo, branch)? {
        return binding::bound_session(repo, branch);
    }
    if search == Search::Once {
        if let Some(found) = binding::last_found(repo, branch) {
            return Ok(found.session);
        }
        if !uses_plans(repo) {
            return Ok(None);
        }
    }

    if let Some(taken) = take_plan_along(repo, branch, pin)? {
        return Ok(Some(taken));
    }
    if search == Search::OwnWork {
        return Ok(None);
    }

    let session = match branch.strip_prefix("plan/") {
        Some(name) => name.parse().ok().filter(|name| is_session(repo, name)),
        // Anyone can commit a receipt, so one that leads nowhere is no error. `verify` reports it.
        None => receipts::session_of_receipt(repo, branch).unwrap_or_default(),
    };
    let found = Found {
        branch: branch.to_owned(),
        session,
    };
    if uses_plans(repo) {
        binding::remember_found(repo, &found);
    }
    Ok(found.session)
}

/// A repository that does not is left as it is, and costs the guard no search.
fn uses_plans(repo: &Repo) -> bool {
    repo.shared_dir().exists() || repo.root().is_ok_and(|root| root.join(".plans").exists())
}

/// Whether the branch `plan/<name>` is a session, be it a damaged one.
fn is_session(repo: &Repo, name: &SessionName) -> bool {
    match brief_of(repo, name) {
        Ok(brief) => brief.is_some(),
        Err(error) => !matches!(error.as_a(), Some(StoreError::OrdinaryBranch(_))),
    }
}

/// Gives `branch` the plan of the one that it was made from, if that was live and has no step done.
fn take_plan_along(repo: &Repo, branch: &str, pin: Option<&Pin>) -> Result<Option<SessionName>> {
    let detached = pin.filter(|pin| pin.place == Place::Detached);
    if detached.is_none() && repo.config()?.bindings.borrow().is_empty() {
        return Ok(None);
    }
    let Some(origin) = origin_of(repo, branch)? else {
        return Ok(None);
    };
    let Some(source) = &origin.source else {
        return Ok(None);
    };

    let offered = match detached {
        Some(pin) if repo.tip(&format!("{HEADS}{source}"))?.is_none() => Some(pin.session.clone()),
        _ => binding::bound_session(repo, source).unwrap_or_default(),
    };
    let Some(session) = offered else {
        return Ok(None);
    };
    if !binding::is_newer_than_binding(repo, &origin, &session) {
        return Ok(None);
    }
    let Ok(Some(brief)) = brief_of(repo, &session) else {
        return Ok(None);
    };
    if brief.phase == Phase::Idle || brief.progress.done > 0 || brief.only_shipped {
        return Ok(None);
    }

    // A worktree that is still on the source keeps its plan, and its plan mode spreads to no other.
    let is_source_in_use =
        worktree::worktree_of_branch(repo, &format!("{HEADS}{source}"))?.is_some();
    let is_pinned = pin.is_some_and(|pin| pin.session == session);
    if is_source_in_use && brief.phase.mode() == Mode::Plan && !is_pinned {
        return Ok(None);
    }

    // Where nothing can be written, the next read comes to the same answer.
    let was_bound = binding::write_binding(repo, branch, Some(session.as_str())).is_ok();
    if was_bound && !is_source_in_use {
        let _ = binding::write_binding(repo, source, None);
    }
    Ok(Some(session))
}

/// A session that cannot be read counts as in plan mode.
fn may_be_in_plan_mode(repo: &Repo, name: &SessionName) -> bool {
    match brief_of(repo, name) {
        Ok(brief) => brief.is_some_and(|brief| brief.phase.mode() == Mode::Plan),
        Err(error) => error.as_a().and_then(StoreError::deleted_in) != Some(Mode::Default),
    }
}

fn brief_of(repo: &Repo, name: &SessionName) -> Result<Option<Brief>> {
    match unarchived(repo, name.clone())? {
        Some(session) => Ok(Some(sessions::session_brief(repo, &session)?)),
        None => Ok(None),
    }
}

fn unarchived(repo: &Repo, name: SessionName) -> Result<Option<SessionRef>> {
    let Some(tip) = repo.tip(&name.branch())? else {
        deleted::check_not_deleted(repo, &name)?;
        return Ok(None);
    };

    Ok(Some(SessionRef {
        name,
        tip,
        archived: false,
    }))
}
