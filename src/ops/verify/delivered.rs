//! Noticing a merge: closing the plans that the trusted branch has all of.
//!
//! It goes by the receipts there, so the merge method and the fate of the code's branch do not matter.

use super::change::read_receipt;
use super::standing::PlanStanding;
use crate::base::error::Result;
use crate::git::snapshot::Snapshot;
use crate::git::{self, NewEvent, Repo};
use crate::model::receipt::Receipt;
use crate::model::session::{ObjectId, Phase, SessionName, State, rules};
use crate::ops::{Workspace, auto_sync, sync};

/// For a sync: closes every delivered plan, or that of `only`, and returns their sessions. A shared one
/// closes only if its remote takes the event, so a clone that may not push is left as it was.
pub fn close_delivered(repo: &Repo, only: Option<&SessionName>) -> Result<Vec<SessionName>> {
    let delivered = delivered_sessions(repo, only)?;
    sync::append_to_each(repo, delivered, |name, state| closing(repo, name, state))
}

/// Before a new goal: hears what became of the workspace's plan, and closes it and the user's other
/// plans if they are delivered. That works offline too. Those of teammates are left to `sync`.
pub fn close_delivered_here(workspace: &Workspace) -> Result<()> {
    // A session that cannot be read is for `enter` to report.
    let current = workspace.status().unwrap_or_default();
    let has_plan = matches!(current.phase, Phase::Pending | Phase::Executing);
    let fetched;
    let workspace = if has_plan {
        fetched = auto_sync::receive(workspace)?;
        &fetched
    } else {
        workspace
    };

    let repo = &workspace.repo;
    let Some(receipts) = trusted_plans_folder(repo)? else {
        return Ok(());
    };

    // Listing every session is slow, and only a merge can deliver one, so it is done once for each.
    let seen_file = repo.shared_dir().join("receipts-seen");
    let is_seen =
        std::fs::read_to_string(&seen_file).is_ok_and(|seen| seen == receipts.to_string());
    if is_seen && current.session.is_none() {
        return Ok(());
    }

    let only = current.session.as_ref().filter(|_| is_seen);
    for name in delivered_sessions(repo, only)? {
        if current.session.as_ref() == Some(&name) || is_users_own(repo, &name)? {
            close_and_share(workspace, &name)?;
        }
    }

    if !is_seen {
        git::write_local_file(repo, &seen_file, receipts.to_string().as_bytes())?;
    }
    Ok(())
}

fn close_and_share(workspace: &Workspace, name: &SessionName) -> Result<()> {
    let mut delivered = workspace.reopen()?;
    delivered.chosen = Some(name.clone());

    auto_sync::around(&delivered, |workspace| {
        let repo = &workspace.repo;
        // The fetch may have brought the session closed, and even archived.
        if git::find_session(repo, name)?.archived {
            return Ok(());
        }
        git::append_event(repo, name, |state| closing(repo, name, state))?;
        Ok(())
    })
}

fn trusted_plans_folder(repo: &Repo) -> Result<Option<ObjectId>> {
    let Some(tree) = trusted_tree(repo)? else {
        return Ok(None);
    };
    Ok(repo.entry(tree, ".plans")?.map(|(folder, _)| folder))
}

fn is_users_own(repo: &Repo, name: &SessionName) -> Result<bool> {
    let state = git::session_state(repo, &git::find_session(repo, name)?)?;
    let start = repo.commit(state.history.start)?;

    Ok(git::author_name(repo) == Some(start.author))
}

fn delivered_sessions(repo: &Repo, only: Option<&SessionName>) -> Result<Vec<SessionName>> {
    let Some(tree) = trusted_tree(repo)? else {
        return Ok(Vec::new());
    };

    let mut briefs = Vec::new();
    if let Some(name) = only {
        let session = git::locate_session(repo, name)?.filter(|one| !one.archived);
        briefs.extend(session.map(|one| (git::session_brief(repo, &one), one)));
    } else if repo.entry(tree, ".plans")?.is_some() {
        let listed = git::list_sessions(repo, false)?;
        briefs.extend(listed.into_iter().map(|one| (one.brief, one.session)));
    }

    let mut delivered = Vec::new();
    for (brief, session) in briefs {
        if let Ok(brief) = brief
            && brief.phase == Phase::Executing
            && let Some(plan) = brief.plan
            && repo.entry(tree, &Receipt::path(&plan.id))?.is_some()
            && is_delivered(repo, &session.name, &git::session_state(repo, &session)?)?
        {
            delivered.push(session.name);
        }
    }
    Ok(delivered)
}

fn trusted_tree(repo: &Repo) -> Result<Option<ObjectId>> {
    match git::trusted(repo)?.branch {
        Some((_, tip)) => Ok(Some(repo.commit(tip)?.tree)),
        None => Ok(None),
    }
}

fn closing(repo: &Repo, name: &SessionName, state: &State) -> Result<Option<NewEvent>> {
    if !is_delivered(repo, name, state)? {
        return Ok(None);
    }
    Ok(Some(rules::close_as_delivered(state)?.into()))
}

/// Whether the trusted branch has every step of the plan in force. An open amendment keeps a plan open.
fn is_delivered(repo: &Repo, name: &SessionName, state: &State) -> Result<bool> {
    let in_force = state.in_force().filter(|_| state.amendment().is_none());
    let (Some(revision), Some(tree)) = (in_force, trusted_tree(repo)?) else {
        return Ok(false);
    };
    let plan = revision.valid()?;

    let Some(Ok(receipt)) = read_receipt(repo, &Snapshot::of_tree(tree), plan.id())? else {
        return Ok(false);
    };
    let deliveries = &receipt.deliveries;
    let has_revision = deliveries.iter().any(|one| one.digest == plan.digest());
    if receipt.session_id != state.history.session || !has_revision {
        return Ok(false);
    }

    let trusted = git::trusted(repo)?;
    let standing = PlanStanding::replay(repo, trusted, name, state.history.tip, plan.id())?;
    let Some(standing) = standing else {
        return Ok(false);
    };
    let delivered = standing.delivered(plan, deliveries);
    let mut steps = plan.steps().iter();
    Ok(steps.all(|step| step.imported || delivered.contains(&step.id)))
}
