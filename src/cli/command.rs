//! The commands, and the options that all of them take.

use clap::{Parser, Subcommand, ValueEnum};

use super::*;
use crate::session::SessionName;

/// Plans for coding agents and people, kept in git
#[derive(Parser)]
#[command(name = "git-plan", bin_name = "git plan", version, max_term_width = 100)]
pub struct Cli {
    #[command(flatten)]
    pub(super) options: Options,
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
#[command(next_help_heading = "Options for every command")]
pub struct Options {
    /// Act on this session instead of the current one [env: GIT_PLAN_SESSION]
    #[arg(long, global = true, value_name = "NAME", value_parser = SessionName::typed)]
    pub session: Option<SessionName>,
    /// Print JSON, errors included
    #[arg(long, global = true)]
    pub json: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", num_args = 0..=1, require_equals = true, default_missing_value = "always")]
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

/// Declares each command once: its variant, and the module that has its `Args` and their `run`.
macro_rules! commands {
    ($($command:ident: $module:ident),*; $($group:ident: $folder:ident),*) => {
        #[derive(Subcommand)]
        #[command(defer = true)]
        pub(super) enum Command {
            $($command($module::Args),)*
            $(#[command(flatten)] $group($folder::Command),)*
        }

        impl Command {
            pub(super) fn run(self, context: &mut Context) -> Outcome {
                match self {
                    $(Self::$command(args) => args.run(context),)*
                    $(Self::$group(command) => command.run(context),)*
                }
            }
        }
    };
}

commands! {
    Init: init, Tour: tour, Completions: completions, Manual: manual, Schema: schema,
    Enter: enter, Submit: submit,
    Approve: approve, Reject: reject, RequestChanges: request_changes, Comment: comment, Cancel: cancel,
    Wait: wait, Next: next, Done: done, Amend: amend, Complete: complete,
    Status: status, Show: show, List: list, Log: log, Diff: diff, Why: why,
    Start: start, Fork: fork, Switch: switch,
    Note: note, Compact: compact, Context: resume, Summary: summary, Export: transfer, Archive: archive,
    Todo: todo, Mcp: mcp;
    Agents: agents, Authoring: authoring, Prove: prove, Share: share, Web: web
}

impl Default for Command {
    fn default() -> Self {
        Self::Status(status::Args::default())
    }
}
