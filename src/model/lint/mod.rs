//! Finds what makes a valid plan a poor one. It only ever warns.
//!
//! Pure: what it needs to know about files and programs, it asks of a [`Project`].

mod commands;
mod files;
mod finding;
mod misses;
mod project;
mod prose;
#[cfg(test)]
mod tests;

use finding::Findings;
pub use finding::{LintFinding, brief};
pub use project::Project;

use crate::model::plan::Draft;

/// The findings in `draft`, from top to bottom. `scope` is empty unless one binds.
pub fn check(draft: &Draft, scope: &[String], project: &dyn Project) -> Vec<LintFinding> {
    let mut findings = Findings::new(draft);
    misses::check(draft, &mut findings);
    prose::check(draft.body(), &mut findings);
    commands::check(draft, project, &mut findings);
    files::check(draft, scope, project, &mut findings);
    findings.into_sorted()
}
