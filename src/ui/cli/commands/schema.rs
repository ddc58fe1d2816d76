//! `git plan schema`

use clap::builder::PossibleValuesParser;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::{diff, doctor, lint, list, log, why};
use crate::base::error;
use crate::base::text::Problem;
use crate::model::plan;
use crate::model::policy;
use crate::model::session;
use crate::model::todo;
use crate::ops;
use crate::ops::sync;
use crate::ops::verify;
use crate::ui::cli::{Context, Outcome};

type Generate = fn() -> Schema;

const SCHEMAS: &[(&str, Generate)] = &[
    ("plan", input::<plan::PlanObject>),
    ("policy", input::<policy::Policy>),
    ("error", output::<error::Failure>),
    ("status", output::<session::Status>),
    ("submit", output::<ops::Submitted>),
    ("wait", output::<ops::Waited>),
    ("next", output::<ops::Next>),
    ("done", output::<ops::Finished>),
    ("show", output::<ops::Shown>),
    ("list", output::<list::Answer<'_>>),
    ("log", output::<log::Log<ops::Entry>>),
    ("diff", output::<diff::Answer<'_>>),
    ("context", output::<ops::Context>),
    ("todo", output::<todo::List>),
    ("why", output::<why::Answer>),
    ("lint", output::<lint::Report>),
    ("doctor", output::<doctor::Report>),
    ("sync", output::<sync::Synced>),
    ("verify", output::<verify::Report>),
];

/// Print the JSON Schema of the plan object, the policy, or a command's `--json` output
///
/// A command that changes a session and has no schema of its own prints `status`. `amend` prints `submit`.
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = PossibleValuesParser::new(SCHEMAS.iter().map(|(name, _)| name)))]
    name: String,
}

impl Args {
    pub fn run(self, context: &Context) -> Outcome {
        let found = SCHEMAS.iter().find(|(name, _)| *name == self.name);
        let (_, generate) = found.ok_or_else(|| {
            Problem::new("there is no such schema", "`git plan schema -h` lists them")
        })?;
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
