//! Splits a first-parent line into the changes that were merged onto it.
//!
//! A merge commit or a squash is one change. A rebase or a fast-forward leaves several commits, and git
//! records nothing of where they begin and end. So a commit that adds a delivery to a receipt takes in
//! those of its neighbours that are evidently the same work. Every other commit stands alone.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::change::{plan_of, read_receipt};
use super::delivery;
use crate::base::error::Result;
use crate::git::snapshot::Snapshot;
use crate::git::{self, Repo};
use crate::model::coverage::Coverage;
use crate::model::plan::paths::Patterns;
use crate::model::plan::{MAX_FILE, Plan, PlanId, StepId};
use crate::model::receipt::Receipt;
use crate::model::session::{Commit, ObjectId};

/// How many seconds a rebase may take from one commit to the next.
const REBASE_PACE: u64 = 60;

/// The commits of one change.
pub struct Series {
    pub commits: Range<usize>,
    /// Whether it took in a commit that only its committer and its files tie to the others.
    pub is_guess: bool,
}

impl Series {
    fn alone(at: usize) -> Self {
        Self {
            commits: at..at + 1,
            is_guess: false,
        }
    }
}

/// The changes among `commits`, which are oldest first and all have a parent. Each of `ends` is known to
/// have been the branch's tip, so no change goes on past it.
pub fn split(repo: &Repo, commits: &[Commit], ends: &HashSet<ObjectId>) -> Result<Vec<Series>> {
    let links = git::read_in_parallel(repo, commits, Link::read)?;

    let mut deliveries = Vec::new();
    for (at, link) in links.iter().enumerate() {
        deliveries.extend(link.delivers.as_ref().map(|plan| (at, plan)));
    }
    let change_around = |repo: &Repo, &(at, plan): &(usize, &PlanId), floor| {
        let mut line = Line {
            repo,
            links: &links,
            ends,
            plan,
            last_fit: None,
        };
        line.change_around(at, floor)
    };
    let widest = git::read_in_parallel(repo, &deliveries, |repo, delivery| {
        Ok(change_around(repo, delivery, 0))
    })?;

    let mut changes = Vec::new();
    let mut taken = 0;
    for (delivery, widest) in deliveries.iter().zip(widest) {
        // A commit that would suit two changes goes to the earlier one.
        let change = match widest {
            Ok(change) if change.commits.start >= taken => change,
            Ok(_) | Err(_) => change_around(repo, delivery, taken)?,
        };
        changes.extend((taken..change.commits.start).map(Series::alone));
        taken = change.commits.end;
        changes.push(change);
    }
    changes.extend((taken..commits.len()).map(Series::alone));
    Ok(changes)
}

/// One commit of the line.
struct Link<'a> {
    commit: &'a Commit,
    committer: Vec<u8>,
    committed_at: i64,
    /// What it changes. A merge commit stands alone, so its paths are not read.
    paths: Vec<String>,
    /// The plan to whose receipt it adds a delivery.
    delivers: Option<PlanId>,
}

impl<'a> Link<'a> {
    fn read(repo: &Repo, commit: &'a Commit) -> Result<Self> {
        let mut link = Self {
            commit,
            committer: repo.committer_email(commit.id)?,
            committed_at: repo.commit_time(commit.id)?,
            paths: Vec::new(),
            delivers: None,
        };
        let [parent] = commit.parents[..] else {
            return Ok(link);
        };

        let before = Snapshot::of_commit(repo, parent)?;
        let after = Snapshot::of_tree(commit.tree);
        link.paths = before.changed_paths(repo, &after)?;

        for plan in link
            .paths
            .iter()
            .filter_map(|path| plan_of(path, ".receipt"))
        {
            let earlier = delivery_ids(repo, &before, &plan)?;
            if !delivery_ids(repo, &after, &plan)?.is_subset(&earlier) {
                link.delivers = Some(plan);
                break;
            }
        }
        Ok(link)
    }

    /// Whether one rebase wrote both.
    fn was_rebased_with(&self, other: &Self) -> bool {
        let was_rebased = |link: &Self| link.commit.time < link.committed_at;
        let apart = self.committed_at.abs_diff(other.committed_at);
        was_rebased(self) && was_rebased(other) && apart <= REBASE_PACE
    }
}

fn receipt_in(repo: &Repo, files: &Snapshot, plan: &PlanId) -> Result<Option<Receipt>> {
    Ok(read_receipt(repo, files, plan)?.and_then(Result::ok))
}

/// Attaching again keeps a delivery's id, so only a new id starts another change.
fn delivery_ids(repo: &Repo, files: &Snapshot, plan: &PlanId) -> Result<HashSet<String>> {
    let receipt = receipt_in(repo, files, plan)?;
    let deliveries = delivery::recorded(receipt.as_ref()).iter();
    Ok(deliveries.map(|delivery| delivery.id.clone()).collect())
}

/// The line, while the change that delivers one plan is sought.
struct Line<'a> {
    repo: &'a Repo,
    links: &'a [Link<'a>],
    ends: &'a HashSet<ObjectId>,
    plan: &'a PlanId,
    /// The same commits are often asked about again.
    last_fit: Option<(Range<usize>, Option<Fit>)>,
}

/// How some commits, taken as one change, compare with the plan that they carry.
struct Fit {
    coverage: Coverage,
    has_drift: bool,
    /// Whether they change every file that their steps list.
    is_whole: bool,
}

/// Which neighbours a change may take in. The surer ones come first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    SameRebase,
    SameCommitter,
}

impl Line<'_> {
    /// The change that the commit `at` delivers the plan in. It starts no earlier than `floor`.
    fn change_around(&mut self, at: usize, floor: usize) -> Result<Series> {
        let rebased = self.widen(at..at + 1, floor, Reach::SameRebase)?;
        let commits = self.widen(rebased.clone(), floor, Reach::SameCommitter)?;

        Ok(Series {
            is_guess: commits != rebased,
            commits,
        })
    }

    /// `change` with the neighbours within `reach` that belong to it.
    fn widen(
        &mut self,
        mut change: Range<usize>,
        floor: usize,
        reach: Reach,
    ) -> Result<Range<usize>> {
        for next in change.end..self.links.len() {
            if !self.may_join(&change, next, next - 1, reach)? {
                break;
            }
            if self.belongs(next, change.start..next + 1)? {
                change.end = next + 1;
            }
        }

        for previous in (floor..change.start).rev() {
            if !self.may_join(&change, previous, previous + 1, reach)? {
                break;
            }
            if self.belongs(previous, previous..change.end)? {
                change.start = previous;
            }
        }
        Ok(change)
    }

    /// Whether the commit `new` can be of one change with its `neighbour`, which is nearer to `change`.
    fn may_join(
        &mut self,
        change: &Range<usize>,
        new: usize,
        neighbour: usize,
        reach: Reach,
    ) -> Result<bool> {
        let older = &self.links[new.min(neighbour)];
        let new = &self.links[new];
        let neighbour = &self.links[neighbour];

        if new.commit.parents.len() > 1
            || new.delivers.is_some()
            || new.committer != neighbour.committer
            || self.ends.contains(&older.commit.id)
        {
            return Ok(false);
        }
        if new.was_rebased_with(neighbour) {
            return Ok(true);
        }
        if reach == Reach::SameRebase {
            return Ok(false);
        }

        // Work that arrived whole and in one go takes nothing that came at another time.
        let mut pairs = self.links[change.clone()].windows(2);
        if !pairs.all(|pair| pair[0].was_rebased_with(&pair[1])) {
            return Ok(true);
        }
        Ok(self.fit(change.clone())?.is_some_and(|fit| !fit.is_whole))
    }

    /// Whether the commit `edge` works on the plan, and with it `commits` change nothing else.
    fn belongs(&mut self, edge: usize, commits: Range<usize>) -> Result<bool> {
        let own_files = [self.plan.path(), Receipt::path(self.plan)];
        let mut paths = self.links[edge].paths.iter();
        let Some(fit) = self.fit(commits)? else {
            return Ok(false);
        };

        let is_work = paths.any(|path| fit.coverage.plans(path) || own_files.contains(path));
        Ok(is_work && !fit.has_drift)
    }

    fn fit(&mut self, commits: Range<usize>) -> Result<Option<&Fit>> {
        let fit = match self.last_fit.take() {
            Some((fitted, fit)) if fitted == commits => fit,
            Some(_) | None => self.read_fit(commits.clone())?,
        };
        Ok(self.last_fit.insert((commits, fit)).1.as_ref())
    }

    /// Nothing here is believed: the change is judged afterwards. `None` if its plan cannot be read.
    fn read_fit(&self, commits: Range<usize>) -> Result<Option<Fit>> {
        let repo = self.repo;
        let id = self.plan;
        let Some(base) = self.links[commits.start].commit.parent() else {
            return Ok(None);
        };
        let before = Snapshot::of_commit(repo, base)?;
        let after = Snapshot::of_tree(self.links[commits.end - 1].commit.tree);

        let file = after.file(repo, &id.path(), MAX_FILE)?;
        let plan = file.and_then(|bytes| Plan::read(&bytes.ok()?).ok());
        let (Some(plan), Some(receipt)) = (plan, receipt_in(repo, &after, id)?) else {
            return Ok(None);
        };
        let earlier = receipt_in(repo, &before, id)?;
        let added = receipt.beyond(delivery::recorded(earlier.as_ref()));
        let steps: BTreeSet<StepId> = added.flat_map(|one| one.steps.clone()).collect();

        let trusted = git::trusted_at(repo, Some((String::new(), base)))?;
        let policy = trusted.trust().policy();
        let unplanned = policy.map_or(&[][..], |policy| &policy.unplanned);
        let coverage = Coverage::of_steps(&plan, |step| steps.contains(&step.id), unplanned);

        let changed = BTreeSet::from_iter(before.changed_paths(repo, &after)?);
        let is_changed = |pattern| {
            let matcher = Patterns::new([pattern]);
            changed.iter().any(|path| matcher.covers(path))
        };
        let delivered = plan.steps().iter().filter(|step| steps.contains(&step.id));
        let has_work = changed.iter().any(|path| coverage.plans(path));

        Ok(Some(Fit {
            has_drift: !coverage.drift(&changed).is_empty(),
            is_whole: has_work && delivered.flat_map(|step| &step.files).all(is_changed),
            coverage,
        }))
    }
}
