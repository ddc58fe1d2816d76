//! Whether the files that a plan names hold it to anything, and whether its steps can collide.

use std::collections::HashMap;

use super::prose::is_placeholder;
use super::{Lint, Rule};
use crate::model::plan::paths::{self, Patterns};
use crate::model::plan::{MAX_STEPS, Section, Step, StepId, dependency_order};

/// In a smaller repository, one folder often is nearly everything.
const ENOUGH_FILES: usize = 50;

impl<'a> Lint<'a> {
    pub(super) fn files(&mut self, scope: &[String]) {
        let outline = self.draft.outline();
        let scope = (!scope.is_empty()).then(|| Patterns::new(scope));
        let to_modify = self.listed(Section::FilesToModify, &outline.files_to_modify);
        let created = Patterns::new(&outline.files_to_create);
        for (path, offset) in normalized(to_modify.iter().copied()) {
            if !paths::is_glob(&path) && !self.project.has_path(&path) && !created.covers(&path) {
                let hint = "correct the path, or move it to Files to create";
                self.warn(
                    Rule::MissingFile,
                    offset,
                    format!("`{path}` is to be modified, but does not exist"),
                    hint,
                );
            }
        }
        let mut all = self.listed(Section::FilesToCreate, &outline.files_to_create);
        all.extend(to_modify);
        all.extend(outline.steps.iter().flat_map(|step| self.files_of(step)));
        let mut widths = HashMap::new();
        for (path, offset) in normalized(all.into_iter()) {
            let shown = if path.is_empty() { "." } else { &path };
            if *widths
                .entry(path.clone())
                .or_insert_with(|| self.is_wide(&path))
            {
                let message =
                    format!("`{shown}` covers so much that hardly any change would be drift");
                self.warn(
                    Rule::WidePattern,
                    offset,
                    message,
                    "name the files or folders that will change",
                );
            } else if scope.as_ref().is_some_and(|scope| !scope.covers(&path)) {
                let hint = "leave it out, or tell the approver why the plan needs it";
                self.warn(
                    Rule::OutsideScope,
                    offset,
                    format!("`{shown}` is outside the scope"),
                    hint,
                );
            }
        }
    }

    fn is_wide(&self, pattern: &str) -> bool {
        let fixed = fixed_part(pattern);
        if fixed.contains('/') || fixed == pattern && pattern.contains('.') {
            return false;
        }
        let patterns = Patterns::new([pattern]);
        let anywhere = format!(
            "any/where/else.{}",
            pattern.rsplit('.').next().unwrap_or_default()
        );
        patterns.covers(&anywhere) || {
            let tracked = self.project.tracked_files();
            tracked.len() >= ENOUGH_FILES
                && tracked.iter().filter(|file| patterns.covers(file)).count() * 4
                    > tracked.len() * 3
        }
    }

    /// Two steps that could be claimed at once, by two agents, and that change the same file.
    pub(super) fn shared_files(&mut self) {
        let mut before: HashMap<StepId, StepSet> = HashMap::new();
        let mut last_user: HashMap<String, (usize, StepId)> = HashMap::new();
        for (position, step) in dependency_order(&self.draft.outline().steps)
            .unwrap_or_default()
            .into_iter()
            .enumerate()
        {
            let earlier = step
                .depends_on
                .iter()
                .fold(StepSet::of(position), |set, id| set.with(&before[id]));
            for (path, offset) in
                normalized(self.files_of(step).into_iter().filter(|_| !step.imported))
            {
                if let Some((_, other)) = last_user
                    .insert(path.clone(), (position, step.id))
                    .filter(|(other, _)| !earlier.has(*other))
                {
                    let message = format!(
                        "steps {other} and {} both change `{path}`, and neither waits for the other",
                        step.id
                    );
                    self.warn(
                        Rule::SharedFile,
                        offset,
                        message,
                        "make one depend on the other",
                    );
                }
            }
            before.insert(step.id, earlier);
        }
    }

    fn files_of(&self, step: &'a Step) -> Vec<(&'a str, usize)> {
        let Some(first) = step.files.first() else {
            return Vec::new();
        };
        self.located(&step.files, self.last(first, &step.span))
    }

    fn listed(&self, section: Section, files: &'a [String]) -> Vec<(&'a str, usize)> {
        let opens = |line: &str| {
            line.starts_with('#')
                && Section::named(line.trim_matches(['#', ' ', '\n'])) == Some(section)
        };
        let above = self
            .draft
            .body()
            .split_inclusive('\n')
            .take_while(|line| !files.is_empty() && !opens(line));
        self.located(
            files,
            above.map(str::len).sum::<usize>() % self.draft.body().len(),
        )
    }

    /// Each of `files` with its offset, given that they are written in this order from `from` on.
    fn located(&self, files: &'a [String], mut from: usize) -> Vec<(&'a str, usize)> {
        let located = files.iter().map(|file| {
            from += self.draft.body()[from..].find(file).unwrap_or(0);
            (file.as_str(), from)
        });
        located.collect()
    }
}

fn normalized<'a>(files: impl Iterator<Item = (&'a str, usize)>) -> Vec<(String, usize)> {
    let filled = files.filter(|(file, _)| !is_placeholder(file));
    filled
        .filter_map(|(file, offset)| Some((paths::normalize(file).ok()?, offset)))
        .collect()
}

/// The folders of a pattern before its first wildcard, or all of a plain path.
fn fixed_part(pattern: &str) -> &str {
    let Some(wildcard) = pattern.find(['*', '?', '[', '{']) else {
        return pattern;
    };
    &pattern[..pattern[..wildcard].rfind('/').unwrap_or(0)]
}

/// Steps by position, a bit for each.
struct StepSet([u64; MAX_STEPS.div_ceil(64)]);

impl StepSet {
    fn of(position: usize) -> Self {
        Self(std::array::from_fn(|word| {
            u64::from(word == position / 64) << (position % 64)
        }))
    }

    fn with(self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    fn has(&self, position: usize) -> bool {
        self.0[position / 64] >> (position % 64) & 1 == 1
    }
}
