//! A plan that a change carries, held against its session and against what the base already has.

use std::collections::BTreeSet;

use super::VerifyError;
use super::change::{CodeChange, read_receipt};
use super::finding::{Finding, Issue};
use super::report::PlanRole;
use super::sessions::SessionCopies;
use super::standing::{Approved, PlanStanding};
use crate::base::error::Result;
use crate::base::text::{self, Digest};
use crate::model::plan::{MAX_FILE, Plan, PlanId, Step, StepId};
use crate::model::policy::Trust;
use crate::model::receipt::{Delivery, Receipt};
use crate::model::session::{Refusal, StepState};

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
    fn new(id: &PlanId, role: PlanRole, standing: Option<PlanStanding>) -> Self {
        let (steps, earlier, issues) = Default::default();
        Self {
            id: id.clone(),
            role,
            standing,
            steps,
            earlier,
            issues,
        }
    }

    /// The plan, if nothing is wrong with its authority. Only then do its files and commands count.
    pub fn approved(&self) -> Option<&Approved> {
        let sound = !self.issues.iter().any(Issue::is_error);
        self.standing
            .as_ref()?
            .approved
            .as_ref()
            .ok()
            .filter(|_| sound)
    }

    pub fn delivered_steps(&self) -> impl Iterator<Item = &Step> {
        let all = self
            .approved()
            .map_or(&[][..], |approved| approved.plan.steps());
        all.iter().filter(|step| self.steps.contains(&step.id))
    }

    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.issues.iter().cloned().map(|issue| match issue {
            Issue::BadReceipt(_) | Issue::DeliveredTwice(_) => issue.at(Receipt::path(&self.id)),
            _ => issue.about(&self.id),
        })
    }
}

impl SessionCopies<'_> {
    /// What `change` does with the plan `id`. `None` if it neither delivers nor proposes it.
    pub fn carried(&self, change: &CodeChange, id: &PlanId) -> Result<Option<CarriedPlan>> {
        let file = change.files.file(self.repo, &id.path(), MAX_FILE)?;
        let exists = file.is_some();
        let file = file.and_then(Result::ok);
        if change.paths.contains(&Receipt::path(id)) {
            match read_receipt(self.repo, &change.files, id)? {
                Some(Err(problem)) => {
                    let mut carried = CarriedPlan::new(id, PlanRole::Delivery, None);
                    carried.issues.push(Issue::BadReceipt(problem.to_string()));
                    return Ok(Some(carried));
                }
                Some(Ok(receipt)) => {
                    let before = self.base.receipt(self.repo, id)?;
                    let earlier = before.as_ref().map_or(&[][..], |before| &before.deliveries);
                    // With nothing new it is a revert, which can only follow a delivery.
                    if earlier.is_empty() || receipt.beyond(earlier).next().is_some() {
                        return self
                            .delivery(id, file.as_deref(), &receipt, before.as_ref())
                            .map(Some);
                    }
                }
                None => {}
            }
        }
        if exists && change.paths.contains(&id.path()) {
            self.review(change, id, file.as_deref())
        } else {
            Ok(None)
        }
    }

    /// The plan of the session at hand, as if `steps`, or else all that is left of it, were attached.
    pub fn unattached(
        &self,
        standing: PlanStanding,
        steps: Option<&BTreeSet<StepId>>,
    ) -> Result<CarriedPlan> {
        let id = standing.revision.target.id.clone();
        let mut carried = CarriedPlan::new(&id, PlanRole::Delivery, None);
        carried.issues.extend(self.authority(&standing)?);
        if let Ok(approved) = &standing.approved {
            let before = self.base.receipt(self.repo, &id)?;
            if before
                .as_ref()
                .is_some_and(|before| before.session_id != standing.session_id)
            {
                carried
                    .issues
                    .push(Issue::BadReceipt(OTHER_SESSION.to_owned()));
            }
            let earlier = before.map(|before| before.deliveries).unwrap_or_default();
            carried.earlier = standing.delivered(&approved.plan, &earlier);
            carried.steps = choose(approved, &carried.earlier, &earlier, steps)?;
        }
        Ok(CarriedPlan {
            standing: Some(standing),
            ..carried
        })
    }

    fn delivery(
        &self,
        id: &PlanId,
        file: Option<&[u8]>,
        receipt: &Receipt,
        before: Option<&Receipt>,
    ) -> Result<CarriedPlan> {
        let standing = self.named(id, receipt, file.map(Digest::of))?;
        let mut carried = CarriedPlan::new(id, PlanRole::Delivery, None);
        carried.issues.extend(self.authority(&standing)?);
        if let Ok(approved) = &standing.approved {
            let earlier = before.map_or(&[][..], |before| &before.deliveries);
            carried.earlier = standing.delivered(&approved.plan, earlier);
            carried.steps = receipt
                .beyond(earlier)
                .flat_map(|delivery| &delivery.steps)
                .copied()
                .collect();
            let twice = Vec::from_iter(carried.steps.intersection(&carried.earlier).copied());
            let repeated = !twice.is_empty() || spent(&approved.plan, earlier);
            let issue = difference(&standing, approved, file)
                .or(repeated.then_some(Issue::DeliveredTwice(twice)))
                .or_else(|| flaw(&approved.plan, receipt, before).map(Issue::BadReceipt));
            carried.issues.extend(issue.into_iter().chain(step_issues(
                approved,
                &carried.steps,
                &carried.earlier,
            )));
        }
        Ok(CarriedPlan {
            standing: Some(standing),
            ..carried
        })
    }

    fn review(
        &self,
        change: &CodeChange,
        id: &PlanId,
        file: Option<&[u8]>,
    ) -> Result<Option<CarriedPlan>> {
        let Some(standing) = self.holding(id, file.map(Digest::of))? else {
            // Some other document that is kept in the same folder.
            let is_plan = file.is_some_and(|bytes| Plan::read(bytes).is_ok());
            return if is_plan {
                Err(VerifyError::NoSessionHas(id.clone()).into())
            } else {
                Ok(None)
            };
        };
        let mut carried = CarriedPlan::new(id, PlanRole::Review, None);
        let is_followed = standing
            .later
            .iter()
            .any(|later| change.paths.contains(&later.path()));
        let is_as_closed = file
            .map(Digest::of)
            .is_some_and(|digest| standing.revisions.contains_key(&digest));
        match &standing.approved {
            Err(Issue::Closed(how)) if is_followed && is_as_closed => {
                carried.issues.push(Issue::LeftOver(how))
            }
            approved => {
                carried.issues.extend(self.authority(&standing)?);
                carried.issues.extend(
                    approved
                        .as_ref()
                        .ok()
                        .and_then(|approved| difference(&standing, approved, file)),
                );
            }
        }
        Ok(Some(CarriedPlan {
            standing: Some(standing),
            ..carried
        }))
    }

    fn authority(&self, standing: &PlanStanding) -> Result<Option<Issue>> {
        match (&standing.approved, self.base.trusted.trust()) {
            (_, Trust::NoKey(reason)) => Err(VerifyError::NoTrustedKey(reason.clone()).into()),
            (Err(issue), _) => Ok(Some(issue.clone())),
            _ if !self.began_here(standing)? => Ok(Some(Issue::Foreign)),
            (Ok(approved), _) => self.objections(&standing.revision, approved),
        }
    }
}

const OTHER_SESSION: &str = "the base has this plan's id from another session";

/// Whether a plan without steps has had its one delivery.
fn spent(plan: &Plan, earlier: &[Delivery]) -> bool {
    plan.steps().is_empty()
        && earlier
            .iter()
            .any(|delivery| delivery.digest == plan.digest())
}

fn choose(
    approved: &Approved,
    delivered: &BTreeSet<StepId>,
    earlier: &[Delivery],
    asked: Option<&BTreeSet<StepId>>,
) -> Result<BTreeSet<StepId>> {
    let Some(asked) = asked else {
        let left = &approved.steps_where(|step| step.status != StepState::Skipped) - delivered;
        let is_over = spent(&approved.plan, earlier) || (left.is_empty() && !delivered.is_empty());
        return match (is_over, left.is_empty()) {
            (true, _) => Err(VerifyError::AllDelivered.into()),
            (false, true) => Ok(approved.steps_where(|_| true)),
            (false, false) => Ok(left),
        };
    };
    if let Some(&unknown) = asked
        .iter()
        .find(|&&id| approved.plan.outline().step(id).is_none())
    {
        return Err(Refusal::UnknownStep(unknown).into());
    }
    match Vec::from_iter(asked.intersection(delivered).copied()) {
        twice if twice.is_empty() => Ok(asked.clone()),
        twice => Err(VerifyError::Delivered(twice).into()),
    }
}

/// How `file` is not the approved revision. Line ends are git's to convert, and change no meaning.
fn difference(standing: &PlanStanding, approved: &Approved, file: Option<&[u8]>) -> Option<Issue> {
    let Some(file) = file else {
        return Some(Issue::NotTheApproved(
            "the file is missing, or is not a plain file",
        ));
    };
    if text::utf8(file).and_then(text::clean) == text::clean(approved.plan.source()) {
        return None;
    }
    Some(Issue::NotTheApproved(match Digest::of(file) {
        digest if approved.amendment == Some(digest) => {
            "it is an amendment that nobody has approved"
        }
        digest if standing.revisions.contains_key(&digest) => {
            "it is another revision than the one approved last"
        }
        _ => "it was edited after its approval",
    }))
}

fn flaw(plan: &Plan, receipt: &Receipt, before: Option<&Receipt>) -> Option<String> {
    let earlier = before.map_or(&[][..], |before| &before.deliveries);
    let new: Vec<_> = receipt.beyond(earlier).collect();
    let mut steps = new.iter().flat_map(|delivery| &delivery.steps).peekable();
    let flaw = if before.is_some_and(|before| before.session_id != receipt.session_id) {
        OTHER_SESSION
    } else if before.is_some_and(|before| before.beyond(&receipt.deliveries).next().is_some()) {
        "it leaves out a delivery that the base has"
    } else if new.iter().any(|delivery| delivery.digest != plan.digest()) {
        "its digest is not that of the approved revision"
    } else if new.is_empty() || (steps.peek().is_none() && !plan.steps().is_empty()) {
        "it delivers no step"
    } else {
        return steps
            .find(|&&id| plan.outline().step(id).is_none())
            .map(|id| format!("the plan has no step {id}"));
    };
    Some(flaw.to_owned())
}

/// What stands against delivering `steps` on top of `earlier`.
pub fn step_issues(
    approved: &Approved,
    steps: &BTreeSet<StepId>,
    earlier: &BTreeSet<StepId>,
) -> Vec<Issue> {
    let held = Vec::from_iter(&approved.steps_where(|step| step.held) & steps);
    let amendment = if held.is_empty() {
        approved.amendment.map(|_| Issue::OpenAmendment)
    } else {
        Some(Issue::Held(held))
    };
    let early = approved
        .plan
        .steps()
        .iter()
        .filter(|step| steps.contains(&step.id))
        .filter_map(|step| {
            let missing = step
                .depends_on
                .iter()
                .filter(|id| !steps.contains(id) && !earlier.contains(id));
            Some(Vec::from_iter(missing.copied()))
                .filter(|on| !on.is_empty())
                .map(|on| Issue::OutOfOrder { step: step.id, on })
        });
    amendment.into_iter().chain(early).collect()
}
