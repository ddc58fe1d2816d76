//! Compares the changed files with those that the plans list. Pure.

use std::collections::BTreeSet;

use super::carried::{CarriedPlan, PlanRole};
use super::change::plan_of;
use super::finding::{Finding, Issue};
use crate::model::plan::StepId;
use crate::model::plan::paths::{self, Patterns};
use crate::model::policy::Policy;
use crate::model::receipt::Receipt;

/// Where `init --team` puts the jobs that run `verify`. They are guarded as the policy is.
pub const CI_FILES: [&str; 3] = [
    ".github/workflows/git-plan.yml",
    ".github/workflows/git-plan-steps.yml",
    GITLAB_JOB,
];
pub const GITLAB_JOB: &str = ".gitlab/git-plan.yml";

/// `policy` is the base's.
pub fn findings(
    changed: &BTreeSet<String>,
    plans: &[CarriedPlan],
    policy: Option<&Policy>,
) -> Vec<Finding> {
    let deliveries: Vec<_> = plans
        .iter()
        .filter(|plan| plan.role == PlanRole::Delivery)
        .collect();
    // Without an approved plan every file would be drift, which would only bury the cause.
    if deliveries.iter().any(|plan| plan.approved().is_none()) {
        return Vec::new();
    }

    let mut own_files: BTreeSet<_> = plans.iter().map(|plan| plan.id.path()).collect();
    own_files.extend(deliveries.iter().map(|plan| Receipt::path(&plan.id)));
    let coverage: Vec<_> = deliveries.iter().map(|plan| Coverage::of(plan)).collect();
    let exempt = Patterns::new(policy.iter().flat_map(|policy| &policy.unplanned));
    let is_gated = !deliveries.is_empty() || policy.is_some_and(|policy| policy.require_plan);

    let mut findings = Vec::new();
    let mut uncovered = Vec::new();
    for path in changed.difference(&own_files) {
        if coverage.iter().any(|plan| plan.names(path)) {
            continue;
        }
        if let Some(issue) = protection(path, policy, is_gated) {
            findings.push(issue.at(path));
        } else if !exempt.covers(path) && !coverage.iter().any(|plan| plan.covers(path)) {
            uncovered.push(path);
        }
    }

    if !uncovered.is_empty() {
        if deliveries.iter().any(|plan| lists_files(plan)) {
            findings.extend(uncovered.into_iter().map(|path| Issue::Drift.at(path)));
        } else if !deliveries.is_empty() {
            findings.extend(
                deliveries
                    .iter()
                    .map(|plan| Issue::NoFilesListed.about(&plan.id)),
            );
        } else if plans.iter().any(|plan| plan.approved().is_some()) {
            findings.push(Issue::NoReceipt.into());
        } else if is_gated {
            findings.push(Issue::PlanRequired.into());
        }
    }

    findings.extend(deliveries.iter().flat_map(|plan| untouched(plan, changed)));
    findings
}

/// What changing `path` without naming it in a plan is, if it is a file that decides what may merge.
/// `is_gated` is whether the change has or needs a plan.
fn protection(path: &str, policy: Option<&Policy>, is_gated: bool) -> Option<Issue> {
    let is_policy = path == Policy::PATH;
    if policy.is_some() && (is_policy || CI_FILES.contains(&path)) {
        return Some(Issue::Protected);
    }

    let warning = if is_policy {
        Issue::FirstPolicy
    } else if plan_of(path, ".receipt").is_some() {
        Issue::Reverted
    } else {
        return None;
    };
    Some(if is_gated { Issue::Protected } else { warning })
}

/// The files that one delivery may change.
struct Coverage {
    /// The files of the steps that it delivers.
    delivered: Patterns,
    /// The files of the plan's other steps. The plan's own lists do not cover these.
    withheld: Patterns,
    /// All that the delivered steps and the plan's lists have, as patterns and as they are spelt.
    planned: Patterns,
    spelt: BTreeSet<String>,
    tests: BTreeSet<String>,
}

impl Coverage {
    fn of(carried: &CarriedPlan) -> Self {
        let all_steps = carried.approved_steps().iter();
        let other_steps = all_steps.filter(|step| !carried.steps.contains(&step.id));
        let planned: Vec<_> = planned(carried).into_iter().map(|(path, _)| path).collect();

        Self {
            delivered: Patterns::new(carried.delivered_steps().flat_map(|step| &step.files)),
            withheld: Patterns::new(other_steps.flat_map(|step| &step.files)),
            planned: Patterns::new(&planned),
            spelt: planned
                .iter()
                .filter_map(|path| paths::normalize(path).ok())
                .collect(),
            tests: tests_to_write(carried),
        }
    }

    fn covers(&self, path: &str) -> bool {
        let is_listed = self.planned.covers(path) || self.tests.contains(path);
        self.delivered.covers(path) || (is_listed && !self.withheld.covers(path))
    }

    /// Whether it covers `path` by its very name, as a protected file needs.
    fn names(&self, path: &str) -> bool {
        self.spelt.contains(path) && self.covers(path)
    }
}

/// The paths and patterns that this delivery lists, each with its step unless it is in the plan's lists.
fn planned(carried: &CarriedPlan) -> Vec<(&String, Option<StepId>)> {
    let mut planned = Vec::new();
    for step in carried.delivered_steps() {
        planned.extend(step.files.iter().map(|path| (path, Some(step.id))));
    }

    if let Some(approved) = carried.approved() {
        let outline = approved.plan.outline();
        let lists = outline
            .files_to_create
            .iter()
            .chain(&outline.files_to_modify);
        planned.extend(lists.map(|path| (path, None)));
    }
    planned
}

/// These items are prose. One that starts with a file's path covers that file, and never a folder or a glob.
fn tests_to_write(carried: &CarriedPlan) -> BTreeSet<String> {
    let Some(approved) = carried.approved() else {
        return BTreeSet::new();
    };

    let items = approved.plan.outline().tests_to_write.iter();
    items
        .filter_map(|item| item.split_whitespace().next())
        .filter_map(|word| paths::normalize(word.trim_matches(['`', ':', ','])).ok())
        .collect()
}

/// Whether any part of the plan lists a file, delivered now or not.
fn lists_files(carried: &CarriedPlan) -> bool {
    let mut steps = carried.approved_steps().iter();
    !planned(carried).is_empty() || steps.any(|step| !step.files.is_empty())
}

/// Warns of each planned path that did not change.
fn untouched(carried: &CarriedPlan, changed: &BTreeSet<String>) -> Vec<Finding> {
    let is_whole_plan = carried.approved_steps().len() == carried.steps.len();

    let mut seen = BTreeSet::new();
    let mut findings = Vec::new();
    for (pattern, step) in planned(carried) {
        // A file in the plan's own lists may be for another of its changes.
        let is_expected = is_whole_plan || step.is_some();
        if is_expected && seen.insert(pattern) && !matches_any(pattern, changed) {
            findings.push(Issue::Untouched(step).at(pattern));
        }
    }
    findings
}

/// Looks only at the paths that start as `pattern` does.
fn matches_any(pattern: &str, changed: &BTreeSet<String>) -> bool {
    let normalized = paths::normalize(pattern).unwrap_or_default();
    let prefix = paths::fixed_prefix(&normalized);
    let matcher = Patterns::new([pattern]);

    changed
        .range(prefix.to_owned()..)
        .take_while(|path| path.starts_with(prefix))
        .any(|path| matcher.covers(path))
}
