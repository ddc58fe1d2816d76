//! The command line: parse, call one workflow, present.

mod commands;
mod context;
mod editor;
mod help;
mod input;
mod options;
mod progress;
mod suggest;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use clap::Parser;
use context::Context;
pub use options::Cli;

use crate::base::error::Result;
use crate::base::text::Problem;

/// How a command ends: its exit status, or an error for [`run`] to present.
type CommandResult = Result<ExitCode>;

/// Runs the command line `args`. It fails only if not even an error can be written.
pub fn run(args: Vec<OsString>) -> io::Result<ExitCode> {
    if let Some(code) = commands::hook::shortcut(&args)
        .or_else(commands::web::shortcut)
        .or_else(|| suggest::shortcut(&args))
    {
        return Ok(code);
    }
    let args = join_color(args);
    let cli = match Cli::try_parse_from(&args) {
        Ok(cli) => cli,
        Err(error) => return usage(&error, &args),
    };
    let context = Context::new(cli.options);
    let outcome = cli.command.unwrap_or_default().run(&context);
    context.finish(outcome)
}

/// `--color` takes its value after `=`, as in git, or a subcommand would be read as one. Both work.
fn join_color(mut args: Vec<OsString>) -> Vec<OsString> {
    let is_pair = |pair: &[OsString]| {
        pair[0] == "--color"
            && ["auto", "always", "never"]
                .iter()
                .any(|when| pair[1] == *when)
    };
    let ours = args
        .iter()
        .position(|arg| arg == "--")
        .unwrap_or(args.len());
    if let Some(at) = args[..ours].windows(2).position(is_pair) {
        let when = args.remove(at + 1);
        args[at].extend(["=".into(), when]);
    }
    args
}

fn usage(error: &clap::Error, args: &[OsString]) -> io::Result<ExitCode> {
    let json = args.iter().any(|arg| arg == "--json");
    let context = Context::new(options::GlobalOptions {
        json,
        ..Default::default()
    });
    if error.use_stderr() && json {
        let said = error.to_string();
        let cause = said
            .trim_start_matches("error: ")
            .split("\n\n")
            .next()
            .unwrap_or_default();
        return context.finish(Err(Problem::new(
            crate::base::text::one_line(cause),
            "`git plan -h` lists the commands",
        )
        .into()));
    }
    if matches!(args, [_, only] if ["-h", "--help", "help"].iter().any(|word| only == word)) {
        return context.finish(context.print(&help::overview(&context.look())));
    }
    let _ = error.print();
    Ok(ExitCode::from(if error.use_stderr() { 2 } else { 0 }))
}
