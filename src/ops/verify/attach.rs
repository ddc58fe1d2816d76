//! `attach`: puts a plan and its receipt in the working files, so that they travel with the code.

use std::collections::BTreeSet;
use std::fs;

use serde::Serialize;

use super::carried::step_issues;
use super::change::Base;
use super::finding::{Finding, Issue};
use super::sessions::SessionCopies;
use super::{VerifyError, judge};
use crate::base::error::Result;
use crate::model::plan::StepId;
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
    pub warnings: Vec<Finding>,
}

/// Without `steps`, it delivers the finished steps that `base` lacks; or all that it lacks, if none is finished.
pub fn attach(
    workspace: &Workspace,
    steps: Option<&BTreeSet<StepId>>,
    base: Option<&str>,
) -> Result<Attached> {
    let (repo, session) = (&workspace.repo, workspace.session()?.name);
    let base = Base::find(repo, base)?;
    let sessions = SessionCopies::list(repo, &base)?;
    let standing = judge::own_plan(workspace, &sessions)?.ok_or(VerifyError::NothingToAttach)?;
    let (plan, session_id) = (
        PlanRef::from(&standing.revision),
        standing.session_id.clone(),
    );
    let carried = sessions.unattached(standing, steps)?;
    refuse(&carried.issues)?;
    let approved = carried.approved().ok_or(VerifyError::NothingToAttach)?;

    let finished = &carried.steps & &approved.steps_where(|step| step.status == StepState::Done);
    let steps = if steps.is_some() || finished.is_empty() {
        carried.steps.clone()
    } else {
        finished.clone()
    };
    let issues = step_issues(approved, &steps, &carried.earlier);
    refuse(&issues)?;

    let files = [plan.id.path(), Receipt::path(&plan.id)];
    let earlier = base
        .receipt(repo, &plan.id)?
        .map(|receipt| receipt.deliveries)
        .unwrap_or_default();
    let id = pending_id(workspace, &files[1], &earlier)
        .unwrap_or_else(|| format!("{:08x}", fastrand::u32(..)));
    let delivery = Delivery {
        id,
        digest: plan.digest,
        steps: steps.clone(),
    };
    let receipt = Receipt {
        session: session.clone(),
        session_id,
        deliveries: [earlier, vec![delivery]].concat(),
    };

    team::write_working_file(workspace, &files[0], approved.plan.source())?;
    team::write_working_file(workspace, &files[1], &receipt.text())?;
    Ok(Attached {
        warnings: issues
            .into_iter()
            .map(|issue| issue.about(&plan.id))
            .chain(carried.findings())
            .collect(),
        ignored: repo.git().ignores_any(&files)?,
        sparse: repo.git().is_sparse()?,
        unfinished: &steps - &finished,
        session,
        plan,
        steps,
        files,
    })
}

/// The id that an earlier `attach` gave this change's delivery, so that attaching again changes nothing.
fn pending_id(workspace: &Workspace, path: &str, earlier: &[Delivery]) -> Option<String> {
    let path = Some(workspace.repo.root().ok()?.join(path)).filter(|path| path.is_file())?;
    let receipt = Receipt::parse(&fs::read(path).ok()?).ok()?;
    receipt
        .beyond(earlier)
        .last()
        .map(|delivery| delivery.id.clone())
}

fn refuse(issues: &[Issue]) -> Result<(), Issue> {
    issues
        .iter()
        .find(|issue| issue.is_error())
        .cloned()
        .map_or(Ok(()), Err)
}
