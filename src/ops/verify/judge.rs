//! `verify`: authority, then drift, then the commands.

use std::collections::BTreeSet;

use super::baseline::Baseline;
use super::carried::{self, CarriedPlan, PlanRole};
use super::change::{self, Base, CodeChange};
use super::error::VerifyError;
use super::finding::{Finding, Issue};
use super::line::ChangeLine;
use super::merge::Merge;
use super::report::{PlanReport, Subject, VerifyReport};
use super::run::{self, RunOptions};
use super::sessions::SessionCopies;
use super::{delivery, proof, rules, swap};
use crate::base::error::Result;
use crate::base::text;
use crate::git::snapshot::Snapshot;
use crate::git::{self, Repo};
use crate::model::plan::StepId;
use crate::model::session::ObjectId;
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
    /// Whether `head` is a merge queue's, whose first parents are separate changes.
    pub queue: bool,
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

    let is_local = !request.queue
        && request.head.is_none()
        && (request.worktree || workspace.session_if_any()?.is_some());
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

    let ruling = if request.queue {
        queued_changes(repo, &base, &change)?.rule_all(repo)?
    } else {
        let mut sessions = SessionCopies::new(repo, &base);
        sessions.is_local = is_local;
        if !is_local {
            sessions.merge = past_merge(repo, &base, head)?;
        }

        let mut plans = rules::carried_plans(&mut sessions, &change)?;
        if is_local && lacks_a_delivery(&change, &plans) {
            let in_progress = work_in_progress(workspace, &sessions, request.steps.as_ref())?;
            plans.extend(in_progress);
        }
        if is_local && !plans.is_empty() {
            leave_out_own_files(repo, &mut change)?;
        }
        rules::rule(repo, &base, &change, plans)?
    };
    let plans = ruling.plans;
    findings.extend(ruling.findings);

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

/// Each is judged by the policy in the one before it, which is believed only if that one passes too.
fn queued_changes(repo: &Repo, base: &Base, queue: &CodeChange) -> Result<ChangeLine> {
    let line = ChangeLine::between(repo, &base.name, base.commit, queue.head)?;

    if line
        .changes
        .first()
        .is_some_and(|first| first.base != base.commit)
    {
        return Err(VerifyError::NotOnBase(base.name.clone()).into());
    }
    Ok(line)
}

/// The merge of `head`, if the trusted branch has it and the base is from before that.
fn past_merge(repo: &Repo, base: &Base, head: ObjectId) -> Result<Option<Merge>> {
    let Some((_, trusted)) = git::trusted(repo)?.branch else {
        return Ok(None);
    };
    if trusted == base.commit || !git::reaches(repo, trusted, head)? {
        return Ok(None);
    }
    Merge::of(repo, head, head).map(Some)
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

/// Warns that the commands will run on other files than the `committed` ones.
fn uncommitted_work(repo: &Repo, committed: &Snapshot) -> Result<Option<Finding>> {
    let paths = committed.changed_paths(repo, &Snapshot::take(repo)?)?;
    if paths.is_empty() {
        return Ok(None);
    }
    Ok(Some(Issue::Dirty(text::listed(&paths)).into()))
}
