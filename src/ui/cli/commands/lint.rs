//! `git plan lint`

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::text::{self, Place};
use crate::model::lint::{self, LintFinding};
use crate::ops::planning::{self, AuthoringError, Checkout};
use crate::ui::cli::{CommandResult, Context, input, output};
use crate::ui::render::{Ink, Look};

/// Find what makes a plan weak: checks that prove nothing, wrong paths, hidden text
///
/// `submit` and `approve` show the same warnings. It exits 1 if there are any, and runs no command.
#[derive(clap::Args)]
pub struct Args {
    /// Markdown, a plan object in a `.json` file, or `-` for stdin [default: the latest revision]
    file: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
pub struct LintReport {
    file: String,
    findings: Vec<LintFinding>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let report = match &self.file {
            Some(file) => lint_file(context, file)?,
            None => lint_live_plan(context)?,
        };

        context.report(&report, view)?;
        Ok(output::verdict(report.findings.is_empty()))
    }
}

fn lint_file(context: &Context, path: &Path) -> Result<LintReport> {
    let draft = input::draft(path)?;
    let findings = match context.workspace_if_any()? {
        Some(workspace) => planning::lint_draft(workspace, &draft, &workspace.status()?.scope),
        None => lint::check(&draft, &[], &Checkout::of(None)),
    };

    let mut file = input::name(path);
    if input::has_extension(path, "json") {
        file += " as Markdown";
    }
    Ok(LintReport { file, findings })
}

fn lint_live_plan(context: &Context) -> Result<LintReport> {
    let workspace = context.workspace()?;
    let state = planning::under_way(workspace, "lint")?;
    let revision = state.head().ok_or(AuthoringError::NoPlan("lint"))?;
    let plan = revision.valid()?;

    let scope = match &state.history.cycle {
        Some(cycle) => cycle.scope.as_slice(),
        None => &[],
    };
    Ok(LintReport {
        file: plan.id().path(),
        findings: planning::lint_draft(workspace, plan.draft(), scope),
    })
}

/// In the form that editors jump to. Each hint is given once.
fn view(look: &Look, report: &LintReport) -> String {
    if report.findings.is_empty() {
        return "No warnings.\n".to_owned();
    }

    let file = text::printable(&report.file);
    let label = look.paint(Ink::Warning, "warning:");
    let mut hinted = HashSet::new();
    let mut out = String::new();
    for finding in &report.findings {
        let Place { line, column } = finding.place;
        let place = look.paint(Ink::Strong, format!("{file}:{line}:{column}:"));

        out += &format!("{place} {label} {}\n", finding.message);
        if hinted.insert(&finding.hint) {
            out += &look.hang("  hint: ", &finding.hint);
        }
    }
    out + &text::counted(report.findings.len(), "warning") + ".\n"
}
