//! `git plan start`

use crate::model::session::SessionName;
use crate::ui::cli::{Context, Outcome};
use crate::ui::render::outcome;

/// Start a session and make it current
#[derive(clap::Args)]
pub struct Args {
    /// The new session's name
    #[arg(value_parser = SessionName::typed)]
    name: SessionName,
}

impl Args {
    pub fn run(self, context: &Context) -> Outcome {
        let status = context.workspace()?.start(&self.name)?;
        context.report(&status, |look, status| {
            outcome::said(look, &format!("Started session {}.", self.name), status)
        })
    }
}
