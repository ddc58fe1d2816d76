//! `verify`: authority, then drift, then the commands.

use std::collections::BTreeSet;

use super::carried::{CarriedPlan, step_issues};
use super::change::{self, Base, CodeChange};
use super::finding::{Finding, Issue};
use super::report::{PlanReport, PlanRole, Subject, VerifyReport};
use super::sessions::{SessionCopies, SessionTip};
use super::standing::PlanStanding;
use super::{RunOptions, VerifyError, drift};
use crate::base::error::Result;
use crate::base::text::{self, yaml};
use crate::git;
use crate::git::Repo;
use crate::git::snapshot::Snapshot;
use crate::model::plan::StepId;
use crate::model::policy::Policy;
use crate::model::session::message;
use crate::ops::Workspace;

pub struct VerifyRequest<'a> {
    /// The trusted branch, if not given.
    pub base: Option<&'a str>,
    /// A commit to judge by itself, whatever the working files and the current session are.
    pub head: Option<&'a str>,
    /// Whether to judge the working files, even with no current session.
    pub worktree: bool,
    /// The steps to judge of a plan that is not attached.
    pub steps: Option<BTreeSet<StepId>>,
    /// `None` executes nothing.
    pub running: Option<RunOptions<'a>>,
}

/// A change that does not pass is a report that says so. An error means that it cannot be judged.
pub fn verify_change(workspace: &Workspace, request: &VerifyRequest<'_>) -> Result<VerifyReport> {
    let repo = &workspace.repo;
    let base = Base::find(repo, request.base)?;
    let head = change::resolve(repo, request.head.unwrap_or("HEAD"))?;
    if request.running.is_some() && repo.tip("HEAD")? != Some(head) {
        return Err(VerifyError::NotCheckedOut(request.head.unwrap_or_default().to_owned()).into());
    }
    let is_local =
        request.head.is_none() && (request.worktree || workspace.session_if_any()?.is_some());
    let committed = repo.commit(head)?.tree;
    let files = if is_local {
        Snapshot::take(repo)?
    } else {
        Snapshot::of_tree(committed)
    };
    let change = CodeChange::between(repo, &base, head, files)?;

    let mut sessions = SessionCopies::list(repo, &base)?;
    sessions.tips.extend(session_under_review(repo, &change)?);
    let mut plans = Vec::new();
    for id in change.plans() {
        plans.extend(sessions.carried(&change, &id)?);
    }
    let is_review = !plans.is_empty() && plans.len() == change.paths.len();
    if is_local && !is_review && plans.iter().all(|plan| plan.role == PlanRole::Review) {
        plans.extend(work_in_progress(
            workspace,
            &sessions,
            request.steps.as_ref(),
        )?);
    }

    let mut findings: Vec<_> = plans.iter().flat_map(CarriedPlan::findings).collect();
    findings.extend(drift::findings(
        &change.paths,
        &plans,
        base.trusted.trust().policy(),
    ));
    findings.extend(new_policy(repo, &change)?);
    let mut plans: Vec<_> = plans.iter().map(PlanReport::from).collect();
    let is_due = plans
        .iter()
        .flat_map(|plan| &plan.steps)
        .any(|step| step.is_due);
    if let Some(running) = request.running.as_ref().filter(|_| is_due) {
        if !is_local {
            findings.extend(dirt(repo, &change.files)?);
        }
        running.steps(repo, &mut plans)?;
        if running.baseline {
            findings.extend(running.on_base(repo, base.commit, &mut plans)?);
        }
    }
    let subject = Subject {
        base: base.name.clone(),
        base_commit: base.commit,
        head,
        uncommitted: change.files.id() != committed,
        changed_files: change.paths.len(),
        shard: request.running.as_ref().and_then(|running| running.shard),
    };
    Ok(VerifyReport::new(Some(subject), plans, findings))
}

/// How the session's live plan stands, or else the one that it closed last.
pub(super) fn own_plan(
    workspace: &Workspace,
    sessions: &SessionCopies<'_>,
) -> Result<Option<PlanStanding>> {
    let Some(session) = workspace.session_if_any()? else {
        return Ok(None);
    };
    let state = git::replay(
        &workspace.repo,
        session.tip,
        &sessions.base.trusted,
        &mut |_, _, _| (),
    )?;
    let Some(revision) = state.plan_or_last() else {
        return Ok(None);
    };
    let tip = SessionTip {
        label: session.name.to_string(),
        name: session.name,
        commit: session.tip,
    };
    sessions.standing(&tip, &revision.target.id)
}

/// The session's plan, unless that is over: closed without being carried out, or wholly delivered.
fn work_in_progress(
    workspace: &Workspace,
    sessions: &SessionCopies<'_>,
    steps: Option<&BTreeSet<StepId>>,
) -> Result<Option<CarriedPlan>> {
    let standing = own_plan(workspace, sessions)?
        .filter(|standing| !matches!(standing.approved, Err(Issue::Closed(_))));
    let Some(standing) = standing else {
        return Ok(None);
    };
    let mut carried = match sessions.unattached(standing, steps) {
        Err(error) if matches!(error.as_a(), Some(VerifyError::AllDelivered)) => {
            return Ok(None);
        }
        carried => carried?,
    };
    if let Some(approved) = carried.approved() {
        let issues = step_issues(approved, &carried.steps, &carried.earlier);
        carried
            .issues
            .extend(issues.into_iter().chain([Issue::NotAttached]));
    }
    Ok(Some(carried))
}

/// A session's own pull request is that session, or a forge's trial merge of it, under any name.
fn session_under_review(repo: &Repo, change: &CodeChange) -> Result<Vec<SessionTip>> {
    let mut tips = Vec::new();
    let merged = repo.commit(change.head)?.parents.into_iter().skip(1);
    for commit in merged
        .chain([change.head])
        .filter(|_| !change.plans().is_empty())
    {
        if repo
            .commit(commit)
            .is_ok_and(|commit| message::is_event(&commit.message))
        {
            tips.push(SessionTip {
                label: commit.short(),
                name: "HEAD".parse()?,
                commit,
            });
        }
    }
    Ok(tips)
}

/// A policy that lets nobody approve could only be mended by bypassing this check.
fn new_policy(repo: &Repo, change: &CodeChange) -> Result<Option<Finding>> {
    if !change.paths.contains(Policy::PATH) {
        return Ok(None);
    }
    let file = change.files.file(repo, Policy::PATH, yaml::MAX_BYTES)?;
    let problem = file.and_then(|bytes| {
        bytes
            .and_then(|bytes| Policy::parse(&bytes)?.usable())
            .err()
    });
    Ok(problem.map(|problem| Issue::UnusablePolicy(Box::new(problem)).at(Policy::PATH)))
}

/// Warns that the commands will run on other files than the `committed` ones.
fn dirt(repo: &Repo, committed: &Snapshot) -> Result<Option<Finding>> {
    let paths = committed.changed_paths(repo, &Snapshot::take(repo)?)?;
    Ok((!paths.is_empty()).then(|| Issue::Dirty(text::listed(&paths)).into()))
}
