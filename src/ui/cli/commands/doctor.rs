//! `git plan doctor`

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::text::printable;
use crate::hosts::setup;
use crate::ops::doctor::{Health, HealthCheck};
use crate::ui::cli::{CommandResult, Context, output};
use crate::ui::render::{Ink, Look};

/// Check the key, policy, refs, locks and each host's guard
///
/// Every problem comes with its fix. Exits 1 if a check fails; a warning alone does not.
#[derive(clap::Args)]
pub struct Args {}

#[derive(Serialize, JsonSchema)]
pub struct DoctorReport {
    ok: bool,
    checks: Vec<HealthCheck>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let checks = setup::diagnose(&context.workspace()?.repo);
        let ok = checks.iter().all(|check| check.health != Health::Failed);

        context.report(&DoctorReport { ok, checks }, view)?;
        Ok(output::verdict(ok))
    }
}

fn view(look: &Look, report: &DoctorReport) -> String {
    let fix_label = look.paint(Ink::Faint, format!("{:12}fix: ", ""));

    let mut out = String::new();
    for check in &report.checks {
        let sign = match check.health {
            Health::Ok => look.paint(Ink::Good, "✓"),
            Health::Warning => look.paint(Ink::Warning, "!"),
            Health::Failed => look.paint(Ink::Bad, "✗"),
        };
        let label = format!("{sign} {:<10}", check.name);

        out += &look.hang(&label, &printable(&check.finding));
        if let Some(fix) = &check.fix {
            out += &look.hang(&fix_label, &printable(fix));
        }
    }
    out
}
