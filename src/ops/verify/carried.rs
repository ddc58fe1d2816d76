//! A plan that a change carries, checked against its session and against what the base already has.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::change::{CodeChange, read_receipt};
use super::error::VerifyError;
use super::finding::{Finding, Issue};
use super::sessions::SessionCopies;
use super::standing::{Approved, PlanStanding};
use super::{delivery, forks};
use crate::base::error::Result;
use crate::base::text::Digest;
use crate::model::plan::{MAX_FILE, Plan, PlanId, Step, StepId};
use crate::model::policy::Trust;
use crate::model::receipt::Receipt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PlanRole {
    /// The change carries out steps of the plan.
    Delivery,
    /// The change holds only the plan's text.
    Review,
}

pub struct CarriedPlan {
    pub id: PlanId,
    pub role: PlanRole,
    /// `None` if the receipt does not even say where to look.
    pub standing: Option<PlanStanding>,
    /// The steps that the change delivers.
    pub steps: BTreeSet<StepId>,
    /// The steps that the base already has.
    pub earlier: BTreeSet<StepId>,
    pub issues: Vec<Issue>,
}

impl CarriedPlan {
    fn new(id: &PlanId, role: PlanRole) -> Self {
        Self {
            id: id.clone(),
            role,
            standing: None,
            steps: BTreeSet::new(),
            earlier: BTreeSet::new(),
            issues: Vec::new(),
        }
    }

    /// The plan, if nothing is wrong with its authority. Only then do its files and commands count.
    pub fn approved(&self) -> Option<&Approved> {
        if self.issues.iter().any(Issue::is_error) {
            return None;
        }
        self.standing.as_ref()?.approved.as_ref().ok()
    }

    /// Every step of the approved plan, delivered now or not.
    pub fn approved_steps(&self) -> &[Step] {
        self.approved()
            .map_or(&[], |approved| approved.plan.steps())
    }

    pub fn delivered_steps(&self) -> impl Iterator<Item = &Step> {
        let steps = self.approved_steps().iter();
        steps.filter(|step| self.steps.contains(&step.id))
    }

    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.issues.iter().map(|issue| {
            let path = match issue {
                Issue::BadReceipt(_) | Issue::DeliveredTwice(_) => Receipt::path(&self.id),
                _ => self.id.path(),
            };
            issue.clone().at(path)
        })
    }
}

/// What `change` does with the plan `id`. `None` if it neither delivers nor proposes it.
pub fn in_change(
    sessions: &SessionCopies<'_>,
    change: &CodeChange,
    id: &PlanId,
) -> Result<Option<CarriedPlan>> {
    let repo = sessions.repo;
    let found = change.files.file(repo, &id.path(), MAX_FILE)?;
    let exists = found.is_some();
    let file = found.and_then(Result::ok);

    if change.paths.contains(&Receipt::path(id))
        && let Some(read) = read_receipt(repo, &change.files, id)?
    {
        let receipt = match read {
            Ok(receipt) => receipt,
            Err(problem) => {
                let mut carried = CarriedPlan::new(id, PlanRole::Delivery);
                carried.issues.push(Issue::BadReceipt(problem.to_string()));
                return Ok(Some(carried));
            }
        };

        let before = sessions.base.receipt(repo, id)?;
        let earlier = delivery::recorded(before.as_ref());
        let is_revert = !earlier.is_empty() && receipt.beyond(earlier).next().is_none();
        if !is_revert {
            let carried = delivered(sessions, id, file.as_deref(), &receipt, before.as_ref())?;
            return Ok(Some(carried));
        }
    }

    if exists && change.paths.contains(&id.path()) {
        return under_review(sessions, change, id, file.as_deref());
    }
    Ok(None)
}

/// The plan of the session at hand, as if `asked`, or else all that is left of it, were attached.
pub fn unattached(
    sessions: &SessionCopies<'_>,
    standing: PlanStanding,
    asked: Option<&BTreeSet<StepId>>,
) -> Result<CarriedPlan> {
    let mut carried = CarriedPlan::new(&standing.revision.target.id, PlanRole::Delivery);
    carried.issues.extend(authority_issue(sessions, &standing)?);

    if let Ok(approved) = &standing.approved {
        let before = sessions.base.receipt(sessions.repo, &carried.id)?;
        let other_session = delivery::session_issue(before.as_ref(), &standing.session_id);
        carried.issues.extend(other_session);

        let earlier = delivery::recorded(before.as_ref());
        carried.earlier = standing.delivered(&approved.plan, earlier);
        carried.steps = match asked {
            Some(asked) => {
                delivery::check_asked_steps(&approved.plan, asked, &carried.earlier)?;
                asked.clone()
            }
            None => delivery::remaining_steps(approved, &carried.earlier, earlier)?,
        };
    }

    carried.standing = Some(standing);
    Ok(carried)
}

/// A plan that comes with `receipt`. `before` is the base's receipt.
fn delivered(
    sessions: &SessionCopies<'_>,
    id: &PlanId,
    file: Option<&[u8]>,
    receipt: &Receipt,
    before: Option<&Receipt>,
) -> Result<CarriedPlan> {
    let standing = sessions.standing_by_receipt(id, receipt, file.map(Digest::of))?;
    let mut carried = CarriedPlan::new(id, PlanRole::Delivery);
    carried.issues.extend(authority_issue(sessions, &standing)?);

    if let Ok(approved) = &standing.approved {
        let earlier = delivery::recorded(before);
        carried.earlier = standing.delivered(&approved.plan, earlier);
        for added in receipt.beyond(earlier) {
            carried.steps.extend(&added.steps);
        }

        let twice = Vec::from_iter(&carried.steps & &carried.earlier);
        if let Some(issue) = delivery::file_issue(&standing, approved, file) {
            carried.issues.push(issue);
        } else if !twice.is_empty() || delivery::is_spent(&approved.plan, earlier) {
            carried.issues.push(Issue::DeliveredTwice(twice));
        } else if let Some(issue) = delivery::receipt_issue(&approved.plan, receipt, before) {
            carried.issues.push(issue);
        }

        let step_issues = delivery::step_issues(approved, &carried.steps, &carried.earlier);
        carried.issues.extend(step_issues);
    }

    carried.standing = Some(standing);
    Ok(carried)
}

/// A plan that comes with no new delivery. `None` for some other document in the plans' folder.
fn under_review(
    sessions: &SessionCopies<'_>,
    change: &CodeChange,
    id: &PlanId,
    file: Option<&[u8]>,
) -> Result<Option<CarriedPlan>> {
    let digest = file.map(Digest::of);
    let Some(standing) = sessions.standing_anywhere(id, digest)? else {
        if file.is_some_and(|bytes| Plan::read(bytes).is_ok()) {
            return Err(VerifyError::NoSessionHas(id.clone()).into());
        }
        return Ok(None);
    };

    let mut carried = CarriedPlan::new(id, PlanRole::Review);
    let is_in_change = |plan: &PlanId| change.paths.contains(&plan.path());
    if let Err(Issue::Closed(how)) = &standing.approved
        && standing.later.iter().any(is_in_change)
        && standing.has_revision(digest)
    {
        carried.issues.push(Issue::LeftOver(how));
    } else {
        carried.issues.extend(authority_issue(sessions, &standing)?);
    }
    if let Ok(approved) = &standing.approved {
        carried
            .issues
            .extend(delivery::file_issue(&standing, approved, file));
    }

    carried.standing = Some(standing);
    Ok(Some(carried))
}

/// Why the plan's approval does not count here, or what is worth knowing about it.
fn authority_issue(sessions: &SessionCopies<'_>, standing: &PlanStanding) -> Result<Option<Issue>> {
    if let Trust::NoKey(reason) = sessions.base.trusted.trust() {
        return Err(VerifyError::NoTrustedKey(reason.clone()).into());
    }

    let approved = match &standing.approved {
        Ok(approved) => approved,
        Err(issue) => return Ok(Some(issue.clone())),
    };
    if !sessions.began_here(standing)? {
        return Ok(Some(Issue::Foreign));
    }
    forks::objection(sessions, standing, approved)
}
