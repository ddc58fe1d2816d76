//! `verify`: authority, then drift, then the commands.

use std::collections::BTreeSet;

use super::baseline::Baseline;
use super::carried::{self, CarriedPlan, PlanRole};
use super::change::{self, Base, CodeChange};
use super::error::VerifyError;
use super::finding::{Finding, Issue};
use super::report::{PlanReport, Subject, VerifyReport};
use super::run::{self, RunOptions};
use super::sessions::SessionCopies;
use super::{delivery, drift, proof, swap};
use crate::base::error::Result;
use crate::base::text::{self, yaml};
use crate::git::Repo;
use crate::git::snapshot::Snapshot;
use crate::model::plan::StepId;
use crate::model::policy::Policy;
use crate::ops::{Workspace, work};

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
        let name = request.head.unwrap_or_default();
        return Err(VerifyError::NotCheckedOut(name.to_owned()).into());
    }

    let is_local =
        request.head.is_none() && (request.worktree || workspace.session_if_any()?.is_some());
    let mut findings = Vec::new();
    if (is_local || request.running.is_some())
        && let Some(edits) = swap::restore(repo)?.edits
    {
        findings.push(Issue::EditedOnBase(edits).into());
    }

    let committed = repo.commit(head)?.tree;
    let files = if is_local {
        Snapshot::take(repo)?
    } else {
        Snapshot::of_tree(committed)
    };
    let mut change = CodeChange::between(repo, &base, head, files)?;

    let mut sessions = SessionCopies::list(repo, &base)?;
    let mut plans = carried_plans(&mut sessions, &change)?;
    if is_local && lacks_a_delivery(&change, &plans) {
        let in_progress = work_in_progress(workspace, &sessions, request.steps.as_ref())?;
        plans.extend(in_progress);
    }

    let policy = base.trusted.trust().policy();
    let has_remote = repo.default_remote()?.is_some();
    if is_local && !plans.is_empty() {
        leave_out_own_files(repo, &mut change)?;
    }
    findings.extend(plans.iter().flat_map(|plan| plan.findings(has_remote)));
    findings.extend(drift::findings(&change.paths, &plans, policy));
    findings.extend(unusable_policy(repo, &change)?);

    let tests = proof::review_tests(repo, &change, &plans)?;
    let mut is_proved = tests.are_intact;
    findings.extend(tests.weakened);

    let mut reports: Vec<_> = plans.iter().map(PlanReport::from).collect();
    if let Some(options) = &request.running
        && run::is_any_due(&reports)
    {
        if !is_local && let Some(dirty) = uncommitted_work(repo, &change.files)? {
            findings.push(dirty);
            is_proved = false;
        }

        let baseline = if options.baseline {
            Some(Baseline::of(repo, &change)?)
        } else {
            None
        };
        run::on_change(repo, options, &mut reports)?;
        if let Some(baseline) = baseline {
            findings.extend(baseline.run(options, &plans, &mut reports)?);
        }
    }
    is_proved &= proof::checks_prove(&plans, &reports);

    let subject = Subject {
        base: base.name.clone(),
        base_commit: base.commit,
        head,
        uncommitted: change.files.id() != committed,
        changed_files: change.paths.len(),
        shard: request.running.as_ref().and_then(|options| options.shard),
    };
    Ok(VerifyReport::new(
        Some(subject),
        reports,
        findings,
        is_proved,
    ))
}

/// What set-up wrote is no part of the change until it is committed, which is when CI sees it.
fn leave_out_own_files(repo: &Repo, change: &mut CodeChange) -> Result<()> {
    let committed = Snapshot::of_tree(repo.commit(change.head)?.tree);
    let start = Snapshot::of_tree(repo.commit(change.start)?.tree);

    for path in work::untouched_own_files(repo, |path| change.paths.contains(path))? {
        if committed.entry(repo, &path)? == start.entry(repo, &path)? {
            change.paths.remove(&path);
        }
    }
    Ok(())
}

fn carried_plans(
    sessions: &mut SessionCopies<'_>,
    change: &CodeChange,
) -> Result<Vec<CarriedPlan>> {
    let ids = change.plans();
    if !ids.is_empty() {
        sessions.add_under_review(change.head)?;
    }

    let mut plans = Vec::new();
    for id in &ids {
        if let Some(plan) = carried::in_change(sessions, change, id)? {
            plans.push(plan);
        }
    }
    Ok(plans)
}

/// Whether the change delivers no plan, and is not just a review of plans either.
fn lacks_a_delivery(change: &CodeChange, plans: &[CarriedPlan]) -> bool {
    let is_only_plans = !plans.is_empty() && plans.len() == change.paths.len();
    !is_only_plans && plans.iter().all(|plan| plan.role == PlanRole::Review)
}

/// The session's plan, unless that is over: closed without being carried out, or wholly delivered.
fn work_in_progress(
    workspace: &Workspace,
    sessions: &SessionCopies<'_>,
    steps: Option<&BTreeSet<StepId>>,
) -> Result<Option<CarriedPlan>> {
    let Some(session) = workspace.session_if_any()? else {
        return Ok(None);
    };
    let Some(standing) = sessions.standing_in(&session)? else {
        return Ok(None);
    };
    if matches!(standing.approved, Err(Issue::Closed(_))) {
        return Ok(None);
    }

    let mut carried = match carried::unattached(sessions, standing, steps) {
        Err(error) if matches!(error.as_a(), Some(VerifyError::AllDelivered)) => return Ok(None),
        carried => carried?,
    };
    if let Some(approved) = carried.approved() {
        let issues = delivery::step_issues(approved, &carried.steps, &carried.earlier);
        carried.issues.extend(issues);
        carried.issues.push(Issue::NotAttached);
    }
    Ok(Some(carried))
}

/// Objects to a new policy that lets nobody approve. Once merged, it could only be mended by
/// bypassing `verify`.
fn unusable_policy(repo: &Repo, change: &CodeChange) -> Result<Option<Finding>> {
    if !change.paths.contains(Policy::PATH) {
        return Ok(None);
    }
    let Some(file) = change.files.file(repo, Policy::PATH, yaml::MAX_BYTES)? else {
        return Ok(None);
    };

    match file.and_then(|bytes| Policy::parse(&bytes)?.usable()) {
        Ok(()) => Ok(None),
        Err(problem) => Ok(Some(
            Issue::UnusablePolicy(Box::new(problem)).at(Policy::PATH),
        )),
    }
}

/// Warns that the commands will run on other files than the `committed` ones.
fn uncommitted_work(repo: &Repo, committed: &Snapshot) -> Result<Option<Finding>> {
    let paths = committed.changed_paths(repo, &Snapshot::take(repo)?)?;
    if paths.is_empty() {
        return Ok(None);
    }
    Ok(Some(Issue::Dirty(text::listed(&paths)).into()))
}
