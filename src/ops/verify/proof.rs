//! Whether a change weakened a test, and whether this run has seen it proved.

use super::carried::{CarriedPlan, PlanRole};
use super::change::CodeChange;
use super::finding::{Finding, Issue};
use super::report::{PlanReport, StepOutcome};
use crate::base::error::Result;
use crate::git::Repo;
use crate::git::snapshot::Snapshot;
use crate::model::{coverage, import, proof};
use crate::ops::work;

/// What a change did to the tests that were there.
pub struct TestReview {
    pub weakened: Vec<Finding>,
    /// Whether none was weakened, and none expects or runs something else now.
    pub are_intact: bool,
}

pub fn review_tests(repo: &Repo, change: &CodeChange, plans: &[CarriedPlan]) -> Result<TestReview> {
    let before = Snapshot::of_tree(repo.commit(change.start)?.tree);
    let steps = plans.iter().flat_map(CarriedPlan::delivered_steps);
    let commands: Vec<_> = steps.filter_map(|step| step.verify.as_deref()).collect();

    let found = work::test_changes(repo, &change.paths, &commands, |_| &before, &change.files)?;
    let finding = |test: &proof::WeakenedTest| Issue::WeakenedTest(test.clone()).at(&test.path);
    Ok(TestReview {
        weakened: found.weakened.iter().map(finding).collect(),
        are_intact: found.weakened.is_empty() && found.rewritten.is_empty(),
    })
}

/// Whether each plan is delivered whole and lists its files, and all of its checks went from red to
/// green here. `reports` are those of `plans`.
pub fn checks_prove(plans: &[CarriedPlan], reports: &[PlanReport]) -> bool {
    let mut deliveries = std::iter::zip(plans, reports)
        .filter(|(plan, _)| plan.role == PlanRole::Delivery)
        .peekable();

    deliveries.peek().is_some()
        && deliveries.all(|(plan, report)| {
            lists_files(plan)
                && has_every_named_check(plan, report)
                && went_from_red_to_green(report)
        })
}

fn lists_files(carried: &CarriedPlan) -> bool {
    let approved = carried.approved();
    approved.is_some_and(|approved| coverage::planned_paths(&approved.plan).next().is_some())
}

/// A plan may name a command under Verification that is not approved to run.
fn has_every_named_check(carried: &CarriedPlan, report: &PlanReport) -> bool {
    let is_in_report = |command: &String| {
        let mut checks = report.checks();
        checks.any(|check| check.command.as_ref() == Some(command))
    };

    let approved = carried.approved();
    approved.is_some_and(|approved| {
        import::named_checks(&approved.plan)
            .iter()
            .all(is_in_report)
    })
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
