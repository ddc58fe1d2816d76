//! What is stored about where sessions are: a setting for each branch, and small files for each worktree.
//!
//! The setting is `branch.<name>.planSession`, which git renames and deletes with the branch. An empty
//! one says that the branch is to have no session.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::code_branch::{HEADS, Origin, code_branch};
use super::{Repo, local, program, ref_list, reflog, worktree};
use crate::base::error::{Result, Trying};
use crate::base::text::{Digest, Problem};
use crate::model::session::SessionName;

const WRITE_ANEW: &str = "`git plan switch NAME` or `git plan switch --none` writes it anew";

/// The session that a worktree last entered or switched to. It keeps the worktree in plan mode on any
/// branch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Pin {
    pub session: SessionName,
    pub place: Place,
}

/// Where HEAD was when a [`Pin`] was set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Branch,
    Detached,
    /// Version 0.1 did not say.
    Unknown,
}

pub(super) fn pin(repo: &Repo) -> Result<Option<Pin>> {
    let path = pin_file(repo);
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.trying(|| format!("read {}", path.display()))?,
    };

    let (name, place) = match text.trim().split_once('\n') {
        Some((name, "branch")) => (name, Place::Branch),
        Some((name, "detached")) => (name, Place::Detached),
        _ => (text.trim(), Place::Unknown),
    };
    let session = parse_name(name, || path.display().to_string())?;
    Ok(Some(Pin { session, place }))
}

fn write_pin(repo: &Repo, session: &SessionName, place: Place) -> Result<()> {
    let text = match place {
        Place::Branch => format!("{session}\nbranch\n"),
        Place::Detached => format!("{session}\ndetached\n"),
        Place::Unknown => format!("{session}\n"),
    };
    local::write_local_file(repo, &pin_file(repo), text.as_bytes())
}

/// Drops `old`, unless another process has replaced it. Its session becomes the previous one.
pub(super) fn release(repo: &Repo, old: &Pin) -> Result<()> {
    let _lock = local::lock_writers(repo)?;
    if pin(repo)?.as_ref() == Some(old) {
        set_previous(repo, &old.session)?;
        remove(&pin_file(repo))?;
    }
    Ok(())
}

/// Whether `branch` has the setting, be it empty.
pub(super) fn is_settled(repo: &Repo, branch: &str) -> Result<bool> {
    Ok(repo.config()?.bindings.borrow().contains_key(branch))
}

pub(super) fn bound_session(repo: &Repo, branch: &str) -> Result<Option<SessionName>> {
    match repo.config()?.bindings.borrow().get(branch) {
        Some(name) if !name.is_empty() => Ok(Some(parse_name(name, || key(branch))?)),
        _ => Ok(None),
    }
}

/// The branches that `session` is bound to.
pub fn branches_of(repo: &Repo, session: &SessionName) -> Result<Vec<String>> {
    let bindings = repo.config()?.bindings.borrow();
    let bound = bindings
        .iter()
        .filter(|(_, name)| *name == session.as_str());
    Ok(bound.map(|(branch, _)| branch.clone()).collect())
}

/// Writes the setting of `branch`, or removes it.
pub(super) fn write_binding(repo: &Repo, branch: &str, value: Option<&str>) -> Result<()> {
    let bindings = &repo.config()?.bindings;
    if bindings.borrow().get(branch).map(String::as_str) == value {
        return Ok(());
    }

    let _lock = local::lock_writers(repo)?;
    program::write_setting(&repo.git(), &key(branch), value)?;
    match value {
        Some(value) => bindings.borrow_mut().insert(branch.into(), value.into()),
        None => bindings.borrow_mut().remove(branch),
    };
    Ok(())
}

/// What was last found for a branch that has no setting.
#[derive(PartialEq, Eq)]
pub(super) struct Found {
    pub branch: String,
    /// The session of its receipt, or the one that it is.
    pub session: Option<SessionName>,
}

pub(super) fn last_found(repo: &Repo, branch: &str) -> Option<Found> {
    let text = fs::read_to_string(found_file(repo)).ok()?;
    let (name, session) = text.split_once('\n')?;
    (name == branch).then(|| Found {
        branch: name.to_owned(),
        session: session.trim().parse().ok(),
    })
}

/// A failure is ignored, since this only saves the guard a search.
pub(super) fn remember_found(repo: &Repo, found: &Found) {
    if last_found(repo, &found.branch).as_ref() != Some(found) {
        let session = found.session.as_ref().map_or("", SessionName::as_str);
        let text = format!("{}\n{session}\n", found.branch);
        let _ = local::write_private_file(repo, &found_file(repo), text.as_bytes());
    }
}

/// The session of `branch`, as far as is known without a search.
fn known_session(repo: &Repo, branch: &str) -> Result<Option<SessionName>> {
    if is_settled(repo, branch)? {
        return bound_session(repo, branch);
    }
    Ok(last_found(repo, branch).and_then(|found| found.session))
}

/// Whether this worktree is known to be on the session `name`.
pub(super) fn is_current_session(repo: &Repo, name: &SessionName) -> bool {
    matches!(pin(repo), Ok(Some(pin)) if pin.session == *name) || branch_here(repo, name).is_some()
}

/// The branch that `session` is bound to. Of several, this worktree's comes first.
pub(super) fn branch_of(repo: &Repo, session: &SessionName) -> Option<String> {
    branch_here(repo, session).or_else(|| branches_of(repo, session).ok()?.into_iter().next())
}

/// This worktree's branch, if `session` is its session.
fn branch_here(repo: &Repo, session: &SessionName) -> Option<String> {
    let branch = code_branch(repo).ok()??;
    (known_session(repo, &branch).ok()?? == *session).then_some(branch)
}

/// Binds `session` to this worktree's branch, and pins the worktree to it.
pub(super) fn bind_here(repo: &Repo, session: &SessionName) -> Result<()> {
    let _lock = local::lock_writers(repo)?;
    record_older_branches(repo, session)?;
    remove(&found_file(repo))?;

    let Some(branch) = code_branch(repo)? else {
        return write_pin(repo, session, Place::Detached);
    };
    write_binding(repo, &branch, Some(session.as_str()))?;
    write_pin(repo, session, Place::Branch)
}

/// Leaves this worktree's branch with no session. If plan mode has kept the worktree on another
/// branch's session, it only leaves that.
pub(super) fn unbind_here(repo: &Repo) -> Result<()> {
    let _lock = local::lock_writers(repo)?;
    if let Some(branch) = code_branch(repo)? {
        let is_kept = match (pin(repo), known_session(repo, &branch)) {
            (Ok(Some(pin)), Ok(own)) => own != Some(pin.session),
            _ => false,
        };
        if !is_kept {
            write_binding(repo, &branch, Some(""))?;
        }
    }
    remove(&pin_file(repo))
}

/// Puts every branch and worktree that is on the session `from` on `to`.
pub fn replace_session(repo: &Repo, from: &SessionName, to: &SessionName) -> Result<()> {
    let _lock = local::lock_writers(repo)?;
    let mut branches = branches_of(repo, from)?;
    for worktree in worktree::worktrees(repo)? {
        branches.extend(branch_here(&worktree, from));
        if let Ok(Some(pin)) = pin(&worktree)
            && pin.session == *from
        {
            write_pin(&worktree, to, pin.place)?;
        }
    }

    for branch in branches {
        write_binding(repo, &branch, Some(to.as_str()))?;
    }
    Ok(())
}

/// The session that this worktree last left.
pub fn previous_session(repo: &Repo) -> Option<SessionName> {
    let text = fs::read_to_string(previous_file(repo)).ok()?;
    text.trim().parse().ok()
}

pub(super) fn set_previous(repo: &Repo, session: &SessionName) -> Result<()> {
    let text = format!("{session}\n");
    local::write_private_file(repo, &previous_file(repo), text.as_bytes())
}

/// Notes the time, and the branches that there are, since a reflog's time is only good to a second.
fn record_older_branches(repo: &Repo, session: &SessionName) -> Result<()> {
    let mut lines = vec![reflog::now(repo).to_string()];
    for (branch, _) in ref_list::code_branches_under(repo, HEADS)? {
        lines.push(branch);
    }

    let text = lines.join("\n");
    local::write_private_file(repo, &older_file(repo, session), text.as_bytes())
}

/// Whether the branch that began as `origin` was made after `session` was last bound.
pub(super) fn is_newer_than_binding(repo: &Repo, origin: &Origin, session: &SessionName) -> bool {
    let text = fs::read_to_string(older_file(repo, session)).unwrap_or_default();
    let mut lines = text.lines();
    let Some(Ok(bound_at)) = lines.next().map(str::parse::<i64>) else {
        return false;
    };

    let made_at = origin.created.seconds;
    made_at > bound_at || (made_at == bound_at && lines.all(|name| name != origin.first_name))
}

/// From now on no new branch takes `session` along.
pub(super) fn forget_older_branches(repo: &Repo, session: &SessionName) {
    let _ = remove(&older_file(repo, session));
}

fn key(branch: &str) -> String {
    format!("branch.{branch}.planSession")
}

fn parse_name(text: &str, place: impl FnOnce() -> String) -> Result<SessionName> {
    text.parse().map_err(|_| {
        let problem = Problem::new("it does not name a session", WRITE_ANEW);
        problem.within(place()).into()
    })
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.trying(|| format!("remove {}", path.display())),
    }
}

fn pin_file(repo: &Repo) -> PathBuf {
    repo.own_dir().join("current")
}

fn previous_file(repo: &Repo) -> PathBuf {
    repo.own_dir().join("previous")
}

fn found_file(repo: &Repo) -> PathBuf {
    repo.own_dir().join("found")
}

pub(super) fn older_file(repo: &Repo, session: &SessionName) -> PathBuf {
    let name = Digest::of(session.as_str()).hex();
    repo.shared_dir().join("bound").join(&name[..32])
}
