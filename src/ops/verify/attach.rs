//! `attach`: puts a plan and its receipt in the working files, so that they travel with the code.

use std::collections::BTreeSet;
use std::fs;

use serde::Serialize;

use super::change::Base;
use super::error::VerifyError;
use super::finding::{Finding, Issue};
use super::sessions::SessionCopies;
use super::{carried, delivery};
use crate::base::error::Result;
use crate::git::Repo;
use crate::model::plan::{PlanId, StepId};
use crate::model::receipt::{Delivery, Receipt};
use crate::model::session::{PlanRef, SessionName, StepState};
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

/// Without `asked`, it delivers the finished steps that `base` lacks; or all that it lacks, if none is finished.
pub fn attach(
    workspace: &Workspace,
    asked: Option<&BTreeSet<StepId>>,
    base: Option<&str>,
) -> Result<Attached> {
    let repo = &workspace.repo;
    let session = workspace.session()?;
    let base = Base::find(repo, base)?;
    let sessions = SessionCopies::list(repo, &base)?;

    let standing = sessions
        .standing_in(&session)?
        .ok_or(VerifyError::NothingToAttach)?;
    let plan = PlanRef::from(&standing.revision);
    let session_id = standing.session_id.clone();
    let carried = carried::unattached(&sessions, standing, asked)?;
    refuse_errors(&carried.issues)?;
    let approved = carried.approved().ok_or(VerifyError::NothingToAttach)?;

    let finished = &carried.steps & &approved.steps_where(|step| step.status == StepState::Done);
    let steps = if asked.is_some() || finished.is_empty() {
        carried.steps.clone()
    } else {
        finished.clone()
    };
    let issues = delivery::step_issues(approved, &steps, &carried.earlier);
    refuse_errors(&issues)?;

    let before = base.receipt(repo, &plan.id)?;
    let mut deliveries = delivery::recorded(before.as_ref()).to_vec();
    deliveries.push(Delivery {
        id: pending_id(repo, &plan.id, &deliveries).unwrap_or_else(random_id),
        digest: plan.digest,
        steps: steps.clone(),
    });
    let receipt = Receipt {
        session: session.name.clone(),
        session_id,
        deliveries,
    };

    let plan_file = plan.id.path();
    let receipt_file = Receipt::path(&plan.id);
    team::write_working_file(repo, &plan_file, approved.plan.source())?;
    team::write_working_file(repo, &receipt_file, &receipt.text())?;

    let files = [plan_file, receipt_file];
    let mut warnings: Vec<_> = issues
        .into_iter()
        .map(|issue| issue.about(&plan.id))
        .collect();
    let has_remote = repo.default_remote()?.is_some();
    warnings.extend(carried.findings(has_remote));
    Ok(Attached {
        ignored: repo.git().ignores_any(&files)?,
        sparse: repo.git().is_sparse()?,
        unfinished: &steps - &finished,
        session: session.name,
        plan,
        steps,
        files,
        has_remote,
        warnings,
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
