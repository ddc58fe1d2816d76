//! `git plan schema`

use clap::builder::PossibleValuesParser;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::{comment, diff, doctor, lint, list, log};
use crate::base::error;
use crate::base::text::Problem;
use crate::model::{plan, policy, todo};
use crate::ops::{self, sync, verify};
use crate::ui::cli::{CommandResult, Context};

type Generate = fn() -> Schema;

const SCHEMAS: &[(&str, Generate)] = &[
    ("plan", input::<plan::PlanObject>),
    ("policy", input::<policy::Policy>),
    ("error", output::<error::Failure>),
    ("status", output::<super::status::Overview>),
    ("submit", output::<ops::planning::Submitted>),
    ("wait", output::<ops::review::Waited>),
    ("next", output::<ops::work::Next>),
    ("done", output::<ops::work::Finished>),
    ("run", output::<ops::run::RunEvent>),
    ("run-dry", output::<ops::run::Preview>),
    ("show", output::<ops::sessions::Shown>),
    ("list", output::<list::SessionList<'_>>),
    ("log", output::<log::Log<Vec<ops::sessions::LogEntry>>>),
    ("diff", output::<diff::RevisionDiff<'_>>),
    ("comments", output::<comment::ThreadList>),
    ("diff-code", output::<ops::work::CodeDiff>),
    ("context", output::<ops::sessions::AgentContext>),
    ("todo", output::<todo::TodoList>),
    ("why", output::<ops::sessions::Answer<'_>>),
    ("lint", output::<lint::LintReport>),
    ("doctor", output::<doctor::DoctorReport>),
    ("sync", output::<sync::Synced>),
    ("verify", output::<verify::VerifyReport>),
    ("audit", output::<verify::Audit>),
];

/// Print the JSON Schema of the plan object, the policy, or a command's `--json` output
///
/// A command that changes a session and has no schema of its own prints `status`. So does `done` when it
/// finishes no step. `amend` prints `submit`, and `comment --list` prints `comments`.
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = PossibleValuesParser::new(SCHEMAS.iter().map(|(name, _)| name)))]
    name: String,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let Some((_, generate)) = SCHEMAS.iter().find(|(name, _)| *name == self.name) else {
            let hint = "`git plan schema -h` lists them";
            return Err(Problem::new("there is no such schema", hint).into());
        };

        context.print(&format!("{:#}\n", generate().as_value()))
    }
}

fn input<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07()
        .for_deserialize()
        .into_generator()
        .into_root_schema_for::<T>()
}

fn output<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<T>()
}
