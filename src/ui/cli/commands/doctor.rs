//! `git plan doctor`

use std::process::ExitCode;

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::text::printable;
use crate::hosts::setup;
use crate::ops::doctor::{Health, HealthCheck};
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::{Ink, Look};

/// Check the key, policy, refs, locks and each host's guard
///
/// Every problem comes with its fix. Exits 1 if a check fails; a warning alone does not.
#[derive(clap::Args)]
pub struct Args {}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    ok: bool,
    checks: Vec<HealthCheck>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let checks = setup::diagnose(&context.workspace()?.repo);
        let report = Report {
            ok: checks.iter().all(|check| check.health != Health::Failed),
            checks,
        };

        context.report(&report, |look, report| {
            report
                .checks
                .iter()
                .map(|check| view(look, check))
                .collect()
        })?;
        Ok(if report.ok {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}

fn view(look: &Look, check: &HealthCheck) -> String {
    let mark = match check.health {
        Health::Ok => look.paint(Ink::Good, "✓"),
        Health::Warning => look.paint(Ink::Warning, "!"),
        Health::Failed => look.paint(Ink::Bad, "✗"),
    };
    let fix = check.fix.as_ref().map(|fix| {
        look.hang(
            &look.paint(Ink::Faint, format!("{:12}fix: ", "")),
            &printable(fix),
        )
    });
    look.hang(
        &format!("{mark} {:<10}", check.name),
        &printable(&check.finding),
    ) + &fix.unwrap_or_default()
}
