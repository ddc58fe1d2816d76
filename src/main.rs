//! The `git plan` subcommand.

use std::process::ExitCode;

use anyhow::Context;

fn main() -> anyhow::Result<ExitCode> {
    git_plan::run(std::env::args_os().collect()).context("cannot write the answer")
}
