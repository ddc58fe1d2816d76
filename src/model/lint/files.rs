//! Whether the files that a plan names hold it to anything, and whether its steps can collide.

use std::collections::HashMap;

use super::finding::{Findings, Rule, field_offset};
use super::project::Project;
use super::prose::is_placeholder;
use crate::model::plan::paths::{self, Patterns};
use crate::model::plan::{Draft, MAX_STEPS, Section, Step, StepId, dependency_order};

/// With fewer tracked files than this, one folder often holds nearly all of them.
const ENOUGH_FILES: usize = 50;

/// A normalized path or pattern, and its offset in the body.
struct NamedFile {
    path: String,
    offset: usize,
}

pub fn check(draft: &Draft, scope: &[String], project: &dyn Project, findings: &mut Findings) {
    let outline = draft.outline();
    let body = draft.body();

    let to_modify = files_of_section(body, Section::FilesToModify, &outline.files_to_modify);
    check_existence(&to_modify, &outline.files_to_create, project, findings);

    let mut all = files_of_section(body, Section::FilesToCreate, &outline.files_to_create);
    all.extend(to_modify);
    all.extend(
        outline
            .steps
            .iter()
            .flat_map(|step| files_of_step(body, step)),
    );
    check_reach(&all, scope, project, findings);

    check_collisions(draft, findings);
}

fn check_existence(
    to_modify: &[NamedFile],
    to_create: &[String],
    project: &dyn Project,
    findings: &mut Findings,
) {
    let created = Patterns::new(to_create);
    for NamedFile { path, offset } in to_modify {
        if !paths::is_glob(path) && !project.has_path(path) && !created.covers(path) {
            let message = format!("`{path}` is to be modified, but does not exist");
            let hint = "correct the path, or move it to Files to create";
            findings.warn(Rule::MissingFile, *offset, &message, hint);
        }
    }
}

/// Warns of what covers nearly everything, or lies outside the scope.
fn check_reach(
    files: &[NamedFile],
    scope: &[String],
    project: &dyn Project,
    findings: &mut Findings,
) {
    let in_scope = Patterns::new(scope);
    let mut wide: HashMap<&str, bool> = HashMap::new();

    for NamedFile { path, offset } in files {
        let shown = if path.is_empty() { "." } else { path };
        if *wide.entry(path).or_insert_with(|| is_wide(path, project)) {
            let message = format!("`{shown}` covers so much that hardly any change would be drift");
            let hint = "name the files or folders that will change";
            findings.warn(Rule::WidePattern, *offset, &message, hint);
        } else if !scope.is_empty() && !in_scope.covers(path) {
            let message = format!("`{shown}` is outside the scope");
            let hint = "leave it out, or tell the approver why the plan needs it";
            findings.warn(Rule::OutsideScope, *offset, &message, hint);
        }
    }
}

/// Whether `pattern` matches in every folder, or covers over three quarters of the tracked files.
fn is_wide(pattern: &str, project: &dyn Project) -> bool {
    let is_in_subfolder = paths::fixed_prefix(pattern).contains('/');
    let is_one_file = !paths::is_glob(pattern) && pattern.contains('.');
    if is_in_subfolder || is_one_file {
        return false;
    }

    let patterns = Patterns::new([pattern]);
    let extension = pattern.rsplit('.').next().unwrap_or_default();
    if patterns.covers(&format!("any/where/else.{extension}")) {
        return true;
    }

    let tracked = project.tracked_files();
    let covered = tracked.iter().filter(|file| patterns.covers(file)).count();
    tracked.len() >= ENOUGH_FILES && covered * 4 > tracked.len() * 3
}

/// Warns of two steps that two agents could claim at once, and that change the same file.
fn check_collisions(draft: &Draft, findings: &mut Findings) {
    let steps = dependency_order(&draft.outline().steps).unwrap_or_default();
    // For each step: itself, and all that it waits for.
    let mut ancestors_of: HashMap<StepId, StepSet> = HashMap::new();
    // For each path: the position of the last step that changes it.
    let mut last_changed_at: HashMap<String, usize> = HashMap::new();

    for (position, step) in steps.iter().enumerate() {
        let mut ancestors = StepSet::only(position);
        for dependency in &step.depends_on {
            ancestors.add_all(&ancestors_of[dependency]);
        }
        ancestors_of.insert(step.id, ancestors);
        if step.imported {
            continue;
        }

        for NamedFile { path, offset } in files_of_step(draft.body(), step) {
            if let Some(other) = last_changed_at.insert(path.clone(), position)
                && !ancestors.contains(other)
            {
                let message = format!(
                    "steps {} and {} both change `{path}`, and neither waits for the other",
                    steps[other].id, step.id
                );
                let hint = "make one depend on the other";
                findings.warn(Rule::SharedFile, offset, &message, hint);
            }
        }
    }
}

fn files_of_step(body: &str, step: &Step) -> Vec<NamedFile> {
    match step.files.first() {
        Some(first) => locate(body, &step.files, field_offset(body, step, first)),
        None => Vec::new(),
    }
}

fn files_of_section(body: &str, section: Section, files: &[String]) -> Vec<NamedFile> {
    if files.is_empty() {
        return Vec::new();
    }
    locate(body, files, heading_offset(body, section).unwrap_or(0))
}

fn heading_offset(body: &str, section: Section) -> Option<usize> {
    let mut offset = 0;
    for line in body.split_inclusive('\n') {
        let words = line.trim_matches(['#', ' ', '\n']);
        if line.starts_with('#') && Section::named(words) == Some(section) {
            return Some(offset);
        }
        offset += line.len();
    }
    None
}

/// Finds `files`, which are written in this order from `offset` on. Placeholders are left out.
fn locate(body: &str, files: &[String], mut offset: usize) -> Vec<NamedFile> {
    let mut located = Vec::new();
    for file in files {
        offset += body[offset..].find(file).unwrap_or(0);
        if !is_placeholder(file)
            && let Ok(path) = paths::normalize(file)
        {
            located.push(NamedFile { path, offset });
        }
    }
    located
}

/// Steps by their position, with a bit for each.
#[derive(Clone, Copy)]
struct StepSet([u64; MAX_STEPS.div_ceil(64)]);

impl StepSet {
    fn only(position: usize) -> Self {
        let mut bits = [0; MAX_STEPS.div_ceil(64)];
        bits[position / 64] = 1 << (position % 64);
        Self(bits)
    }

    fn add_all(&mut self, other: &Self) {
        for (ours, theirs) in self.0.iter_mut().zip(other.0) {
            *ours |= theirs;
        }
    }

    fn contains(&self, position: usize) -> bool {
        self.0[position / 64] & (1 << (position % 64)) != 0
    }
}
