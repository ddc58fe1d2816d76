//! The rules for delivering steps of an approved plan. Pure.

use std::collections::BTreeSet;

use super::error::VerifyError;
use super::finding::Issue;
use super::standing::{Approved, PlanStanding};
use crate::base::error::Result;
use crate::base::text::{self, Digest};
use crate::model::plan::{Plan, StepId};
use crate::model::receipt::{Delivery, Receipt};
use crate::model::session::{Refusal, StepState};

/// The deliveries in a receipt that may not exist.
pub fn recorded(receipt: Option<&Receipt>) -> &[Delivery] {
    receipt.map_or(&[], |receipt| &receipt.deliveries)
}

/// Whether a plan without steps has had its one delivery.
pub fn is_spent(plan: &Plan, earlier: &[Delivery]) -> bool {
    plan.steps().is_empty()
        && earlier
            .iter()
            .any(|delivery| delivery.digest == plan.digest())
}

/// The steps that are neither `delivered` nor skipped, or every step if all were skipped.
pub fn remaining_steps(
    approved: &Approved,
    delivered: &BTreeSet<StepId>,
    earlier: &[Delivery],
) -> Result<BTreeSet<StepId>> {
    let remaining = &approved.steps_where(|step| step.status != StepState::Skipped) - delivered;
    if is_spent(&approved.plan, earlier) || (remaining.is_empty() && !delivered.is_empty()) {
        return Err(VerifyError::AllDelivered.into());
    }

    if remaining.is_empty() {
        return Ok(approved.steps_where(|_| true));
    }
    Ok(remaining)
}

/// Refuses a step that `plan` does not have, or that is `delivered` already.
pub fn check_asked_steps(
    plan: &Plan,
    asked: &BTreeSet<StepId>,
    delivered: &BTreeSet<StepId>,
) -> Result<()> {
    if let Some(unknown) = unknown_step(plan, asked) {
        return Err(Refusal::UnknownStep(unknown).into());
    }

    let twice = Vec::from_iter(asked & delivered);
    if !twice.is_empty() {
        return Err(VerifyError::Delivered(twice).into());
    }
    Ok(())
}

fn unknown_step<'a>(plan: &Plan, steps: impl IntoIterator<Item = &'a StepId>) -> Option<StepId> {
    steps
        .into_iter()
        .copied()
        .find(|&id| plan.outline().step(id).is_none())
}

/// How `file` is not the approved revision. Line ends are ignored, since git may convert them.
pub fn file_issue(
    standing: &PlanStanding,
    approved: &Approved,
    file: Option<&[u8]>,
) -> Option<Issue> {
    let Some(file) = file else {
        return Some(Issue::NotTheApproved(
            "the file is missing, or is not a plain file",
        ));
    };
    if text::utf8(file).and_then(text::clean) == text::clean(approved.plan.source()) {
        return None;
    }

    let digest = Some(Digest::of(file));
    let how = if approved.amendment == digest {
        "it is an amendment that nobody has approved"
    } else if standing.has_revision(digest) {
        "it is another revision than the one approved last"
    } else {
        "it was edited after its approval"
    };
    Some(Issue::NotTheApproved(how))
}

/// Objects if the base's receipt, `before`, is from another session than `session_id`.
pub fn session_issue(before: Option<&Receipt>, session_id: &str) -> Option<Issue> {
    if before?.session_id == session_id {
        return None;
    }
    bad_receipt("the base has this plan's id from another session")
}

/// How `receipt` is not the base's, `before`, with a delivery of `plan` added.
pub fn receipt_issue(plan: &Plan, receipt: &Receipt, before: Option<&Receipt>) -> Option<Issue> {
    if let Some(issue) = session_issue(before, &receipt.session_id) {
        return Some(issue);
    }
    if before.is_some_and(|before| before.beyond(&receipt.deliveries).next().is_some()) {
        return bad_receipt("it leaves out a delivery that the base has");
    }

    let added: Vec<_> = receipt.beyond(recorded(before)).collect();
    if added
        .iter()
        .any(|delivery| delivery.digest != plan.digest())
    {
        return bad_receipt("its digest is not that of the approved revision");
    }

    let steps: Vec<_> = added.iter().flat_map(|delivery| &delivery.steps).collect();
    if added.is_empty() || (steps.is_empty() && !plan.steps().is_empty()) {
        return bad_receipt("it delivers no step");
    }

    let unknown = unknown_step(plan, steps)?;
    bad_receipt(&format!("the plan has no step {unknown}"))
}

fn bad_receipt(why: &str) -> Option<Issue> {
    Some(Issue::BadReceipt(why.to_owned()))
}

/// What stands against delivering `steps` on top of `earlier`.
pub fn step_issues(
    approved: &Approved,
    steps: &BTreeSet<StepId>,
    earlier: &BTreeSet<StepId>,
) -> Vec<Issue> {
    let mut issues = Vec::new();

    let held = Vec::from_iter(&approved.steps_where(|step| step.held) & steps);
    if !held.is_empty() {
        issues.push(Issue::Held(held));
    } else if approved.amendment.is_some() {
        issues.push(Issue::OpenAmendment);
    }

    for step in approved.plan.steps() {
        if !steps.contains(&step.id) {
            continue;
        }
        let mut missing = step.depends_on.clone();
        missing.retain(|id| !steps.contains(id) && !earlier.contains(id));
        if !missing.is_empty() {
            issues.push(Issue::OutOfOrder {
                step: step.id,
                on: missing,
            });
        }
    }
    issues
}
