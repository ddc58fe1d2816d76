//! Whether a change weakened a test, and whether this run has seen it proved.

use super::carried::{CarriedPlan, PlanRole};
use super::change::CodeChange;
use super::finding::{Finding, Issue};
use super::report::{PlanReport, StepOutcome};
use crate::base::error::Result;
use crate::git::Repo;
use crate::git::snapshot::Snapshot;
use crate::model::{coverage, proof};
use crate::ops::work;

pub fn weakened_tests(repo: &Repo, change: &CodeChange) -> Result<Vec<Finding>> {
    let before = Snapshot::of_tree(repo.commit(change.start)?.tree);

    let mut files = Vec::new();
    for path in &change.paths {
        if proof::may_hold_tests(path) {
            files.push(work::file_change(repo, path, &before, &change.files)?);
        }
    }

    let weakened = proof::weakened_tests(&files).into_iter();
    Ok(weakened
        .map(|test| Issue::WeakenedTest(test.clone()).at(test.path))
        .collect())
}

/// Whether each plan is delivered whole and lists its files, and all of its checks went from red to
/// green here. `reports` are those of `plans`.
pub fn checks_prove(plans: &[CarriedPlan], reports: &[PlanReport]) -> bool {
    let mut deliveries = std::iter::zip(plans, reports)
        .filter(|(plan, _)| plan.role == PlanRole::Delivery)
        .peekable();

    deliveries.peek().is_some()
        && deliveries.all(|(plan, report)| lists_files(plan) && went_from_red_to_green(report))
}

fn lists_files(carried: &CarriedPlan) -> bool {
    let approved = carried.approved();
    approved.is_some_and(|approved| coverage::planned_paths(&approved.plan).next().is_some())
}

fn went_from_red_to_green(report: &PlanReport) -> bool {
    let is_whole = report.earlier.is_empty() && report.remaining.is_empty();
    let mut steps = report.steps.iter();

    is_whole
        && !report.steps.is_empty()
        && steps.all(|step| step.passes_on_base == Some(false))
        && report
            .checks()
            .all(|check| check.outcome == StepOutcome::Verified)
}
