//! The command line as a whole, and the options that every command takes.

use clap::{Parser, ValueEnum};

use super::commands::Command;
use crate::model::session::SessionName;

/// The heading that help puts above [`GlobalOptions`].
pub const COMMON_OPTIONS: &str = "Options for every command";

/// Plans for coding agents and people, kept in git
#[derive(Parser)]
#[command(
    name = "git-plan",
    bin_name = "git plan",
    version,
    max_term_width = 100
)]
pub struct Cli {
    #[command(flatten)]
    pub(super) options: GlobalOptions,
    #[command(subcommand)]
    pub(super) command: Option<Command>,
}

impl Cli {
    /// Every command in full. Parsing builds only the one that is used, which keeps start-up short.
    pub fn described() -> clap::Command {
        let mut command = <Self as clap::CommandFactory>::command();
        command.build();
        command
    }
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = COMMON_OPTIONS)]
pub struct GlobalOptions {
    /// Act on this session instead of the current one [env: GIT_PLAN_SESSION]
    #[arg(long, global = true, value_name = "NAME", value_parser = SessionName::typed)]
    pub session: Option<SessionName>,
    /// Print JSON, errors included
    #[arg(long, global = true)]
    pub json: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "always")]
    pub color: Option<When>,
    /// Do not use a pager
    #[arg(long, global = true)]
    pub no_pager: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum When {
    Auto,
    Always,
    Never,
}
