//! Every command's help as one page, in Markdown or as a man page, and installing the man page.

use std::path::PathBuf;
use std::{env, fs};

use roff::{Roff, roman};

use super::options::COMMON_OPTIONS;
use super::{Cli, commands, output};
use crate::base::error::Result;

const INTRODUCTION: &str = include_str!("../../../templates/manual.txt");
/// For each `PREFIX/bin` on PATH, `man` looks here under `PREFIX`.
const MAN_PAGE: &str = "share/man/man1/git-plan.1";
const COLUMNS: usize = 72;

enum ManualPart {
    /// The heading of a group of commands.
    Group(&'static str),
    /// The heading of a command.
    Command(String),
    Preformatted(String),
}

pub fn markdown() -> String {
    let mut out = "# Commands\n\n<!-- Written by `git plan manual`. -->\n".to_owned();
    for part in parts() {
        out += &match part {
            ManualPart::Group(title) => format!("\n## {title}\n"),
            ManualPart::Command(name) => format!("\n### {name}\n"),
            ManualPart::Preformatted(text) => format!("\n```text\n{text}\n```\n"),
        };
    }
    out
}

pub fn man_page() -> String {
    let mut page = Roff::new();
    page.control("TH", ["GIT-PLAN", "1"]);
    page.control("SH", ["NAME"]);
    page.text([roman(
        "git-plan - plans for coding agents and people, kept in git",
    )]);
    page.control("SH", ["DESCRIPTION"]);

    for part in parts() {
        match part {
            ManualPart::Group(title) => page.control("SH", [title.to_uppercase().as_str()]),
            ManualPart::Command(name) => page.control("SS", [name.as_str()]),
            ManualPart::Preformatted(text) => {
                page.control("nf", []).text([roman(text)]).control("fi", [])
            }
        };
    }
    page.render()
}

fn parts() -> Vec<ManualPart> {
    let cli = Cli::described();

    let mut parts = vec![ManualPart::Preformatted(INTRODUCTION.trim_end().to_owned())];
    for (title, commands) in commands::groups(&cli) {
        parts.push(ManualPart::Group(title));
        for command in commands {
            push_command(&mut parts, "git plan", command);
        }
    }
    parts
}

/// Adds the help of `command`, and of the commands under it.
fn push_command(parts: &mut Vec<ManualPart>, parent: &str, command: &clap::Command) {
    let name = format!("{parent} {}", command.get_name());
    parts.push(ManualPart::Command(name.clone()));
    parts.push(ManualPart::Preformatted(own_help(command)));

    for subcommand in command.get_subcommands() {
        if subcommand.get_name() != "help" {
            push_command(parts, &name, subcommand);
        }
    }
}

/// A command's help with its long description, and without the options that every command takes.
fn own_help(command: &clap::Command) -> String {
    let mut command = command.clone().term_width(COLUMNS);
    if let Some(description) = command.get_long_about().cloned() {
        command = command.about(description);
    }

    let help = command.render_help().to_string();
    let own = help.split(COMMON_OPTIONS).next().unwrap_or_default();
    own.trim_end().to_owned()
}

/// Installs the man page beside the program, or else under `~/.local`, and returns its path.
pub fn install() -> Result<PathBuf> {
    let page = man_page();
    if let Some(path) = beside_program()
        && output::write_file(&path, &page).is_ok()
    {
        return Ok(path);
    }

    let home = env::home_dir().unwrap_or_default();
    let path = home.join(".local").join(MAN_PAGE);
    output::write_file(&path, &page)?;
    Ok(path)
}

/// Installs the man page beside the program if it is missing or out of date, and returns its path
/// if that was needed and possible.
pub fn refresh() -> Option<PathBuf> {
    let path = beside_program()?;
    let page = man_page();
    if fs::read_to_string(&path).is_ok_and(|installed| installed == page) {
        return None;
    }

    output::write_file(&path, &page).ok()?;
    Some(path)
}

/// The man page's place, if the program is in a `bin` folder.
fn beside_program() -> Option<PathBuf> {
    // PATH comes first, since npm puts only a link there.
    let program = which::which("git-plan")
        .or_else(|_| env::current_exe())
        .ok()?;
    let folder = program.parent()?;
    if !folder.ends_with("bin") {
        return None;
    }
    Some(folder.parent()?.join(MAN_PAGE))
}
