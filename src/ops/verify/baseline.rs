//! `--baseline`: runs the commands that passed again, without the work, to find those that prove nothing.
//!
//! They run in the working folder itself, with the base's files swapped in. Only there do they have
//! the dependencies that they just passed with, and only there does an editable install look.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use super::carried::CarriedPlan;
use super::change::{CodeChange, plan_of};
use super::finding::{Finding, Issue};
use super::report::{PlanReport, StepOutcome};
use super::run::{self, RunOptions};
use super::swap::{self, Swap};
use crate::base::error::{Result, Trying};
use crate::git::Repo;
use crate::git::snapshot::{FOLDER, Snapshot};
use crate::model::plan::Step;
use crate::model::plan::paths::Patterns;
use crate::model::session::ObjectId;
use crate::model::{coverage, proof};
use crate::ops::work;
use crate::system::process::check::{Checked, Ending};

/// The mode of a submodule in a tree.
const SUBMODULE: i32 = 0o160000;
/// What Rust's inline tests start with.
const TEST_ATTRIBUTE: &str = "#[cfg(test)]";

/// How much of the change is taken away.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Without {
    /// Its tests, manifests and lock files stay.
    Code,
    /// For a step whose work is nothing but those.
    Everything,
}

pub struct Baseline<'a> {
    repo: &'a Repo,
    /// The commit that the change branched from. A later one's files may not fit the unchanged ones.
    commit: ObjectId,
    tree: ObjectId,
    /// The files that differ from it.
    changed: BTreeSet<String>,
    /// Those of them that are tests, manifests or lock files.
    staying: BTreeSet<String>,
    /// For a file with both code and tests: the base's code with the change's tests.
    mixed: HashMap<String, String>,
    /// The files with tests that cannot be parted from their new code.
    inseparable: BTreeSet<String>,
}

impl<'a> Baseline<'a> {
    /// Reads the change, so it comes before any command.
    pub fn of(repo: &'a Repo, change: &CodeChange) -> Result<Self> {
        let commit = change.start;
        let mut baseline = Self {
            repo,
            commit,
            tree: repo.commit(commit)?.tree,
            changed: BTreeSet::new(),
            staying: BTreeSet::new(),
            mixed: HashMap::new(),
            inseparable: BTreeSet::new(),
        };

        let before = Snapshot::of_tree(baseline.tree);
        for path in before.changed_paths(repo, &change.files)? {
            let is_plan = plan_of(&path, ".md")
                .or(plan_of(&path, ".receipt"))
                .is_some();
            if is_plan || baseline.is_submodule(&path)? {
                continue;
            }

            if proof::is_test_file(&path) || coverage::declares_dependencies(&path) {
                baseline.staying.insert(path.clone());
            } else if proof::may_hold_tests(&path) {
                baseline.part_inline_tests(work::file_change(repo, &path, &before, &change.files)?);
            }
            baseline.changed.insert(path);
        }
        Ok(baseline)
    }

    fn is_submodule(&self, path: &str) -> Result<bool> {
        let is_checked_out = self.repo.root()?.join(path).join(".git").exists();
        Ok(is_checked_out || self.mode_in_base(path)? == Some(SUBMODULE))
    }

    fn mode_in_base(&self, path: &str) -> Result<Option<i32>> {
        Ok(self.repo.entry(self.tree, path)?.map(|(_, mode)| mode))
    }

    fn part_inline_tests(&mut self, file: proof::FileChange) {
        let Some(after) = file.after.filter(|text| text.contains(TEST_ATTRIBUTE)) else {
            return;
        };
        let Some(before) = file.before else {
            self.inseparable.insert(file.path);
            return;
        };

        let has_base_code = |text| proof::changes_only_tests(&file.path, Some(&before), Some(text));
        let (old_code, _) = split_at_test_module(&before);
        let (_, new_tests) = split_at_test_module(&after);
        let mixed = format!("{old_code}{new_tests}");

        if has_base_code(&after) {
            self.staying.insert(file.path);
        } else if !new_tests.is_empty() && has_base_code(&mixed) {
            self.mixed.insert(file.path, mixed);
        } else {
            self.inseparable.insert(file.path);
        }
    }

    /// Enters in `reports`, which are those of `plans`, what each verified step does on the base.
    pub fn run(
        &self,
        options: &RunOptions<'_>,
        plans: &[CarriedPlan],
        reports: &mut [PlanReport],
    ) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for (plan, report) in plans.iter().zip(reports) {
            let verified: Vec<_> = report
                .steps
                .iter()
                .filter(|step| step.check.outcome == StepOutcome::Verified)
                .filter_map(|step| plan.approved()?.plan.outline().step(step.id))
                .collect();

            for without in [Without::Code, Without::Everything] {
                let mut steps = verified.clone();
                steps.retain(|step| self.to_take_away(step) == without);
                if !steps.is_empty() {
                    findings.extend(self.run_without(without, options, &steps, report)?);
                }
            }
            self.run_with_the_work(options, &verified, report)?;
        }
        Ok(findings)
    }

    /// A last run on the change builds again what was built from the base's code. It also shows that
    /// a failure on the base was for want of the work, and not because a command passes only once.
    fn run_with_the_work(
        &self,
        options: &RunOptions<'_>,
        steps: &[&Step],
        report: &mut PlanReport,
    ) -> Result<()> {
        let results = run::again(options, steps, self.repo.root()?, false)?;

        for step in &mut report.steps {
            let command = step.check.command.as_ref();
            let checked = command.and_then(|command| results.get(command));
            if step.passes_on_base == Some(false) && !checked.is_some_and(Checked::passed) {
                step.passes_on_base = None;
                step.unknown_on_base =
                    Some("failed, but so did a second run on the change".to_owned());
            }
        }
        Ok(())
    }

    fn to_take_away(&self, step: &Step) -> Without {
        let work = files_of(step, &self.changed);
        if !work.is_empty() && work.iter().all(|path| self.staying.contains(*path)) {
            Without::Everything
        } else {
            Without::Code
        }
    }

    fn run_without(
        &self,
        without: Without,
        options: &RunOptions<'_>,
        steps: &[&Step],
        report: &mut PlanReport,
    ) -> Result<Vec<Finding>> {
        let root = self.repo.root()?;
        let swap = Swap::begin(self.repo)?;
        let ran = self
            .swap_in(&swap, without)
            .and_then(|()| run::again(options, steps, root, true));

        let mut findings = Vec::new();
        if let Some(edits) = swap.put_back()?.edits {
            findings.push(Issue::EditedOnBase(edits).into());
        }
        let results = match ran {
            Ok(results) => results,
            Err(error) => {
                findings.push(Issue::NoBaseline(error.to_string()).into());
                return Ok(findings);
            }
        };

        for entry in &mut report.steps {
            let step = steps.iter().find(|step| step.id == entry.id);
            let checked = step.and_then(|step| results.get(step.verify.as_ref()?));
            let (Some(step), Some(checked)) = (step, checked) else {
                continue;
            };

            match self.passes(step, checked) {
                Ok(passes) => entry.passes_on_base = Some(passes),
                Err(why) => entry.unknown_on_base = Some(why),
            }
            if entry.passes_on_base == Some(true) {
                findings.push(Issue::PassesOnBase(step.id).about(&report.id));
            }
        }
        Ok(findings)
    }

    /// Whether `step` passes on the base, or why this run does not show it.
    fn passes(&self, step: &Step, checked: &Checked) -> Result<bool, String> {
        if checked.passed() {
            return match files_of(step, &self.inseparable).first() {
                Some(path) => Err(format!("ran without the tests in {path}")),
                None => Ok(true),
            };
        }

        match checked.ending {
            ending if ending.is_not_found() => Err("needs a program that was not found".to_owned()),
            Ending::Exited(_) => Ok(false),
            Ending::NoTestsRan | Ending::TimedOut(_) | Ending::Cancelled => {
                Err(checked.ending.to_string())
            }
        }
    }

    fn swap_in(&self, swap: &Swap, without: Without) -> Result<()> {
        let root = self.repo.root()?;
        let stand_ins = swap.stand_ins();
        let stays = |path: &String| without == Without::Code && self.staying.contains(path);

        let checkout = swap.scratch().join(format!("{:08x}", fastrand::u32(..)));
        self.repo.git().add_worktree(&checkout, self.commit)?;
        let mut from_base = self.changed.iter().filter(|path| !stays(path));
        let taken = from_base.try_for_each(|path| self.take(path, &checkout, &stand_ins));
        self.repo.git().remove_worktree(&checkout)?;
        taken?;

        let mut places = BTreeSet::new();
        for path in &self.changed {
            let stand_in = stand_ins.join(path);
            let writing = || format!("write {}", stand_in.display());
            if !stays(path) {
                places.insert(self.place_of(path, without)?);
            } else if is_plain_file(&root.join(path)) {
                // A copy runs, since a command may rewrite a snapshot or a lock file to fit the base.
                copy(&root.join(path), &stand_in).trying(writing)?;
                places.insert(path.clone());
            }

            if let Some(text) = self.mixed.get(path)
                && without == Without::Code
                && is_plain_file(&stand_in)
            {
                fs::write(&stand_in, text).trying(writing)?;
            }
        }

        let is_outermost = |place: &&String| !folders(place).any(|folder| places.contains(folder));
        let outermost = places.iter().filter(is_outermost).cloned().collect();
        swap.put_in(outermost, &self.changed)
    }

    /// Moves the base's file at `path`, if it has one, from its checkout to the stand-ins.
    fn take(&self, path: &str, checkout: &Path, stand_ins: &Path) -> Result<()> {
        let is_file = self.mode_in_base(path)?.is_some_and(|mode| mode != FOLDER);
        if is_file && checkout.join(path).symlink_metadata().is_ok() {
            swap::move_entry(path, checkout, stand_ins)?;
        }
        Ok(())
    }

    /// What to swap for `path`: the outermost folder above it that only one side has, or else itself.
    fn place_of(&self, path: &str, without: Without) -> Result<String> {
        for folder in folders(path) {
            let found = self.repo.root()?.join(folder).symlink_metadata();
            let is_gone = !found.is_ok_and(|found| found.is_dir());
            let is_new = self.mode_in_base(folder)?.is_none();

            let inside = format!("{folder}/");
            let next_staying = self.staying.range(inside.clone()..).next();
            let must_stay = without == Without::Code
                && next_staying.is_some_and(|staying| staying.starts_with(&inside));

            if is_gone || (is_new && !must_stay && !self.holds_other_files(folder)?) {
                return Ok(folder.to_owned());
            }
        }
        Ok(path.to_owned())
    }

    /// Whether the working `folder` has anything that is not of the change, such as dependencies.
    fn holds_other_files(&self, folder: &str) -> Result<bool> {
        let reading = || format!("read {folder}");
        for entry in fs::read_dir(self.repo.root()?.join(folder)).trying(reading)? {
            let entry = entry.trying(reading)?;
            let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
            let is_other = if entry.file_type().trying(reading)?.is_dir() {
                self.holds_other_files(&path)?
            } else {
                !self.changed.contains(&path)
            };

            if is_other {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Those of `paths` that `step` lists, or all of them if it lists none.
fn files_of<'p>(step: &Step, paths: &'p BTreeSet<String>) -> Vec<&'p String> {
    let listed = Patterns::new(&step.files);
    let is_listed = |path: &&String| step.files.is_empty() || listed.covers(path);
    paths.iter().filter(is_listed).collect()
}

/// The folders above `path`, outermost first.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

fn is_plain_file(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_file())
}

fn copy(file: &Path, to: &Path) -> std::io::Result<()> {
    if let Some(folder) = to.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::copy(file, to).map(drop)
}

/// A Rust file's text before its `#[cfg(test)] mod`, and from there on.
fn split_at_test_module(text: &str) -> (&str, &str) {
    let starts_a_module = |at: &usize| {
        let next_line = text[*at..].lines().nth(1).unwrap_or_default();
        text[..*at].ends_with('\n') && next_line.starts_with("mod ") && next_line.ends_with('{')
    };

    let mut attributes = text.match_indices(TEST_ATTRIBUTE).map(|(at, _)| at);
    text.split_at(attributes.find(starts_a_module).unwrap_or(text.len()))
}
