//! The commands that get a plan written.

mod edit;
mod editor;
mod import;
mod lint;
mod new;

use super::{Context, Outcome};
use crate::error::Result;
use crate::store::StoreError;
use crate::workflow::Workspace;

#[derive(clap::Subcommand)]
pub enum Command {
    New(new::Args),
    Edit(edit::Args),
    Import(import::Args),
    Lint(lint::Args),
}

impl Command {
    pub fn run(self, context: &mut Context) -> Outcome {
        match self {
            Self::New(args) => args.run(context),
            Self::Edit(args) => args.run(context),
            Self::Import(args) => args.run(context),
            Self::Lint(args) => args.run(context),
        }
    }
}

/// The workspace, for a command that also works outside a repository.
fn workspace_if_any(context: &Context) -> Result<Option<&Workspace>> {
    match context.workspace() {
        Err(error) if matches!(error.as_a(), Some(StoreError::NoRepository)) => Ok(None),
        opened => opened.map(Some),
    }
}
