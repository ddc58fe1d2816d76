//! `git plan export`

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use crate::base::error::Trying;
use crate::ops::transfer;
use crate::ui::cli::{CommandResult, Context};

/// Write the session as JSON Lines
///
/// Other agents can read its plans and messages. `git plan import FILE.jsonl` rebuilds the very commits,
/// so in a clone that has the session's base its approvals still hold.
#[derive(clap::Args)]
pub struct Args {
    /// Include the session's forks
    #[arg(long)]
    all: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let mut out = BufWriter::new(io::stdout().lock());
        transfer::export(context.workspace()?, self.all, &mut out)?;

        out.flush().trying(|| "write the transcript")?;
        Ok(ExitCode::SUCCESS)
    }
}
