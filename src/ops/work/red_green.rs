//! Whether a check that passes now was turned from red to green by the work.

use super::changes::{Start, differences};
use super::inspect::{coverage, touches};
use super::runs::{PastRun, TryOutcome};
use super::test_changes::{file_change, test_changes};
use crate::base::error::Result;
use crate::git::Repo;
use crate::git::snapshot::Snapshot;
use crate::model::plan::{Plan, Step};
use crate::model::proof;

/// A step whose command has just passed on the files `now`.
pub(super) struct Passed<'a> {
    pub repo: &'a Repo,
    pub plan: &'a Plan,
    pub step: &'a Step,
    pub start: &'a Start,
    pub now: &'a Snapshot,
}

impl Passed<'_> {
    /// `true` if the command failed before the work, `false` if it passed before it too, and `None`
    /// if `runs`, which are the command's, show neither.
    pub fn failed_before(&self, runs: &[PastRun]) -> Result<Option<bool>> {
        let early_pass = self.pass_before_the_work(runs)?;
        let Some(failure) = self.last_failure(runs)? else {
            return Ok(early_pass.map(|_| false));
        };

        // A check that was green, and that the work broke and mended, says nothing of the work.
        // It is another check once it has new tests.
        if let Some(early_pass) = &early_pass
            && !self.tests_differ(early_pass, &failure)?
        {
            return Ok(Some(false));
        }

        if self.work_was_done_since(&failure)? && !self.weakened_a_test_since(&failure)? {
            return Ok(Some(true));
        }
        Ok(early_pass.map(|_| false))
    }

    /// The files of the first run that passed before any of the step's files had changed.
    fn pass_before_the_work(&self, runs: &[PastRun]) -> Result<Option<Snapshot>> {
        let first_pass = runs.iter().find(|run| run.outcome == TryOutcome::Passed);
        let Some(files) = self.files_of(first_pass)? else {
            return Ok(None);
        };

        let changed = self.start.changed_paths(self.repo, &files)?;
        Ok((!touches(&changed, &self.step.files)).then_some(files))
    }

    /// The files of the latest failure. One on the files that pass now was chance.
    fn last_failure(&self, runs: &[PastRun]) -> Result<Option<Snapshot>> {
        let is_red =
            |run: &&PastRun| run.outcome == TryOutcome::Failed && run.tree != self.now.id();
        self.files_of(runs.iter().rfind(is_red))
    }

    fn files_of(&self, run: Option<&PastRun>) -> Result<Option<Snapshot>> {
        run.map_or(Ok(None), |run| Snapshot::load(self.repo, run.tree))
    }

    fn tests_differ(&self, one: &Snapshot, other: &Snapshot) -> Result<bool> {
        for path in differences(self.repo, one, other)? {
            if self.is_only_tests(&path, one, other)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether more than tests has changed in the plan's files. For a step that lists only tests,
    /// those are the work.
    fn work_was_done_since(&self, failure: &Snapshot) -> Result<bool> {
        let changed = differences(self.repo, failure, self.now)?;
        let files = &self.step.files;
        if !files.is_empty()
            && files.iter().all(|path| lists_tests(path))
            && touches(&changed, files)
        {
            return Ok(true);
        }

        let coverage = coverage(self.repo, self.plan)?;
        for path in &changed {
            let is_planned = !coverage.lists_files() || coverage.plans(path);
            if is_planned && !self.is_only_tests(path, failure, self.now)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Then the skip or the deletion may be what turned the check green.
    fn weakened_a_test_since(&self, failure: &Snapshot) -> Result<bool> {
        let of_the_work = self.start.changed_paths(self.repo, self.now)?;
        let changed = &differences(self.repo, failure, self.now)? & &of_the_work;

        let found = test_changes(self.repo, &changed, &[], |_| failure, self.now)?;
        Ok(!found.weakened.is_empty())
    }

    fn is_only_tests(&self, path: &str, before: &Snapshot, after: &Snapshot) -> Result<bool> {
        if !proof::may_hold_tests(path) {
            return Ok(false);
        }

        let change = file_change(self.repo, path, before, after)?;
        Ok(proof::changes_only_tests(
            path,
            change.before.as_deref(),
            change.after.as_deref(),
        ))
    }
}

/// Whether a step's `pattern` is a test file, or a folder of them.
fn lists_tests(pattern: &str) -> bool {
    let in_folder = format!("{}/file", pattern.trim_end_matches('/'));
    proof::is_test_file(pattern) || proof::is_test_file(&in_folder)
}
