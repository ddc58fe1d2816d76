//! `git plan lint`

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::text::{self, Place};
use crate::model::lint::{self, LintFinding};
use crate::ops::planning;
use crate::ops::planning::{AuthoringError, Checkout};
use crate::ui::cli::{CommandResult, Context, input};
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
pub struct Report {
    file: String,
    findings: Vec<LintFinding>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let report = self
            .file
            .map_or_else(|| of_live_plan(context), |file| of_file(context, file))?;
        context.report(&report, view)?;
        Ok(ExitCode::from(u8::from(!report.findings.is_empty())))
    }
}

fn of_file(context: &Context, file: PathBuf) -> Result<Report> {
    let draft = input::draft(&file)?;
    let findings = match context.workspace_if_any()? {
        Some(workspace) => planning::lint_draft(workspace, &draft, &workspace.status()?.scope),
        None => lint::check(&draft, &[], &Checkout::of(None)),
    };
    let converted = if input::has_extension(&file, "json") {
        " as Markdown"
    } else {
        ""
    };
    Ok(Report {
        file: input::name(&file) + converted,
        findings,
    })
}

fn of_live_plan(context: &Context) -> Result<Report> {
    let workspace = context.workspace()?;
    let state = planning::under_way(workspace, "lint")?;
    let plan = state
        .head()
        .ok_or(AuthoringError::NoPlan("lint"))?
        .valid()?;
    let scope = state
        .history
        .cycle
        .as_ref()
        .map_or(&[][..], |cycle| &cycle.scope);
    Ok(Report {
        file: plan.id().path(),
        findings: planning::lint_draft(workspace, plan.draft(), scope),
    })
}

/// In the form that editors jump to. Each hint is given once.
fn view(look: &Look, Report { file, findings }: &Report) -> String {
    let file = text::printable(file);
    let mut hinted = HashSet::new();
    let mut out = String::new();
    for LintFinding {
        place: Place { line, column },
        message,
        hint,
        ..
    } in findings
    {
        let place = look.paint(Ink::Strong, format!("{file}:{line}:{column}:"));
        out += &format!(
            "{place} {} {message}\n",
            look.paint(Ink::Warning, "warning:")
        );
        if hinted.insert(hint) {
            out += &look.hang("  hint: ", hint);
        }
    }
    out + &format!(
        "{}.\n",
        if findings.is_empty() {
            "No warnings".to_owned()
        } else {
            text::counted(findings.len(), "warning")
        }
    )
}
