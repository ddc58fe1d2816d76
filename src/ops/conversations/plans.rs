//! Which session a conversation has: the one that it last entered or submitted to on this branch.

use super::register::{Conversation, Register};
use crate::base::error::Result;
use crate::git::{self, Repo};
use crate::model::plan::{Draft, Title};
use crate::model::session::{Mode, Phase, SessionName, Status};
use crate::ops::Workspace;
use crate::ops::planning::{self, Submission, Submitted};

/// Points `workspace` at the session of `conversation`, if another conversation's has since become
/// the current one. A session that was named, or that a person switched to, is left as it is.
pub fn join(workspace: &mut Workspace, conversation: &Conversation) -> Result<()> {
    let repo = &workspace.repo;
    if workspace.chosen.is_some() {
        return Ok(());
    }
    let register = Register::read(repo);
    let Some(own) = own_session(repo, &register, conversation)? else {
        return Ok(());
    };

    let Some(current) = workspace.session_if_any()? else {
        return Ok(());
    };
    if current.name == own || register.holder_of(&current.name).is_none() {
        return Ok(());
    }
    let Some(own) = git::locate_session(repo, &own)?.filter(|own| !own.archived) else {
        return Ok(());
    };

    let own_phase = git::session_brief(repo, &own)?.phase;
    let current_phase = git::session_brief(repo, &current)?.phase;

    // The guard and the command line go by the current session, so that follows whoever is at work,
    // but never out of plan mode.
    if own_phase != Phase::Idle && current_phase.mode() != Mode::Plan {
        git::set_current_session(repo, Some(&own.name))?;
    }
    workspace.chosen = Some(own.name);
    Ok(())
}

/// Whether what is under way in the session of `workspace` is another conversation's.
pub fn is_taken(workspace: &Workspace, conversation: &Conversation) -> Result<bool> {
    if workspace.chosen.is_some() {
        return Ok(false);
    }
    let Some(session) = workspace.session_if_any()? else {
        return Ok(false);
    };

    let register = Register::read(&workspace.repo);
    let is_anothers = register
        .holder_of(&session.name)
        .is_some_and(|holder| holder.id != conversation.id && holder.may_go_on());
    Ok(is_anothers && git::session_brief(&workspace.repo, &session)?.phase != Phase::Idle)
}

/// Calls `enter`, which enters plan mode for `goal`, in a session that no other conversation has.
pub fn enter(
    workspace: &mut Workspace,
    conversation: &Conversation,
    goal: &str,
    enter: impl FnOnce(&Workspace) -> Result<Status>,
) -> Result<Status> {
    let _lock = git::lock_writers(&workspace.repo)?;
    if is_named(workspace, conversation)? {
        return enter(workspace);
    }

    let is_done_planning = workspace.chosen.is_some() && workspace.status()?.mode != Mode::Plan;
    let status = if is_done_planning || is_taken(workspace, conversation)? {
        enter_new_session(workspace, goal, enter)?
    } else {
        enter(workspace)?
    };

    claim(&workspace.repo, conversation, &status)?;
    Ok(status)
}

fn enter_new_session(
    workspace: &mut Workspace,
    goal: &str,
    enter: impl FnOnce(&Workspace) -> Result<Status>,
) -> Result<Status> {
    workspace.chosen = Some(SessionName::generate(goal, fastrand::u32(..)));
    let status = enter(workspace)?;

    git::set_current_session(&workspace.repo, status.session.as_ref())?;
    Ok(status)
}

/// Calls `switch`, which makes a session the current one, and gives that session to `conversation`.
pub fn resume(
    workspace: &mut Workspace,
    conversation: &Conversation,
    switch: impl FnOnce(&Workspace) -> Result<Status>,
) -> Result<Status> {
    let _lock = git::lock_writers(&workspace.repo)?;
    if is_named(workspace, conversation)? {
        return switch(workspace);
    }

    workspace.chosen = None;
    let status = switch(workspace)?;
    claim(&workspace.repo, conversation, &status)?;
    Ok(status)
}

/// Submits a plan. It replaces another conversation's only as a revision, with that plan's id or
/// title; any other gets a session of its own.
pub fn submit(
    workspace: &mut Workspace,
    conversation: &Conversation,
    submission: &Submission<'_>,
) -> Result<Submitted> {
    let _lock = git::lock_writers(&workspace.repo)?;
    if is_named(workspace, conversation)? {
        return planning::submit(workspace, submission);
    }

    let draft = submission.draft;
    if is_taken(workspace, conversation)? && has_another_plan(&workspace.status()?, draft) {
        let summary = || Title::nearest(&draft.outline().summary);
        let goal = draft.title.clone().unwrap_or_else(summary).to_string();
        enter_new_session(workspace, &goal, |workspace| {
            planning::enter(workspace, &goal, &[])
        })?;
    }

    let submitted = planning::submit(workspace, submission)?;
    claim(&workspace.repo, conversation, &submitted.status)?;
    Ok(submitted)
}

fn has_another_plan(status: &Status, draft: &Draft) -> bool {
    status.plan.as_ref().is_some_and(|plan| {
        draft.id.as_ref() != Some(&plan.id) && draft.title.as_ref() != Some(&plan.title)
    })
}

/// Whether the user chose the session, with `--session` or `GIT_PLAN_SESSION`, and [`join`] did not.
fn is_named(workspace: &Workspace, conversation: &Conversation) -> Result<bool> {
    let repo = &workspace.repo;
    let own = own_session(repo, &Register::read(repo), conversation)?;
    Ok(workspace.chosen.is_some() && workspace.chosen != own)
}

fn own_session(
    repo: &Repo,
    register: &Register,
    conversation: &Conversation,
) -> Result<Option<SessionName>> {
    match register.own(conversation) {
        Some(own) if own.branch == git::code_branch(repo)?.unwrap_or_default() => {
            Ok(own.session.clone())
        }
        _ => Ok(None),
    }
}

/// Gives the session of `status` to `conversation` alone.
fn claim(repo: &Repo, conversation: &Conversation, status: &Status) -> Result<()> {
    let branch = git::code_branch(repo)?.unwrap_or_default();
    let mut register = Register::read(repo);

    for other in register.others(conversation) {
        other
            .session
            .take_if(|theirs| Some(&*theirs) == status.session.as_ref());
    }
    register.update(conversation, |own| {
        own.session.clone_from(&status.session);
        own.branch = branch;
    });
    register.save(repo)
}
