//! `attach`: puts a plan and its receipt in the working files, so that they travel with the code.

use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;

use serde::Serialize;

use super::change::Base;
use super::error::VerifyError;
use super::finding::{Finding, Issue};
use super::sessions::SessionCopies;
use super::standing::PlanStanding;
use super::{carried, delivery};
use crate::base::error::Result;
use crate::git::{self, Repo};
use crate::model::plan::{Plan, PlanId, StepId};
use crate::model::receipt::{Delivery, Receipt};
use crate::model::session::{PlanRef, Revision, SessionName, StepState};
use crate::ops::{Workspace, team};

#[derive(Serialize)]
pub struct Attached {
    pub session: SessionName,
    pub plan: PlanRef,
    /// The steps that this change delivers.
    pub steps: BTreeSet<StepId>,
    /// Those of them that the session does not have as done.
    pub unfinished: BTreeSet<StepId>,
    pub files: [String; 2],
    /// Whether git is set to ignore them, so that a plain `git add` would leave them out.
    pub ignored: bool,
    /// Whether this is a sparse checkout, where `git add` may need `--sparse`.
    pub sparse: bool,
    /// Whether there is a remote to push the session to.
    #[serde(skip)]
    pub has_remote: bool,
    pub warnings: Vec<Finding>,
}

/// Which steps a change is to deliver.
#[derive(Clone, Copy)]
enum Wanted<'a> {
    These(&'a BTreeSet<StepId>),
    /// The finished steps that the base lacks; or all that it lacks, if none is finished.
    Finished,
    /// All that the base lacks, of the latest revision, whether that is approved yet or not.
    Proposed,
}

/// Without `asked`, it delivers the finished steps that `base` lacks; or all that it lacks, if none is finished.
pub fn attach(
    workspace: &Workspace,
    asked: Option<&BTreeSet<StepId>>,
    base: Option<&str>,
) -> Result<Attached> {
    attach_steps(
        workspace,
        asked.map_or(Wanted::Finished, Wanted::These),
        base,
    )
}

/// Attaches every step of the latest revision that `base` lacks. If that revision waits for a decision,
/// `verify` fails until it is approved, and then passes with no further commit.
pub fn attach_for_review(workspace: &Workspace, base: Option<&str>) -> Result<Attached> {
    attach_steps(workspace, Wanted::Proposed, base)
}

/// A revision, and the steps of it that the receipt is to name.
struct Attachment {
    plan: PlanRef,
    file: Arc<Plan>,
    steps: BTreeSet<StepId>,
    finished: BTreeSet<StepId>,
    warnings: Vec<Finding>,
}

fn attach_steps(workspace: &Workspace, wanted: Wanted<'_>, base: Option<&str>) -> Result<Attached> {
    let repo = &workspace.repo;
    let session = workspace.session()?;
    let base = Base::find(repo, base)?;
    let mut sessions = SessionCopies::new(repo, &base);
    sessions.is_local = true;

    let standing = sessions
        .standing_in(&session)?
        .ok_or(VerifyError::NothingToAttach)?;
    let session_id = standing.session_id.clone();
    let before = base.receipt(repo, &standing.revision.target.id)?;

    let state = git::session_state(repo, &session)?;
    let undecided = state.head().filter(|head| Some(*head) != state.in_force());
    let attachment = match (wanted, undecided) {
        (Wanted::Proposed, Some(revision)) => proposed(&standing, revision, before.as_ref())?,
        _ => approved(&sessions, standing, wanted)?,
    };
    let plan = attachment.plan;

    let mut deliveries = delivery::recorded(before.as_ref()).to_vec();
    deliveries.push(Delivery {
        id: pending_id(repo, &plan.id, &deliveries).unwrap_or_else(random_id),
        digest: plan.digest,
        steps: attachment.steps.clone(),
    });
    let receipt = Receipt {
        session: session.name.clone(),
        session_id,
        deliveries,
    };

    let plan_file = plan.id.path();
    let receipt_file = Receipt::path(&plan.id);
    team::write_working_file(repo, &plan_file, attachment.file.source())?;
    team::write_working_file(repo, &receipt_file, &receipt.text())?;

    let files = [plan_file, receipt_file];
    Ok(Attached {
        ignored: repo.git().ignores_any(&files)?,
        sparse: repo.git().is_sparse()?,
        unfinished: &attachment.steps - &attachment.finished,
        session: session.name,
        plan,
        steps: attachment.steps,
        files,
        has_remote: repo.default_remote()?.is_some(),
        warnings: attachment.warnings,
    })
}

/// The revision in force, if `verify` would take it.
fn approved(
    sessions: &SessionCopies<'_>,
    standing: PlanStanding,
    wanted: Wanted<'_>,
) -> Result<Attachment> {
    let asked = match wanted {
        Wanted::These(steps) => Some(steps),
        Wanted::Finished | Wanted::Proposed => None,
    };
    let plan = PlanRef::from(&standing.revision);
    let carried = carried::unattached(sessions, standing, asked)?;
    refuse_errors(&carried.issues)?;
    let approved = carried.approved().ok_or(VerifyError::NothingToAttach)?;

    let finished = &carried.steps & &approved.steps_where(|step| step.status == StepState::Done);
    let steps = match wanted {
        Wanted::Finished if !finished.is_empty() => finished.clone(),
        Wanted::Finished | Wanted::These(_) | Wanted::Proposed => carried.steps.clone(),
    };
    let issues = delivery::step_issues(approved, &steps, &carried.earlier);
    refuse_errors(&issues)?;

    let warnings = issues.into_iter().map(|issue| issue.about(&plan.id));
    Ok(Attachment {
        warnings: warnings.chain(carried.findings()).collect(),
        file: approved.plan.clone(),
        plan,
        steps,
        finished,
    })
}

/// A revision that waits for a decision. `before` is the base's receipt.
fn proposed(
    standing: &PlanStanding,
    revision: &Revision,
    before: Option<&Receipt>,
) -> Result<Attachment> {
    if let Some(issue) = delivery::session_issue(before, &standing.session_id) {
        return Err(issue.into());
    }
    let file = revision.valid()?;

    let all: BTreeSet<_> = file.steps().iter().map(|step| step.id).collect();
    let steps = &all - &standing.delivered(file, delivery::recorded(before));
    if steps.is_empty() && !all.is_empty() {
        return Err(VerifyError::AllDelivered.into());
    }

    let finished = match &standing.approved {
        Ok(approved) => approved.steps_where(|step| step.status == StepState::Done),
        Err(_) => BTreeSet::new(),
    };
    Ok(Attachment {
        plan: revision.into(),
        file: file.clone(),
        steps,
        finished,
        warnings: Vec::new(),
    })
}

/// The id that an earlier `attach` gave this change's delivery, so that attaching again changes nothing.
fn pending_id(repo: &Repo, plan: &PlanId, earlier: &[Delivery]) -> Option<String> {
    let path = repo.root().ok()?.join(Receipt::path(plan));
    if !path.is_file() {
        return None;
    }

    let receipt = Receipt::parse(&fs::read(path).ok()?).ok()?;
    let pending = receipt.beyond(earlier).last()?;
    Some(pending.id.clone())
}

fn random_id() -> String {
    format!("{:08x}", fastrand::u32(..))
}

fn refuse_errors(issues: &[Issue]) -> Result<(), Issue> {
    match issues.iter().find(|issue| issue.is_error()) {
        Some(error) => Err(error.clone()),
        None => Ok(()),
    }
}
