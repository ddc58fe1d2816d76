//! Changing, adding and removing one step of a stored plan. All else keeps its bytes.

use super::object::{checked_description, checked_files, cleaned};
use super::{Plan, Section, Step, StepId, paths, write};
use crate::base::text::{self, Problem};

/// What to change in a step. Whatever is `None` or empty stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StepEdit {
    pub description: Option<String>,
    /// A command, or `manual:` and a check.
    pub verification: Option<String>,
    /// The whole list.
    pub files: Option<Vec<String>>,
    pub add_files: Vec<String>,
    pub drop_files: Vec<String>,
    pub depends_on: Option<Vec<StepId>>,
    /// `false` is `ci: no`.
    pub ci: Option<bool>,
}

impl StepEdit {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// `plan` with its step `old` changed.
    pub fn change(&self, plan: &Plan, old: &Step) -> Result<Plan, Problem> {
        let mut step = self.applied_to(old)?;
        if step == *old {
            return Ok(plan.clone());
        }

        step.imported &= step.only_adds_files_to(old);
        rewrite(plan, old, &step)
    }

    /// `plan` with one more step at the end, which has the number `id`.
    pub fn add(&self, plan: &Plan, id: StepId) -> Result<Plan, Problem> {
        if self.description.is_none() {
            return Err(Problem::new(
                "a new step needs a description",
                "say what it does, or give the number of the step to change",
            ));
        }
        let step = self.applied_to(&Step {
            id,
            ..Step::default()
        })?;

        let (end, added) = match plan.steps().last() {
            Some(last) => (last.span.end, write::step(&step, level_of(plan, last))),
            None => {
                let section = write::section(Section::Steps, &write::step(&step, 3));
                (plan.body().len(), section.trim_end().to_owned())
            }
        };
        plan.with_text(end..end, &format!("\n\n{added}"))
    }

    fn applied_to(&self, old: &Step) -> Result<Step, Problem> {
        let field = |name: &str| format!("step {}'s {name}", old.id);
        let mut step = old.clone();

        if let Some(description) = &self.description {
            step.description = checked_description(old.id, description)?;
        }
        if let Some(verification) = &self.verification {
            step.set_verification(&cleaned(&field("verification"), verification)?);

            // A new command replaces the old one, and not the check that stands beside it.
            if step.verify.is_some() && old.verify.is_some() {
                step.check.clone_from(&old.check);
            }
        }
        if let Some(depends_on) = &self.depends_on {
            step.depends_on.clone_from(depends_on);
        }
        if let Some(ci) = self.ci {
            step.local_only = !ci;
        }

        if let Some(files) = &self.files {
            step.files = checked_files(&field("files"), files)?;
        }
        for path in checked_files(&field("files"), &self.drop_files)? {
            drop_file(&mut step, &path)?;
        }
        for path in checked_files(&field("files"), &self.add_files)? {
            if !step.files.iter().any(|listed| is_same_path(listed, &path)) {
                step.files.push(path);
            }
        }
        Ok(step)
    }
}

/// `plan` without its step `removed`. What waited for that step waits for what it waited for.
pub fn remove_step(plan: &Plan, removed: &Step) -> Result<Plan, Problem> {
    if plan.steps().len() == 1 {
        return Err(Problem::new(
            format!("step {} is the plan's only step", removed.id),
            "change it instead, or stop the plan with `git plan cancel`",
        ));
    }

    // From the end, so that the spans of the steps above stay right.
    let mut body = plan.body().to_owned();
    for step in plan.steps().iter().rev() {
        if step.id == removed.id {
            let start = body[..step.span.start].trim_end().len();
            body.replace_range(start..step.span.end, "");
        } else if step.depends_on.contains(&removed.id) {
            let written = write::step(&bypassing(step, removed), level_of(plan, step));
            body.replace_range(step.span.clone(), &written);
        }
    }
    plan.with_text(0..plan.body().len(), &body)
}

/// `step`, depending on what `removed` depends on in place of `removed`.
fn bypassing(step: &Step, removed: &Step) -> Step {
    let mut step = step.clone();
    step.depends_on.retain(|&id| id != removed.id);
    step.depends_on.extend(&removed.depends_on);
    step.depends_on.sort_unstable();
    step.depends_on.dedup();
    step
}

fn rewrite(plan: &Plan, old: &Step, new: &Step) -> Result<Plan, Problem> {
    plan.with_text(old.span.clone(), &write::step(new, level_of(plan, old)))
}

/// The level of the heading of `step`. An underlined heading has no `#`.
fn level_of(plan: &Plan, step: &Step) -> usize {
    let written = plan.body()[step.span.clone()].bytes();
    match written.take_while(|&byte| byte == b'#').count() {
        0 => 2,
        hashes => hashes,
    }
}

fn drop_file(step: &mut Step, path: &str) -> Result<(), Problem> {
    if !step.files.iter().any(|listed| is_same_path(listed, path)) {
        let hint = if step.files.is_empty() {
            "it lists no files".to_owned()
        } else {
            format!("it lists {}", text::listed(&step.files))
        };
        let message = format!("step {} does not list `{path}`", step.id);
        return Err(Problem::new(message, hint));
    }

    step.files.retain(|listed| !is_same_path(listed, path));
    Ok(())
}

fn is_same_path(one: &str, other: &str) -> bool {
    paths::normalize(one).ok() == paths::normalize(other).ok()
}
