//! The changed files, held against the plans. Pure.

use std::collections::BTreeSet;

use super::carried::CarriedPlan;
use super::change::plan_of;
use super::finding::{Finding, Issue};
use super::report::PlanRole;
use crate::model::plan::StepId;
use crate::model::plan::paths::{self, Patterns};
use crate::model::policy::Policy;
use crate::model::receipt::Receipt;

/// Where `init --team` puts the jobs that run `verify`. They are guarded as the policy is.
pub const CI_FILES: [&str; 3] = [
    ".github/workflows/git-plan.yml",
    ".github/workflows/git-plan-steps.yml",
    ".gitlab/git-plan.yml",
];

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
    // Every file would be drift, which would only bury the cause.
    if deliveries.iter().any(|plan| plan.approved().is_none()) {
        return Vec::new();
    }
    let own = plans
        .iter()
        .map(|plan| plan.id.path())
        .chain(deliveries.iter().map(|plan| Receipt::path(&plan.id)));
    let own: BTreeSet<_> = own.collect();
    let coverage: Vec<_> = deliveries.iter().map(|plan| Coverage::of(plan)).collect();
    let is_gated = !deliveries.is_empty() || policy.is_some_and(|policy| policy.require_plan);

    let (mut findings, mut ordinary) = (Vec::new(), Vec::new());
    for path in changed
        .difference(&own)
        .filter(|path| !coverage.iter().any(|plan| plan.names(path)))
    {
        let is_receipt = plan_of(path, ".receipt").is_some();
        match policy {
            _ if is_receipt => findings.push(
                if is_gated {
                    Issue::Protected
                } else {
                    Issue::Reverted
                }
                .at(path),
            ),
            None if path == Policy::PATH => {
                findings.push(
                    if is_gated {
                        Issue::Protected
                    } else {
                        Issue::FirstPolicy
                    }
                    .at(path),
                );
            }
            Some(_) if path == Policy::PATH || CI_FILES.contains(&path.as_str()) => {
                findings.push(Issue::Protected.at(path));
            }
            _ => ordinary.push(path),
        }
    }

    let unplanned = Patterns::new(policy.iter().flat_map(|policy| &policy.unplanned));
    ordinary
        .retain(|path| !unplanned.covers(path) && !coverage.iter().any(|plan| plan.covers(path)));
    let is_reviewed = |plan: &CarriedPlan| plan.approved().is_some();
    match deliveries.as_slice() {
        _ if ordinary.is_empty() => {}
        [] if plans.iter().any(is_reviewed) => findings.push(Issue::NoReceipt.into()),
        [] => findings.extend(is_gated.then(|| Issue::PlanRequired.into())),
        _ if deliveries.iter().any(|plan| lists_files(plan)) => {
            findings.extend(ordinary.into_iter().map(|path| Issue::Drift.at(path)));
        }
        _ => findings.extend(
            deliveries
                .iter()
                .map(|plan| Issue::NoFilesListed.about(&plan.id)),
        ),
    }
    findings.extend(deliveries.iter().flat_map(|plan| untouched(plan, changed)));
    findings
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
        let other_steps = carried
            .approved()
            .into_iter()
            .flat_map(|approved| approved.plan.steps())
            .filter(|step| !carried.steps.contains(&step.id));
        let planned = || planned(carried).map(|(path, _)| path);

        Self {
            delivered: Patterns::new(carried.delivered_steps().flat_map(|step| &step.files)),
            withheld: Patterns::new(other_steps.flat_map(|step| &step.files)),
            planned: Patterns::new(planned()),
            spelt: planned()
                .filter_map(|path| paths::normalize(path).ok())
                .collect(),
            tests: tests_to_write(carried).collect(),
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
fn planned(carried: &CarriedPlan) -> impl Iterator<Item = (&String, Option<StepId>)> {
    let outline = carried.approved().map(|approved| approved.plan.outline());
    let lists = outline.into_iter().flat_map(|outline| {
        outline
            .files_to_create
            .iter()
            .chain(&outline.files_to_modify)
    });
    let steps = carried
        .delivered_steps()
        .flat_map(|step| step.files.iter().map(|path| (path, Some(step.id))));
    steps.chain(lists.map(|path| (path, None)))
}

/// These items are prose. One that starts with a file's path covers that file, and never a folder or a glob.
fn tests_to_write(carried: &CarriedPlan) -> impl Iterator<Item = String> {
    let items = carried
        .approved()
        .into_iter()
        .flat_map(|approved| &approved.plan.outline().tests_to_write);
    items.filter_map(|item| {
        paths::normalize(
            item.split_whitespace()
                .next()?
                .trim_matches(['`', ':', ',']),
        )
        .ok()
    })
}

/// Whether any part of the plan does, delivered now or not.
fn lists_files(carried: &CarriedPlan) -> bool {
    let steps = carried
        .approved()
        .map_or(&[][..], |approved| approved.plan.steps());
    planned(carried).next().is_some() || steps.iter().any(|step| !step.files.is_empty())
}

fn untouched(carried: &CarriedPlan, changed: &BTreeSet<String>) -> Vec<Finding> {
    // Another change may have been, or may yet be, the one for a file in the plan's own lists.
    let is_whole = carried
        .approved()
        .is_some_and(|approved| approved.steps.len() == carried.steps.len());
    let is_touched = |pattern: &str| {
        let (spelt, patterns) = (
            paths::normalize(pattern).unwrap_or_default(),
            Patterns::new([pattern]),
        );
        let start: String = spelt
            .chars()
            .take_while(|c| !paths::is_glob(c.encode_utf8(&mut [0; 4])))
            .collect();
        changed
            .range(start.clone()..)
            .take_while(|path| path.starts_with(&start))
            .any(|path| patterns.covers(path))
    };
    let mut seen = BTreeSet::new();
    planned(carried)
        .filter(|(pattern, step)| {
            (is_whole || step.is_some()) && seen.insert(*pattern) && !is_touched(pattern)
        })
        .map(|(pattern, step)| Issue::Untouched(step).at(pattern))
        .collect()
}
