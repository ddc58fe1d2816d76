//! `git plan manual`: every command's help as one page. `git plan --help` makes git look for it.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::base::error::{Result, Trying};
use crate::ui::cli::{Cli, CommandResult, Context};

const PAGE: &str = "share/man/man1/git-plan.1";
const COMMON_OPTIONS: &str = "Options for every command:";
const INTRODUCTION: &str = include_str!("../../../../templates/manual.txt");

/// Print the manual, or install it so that `git plan --help` works
///
/// Git answers `--help` with a man page, which `cargo install` does not place. `git plan init` installs it too.
#[derive(clap::Args)]
pub struct Args {
    /// Put the man page where `man` looks for this program's
    #[arg(long, conflicts_with = "roff")]
    install: bool,
    /// Print the man page's source instead of Markdown
    #[arg(long)]
    roff: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        if self.install {
            let fallback = || {
                std::env::home_dir()
                    .unwrap_or_default()
                    .join(".local")
                    .join(PAGE)
            };
            let page = beside_program()
                .map(|page| install(&page))
                .and_then(Result::ok)
                .map_or_else(|| install(&fallback()), Ok)?;
            return context.report(&json!({"installed": page}), |_, _| {
                format!("Installed {}.\n", page.display())
            });
        }
        let text = if self.roff { roff() } else { markdown() };
        context.report_paged(&json!({"manual": text}), |_, _| text.clone())
    }
}

/// Installs the page beside an installed program, unless it is there already. Failing to is no failure.
pub fn keep_installed(context: &Context) {
    let stale = beside_program().filter(|page| std::fs::read_to_string(page).ok() != Some(roff()));
    if let Some(Ok(page)) = stale.map(|page| install(&page)) {
        context.tell(&format!(
            "Installed {}, for `git plan --help`.\n",
            page.display()
        ));
    }
}

/// For each `PREFIX/bin` on PATH, `man` looks in `PREFIX/share/man`.
fn beside_program() -> Option<PathBuf> {
    // As PATH has it, since npm puts only a link there.
    let program = which::which("git-plan")
        .ok()
        .or_else(|| std::env::current_exe().ok())?;
    Some(
        program
            .parent()
            .filter(|folder| folder.ends_with("bin"))?
            .parent()?
            .join(PAGE),
    )
}

fn install(page: &Path) -> Result<PathBuf> {
    let written = page
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::write(page, roff()));
    written
        .trying(|| format!("write {}", page.display()))
        .map(|()| page.to_owned())
}

/// The page, with `heading` for a group (level 1) or a command (level 2), and `block` for preformatted text.
fn page(heading: impl Fn(usize, &str) -> String, block: impl Fn(&str) -> String) -> String {
    fn help(command: &clap::Command, path: &str, add: &mut dyn FnMut(&str, &str)) {
        let about = command
            .get_long_about()
            .or(command.get_about())
            .cloned()
            .unwrap_or_default();
        let text = command
            .clone()
            .about(about)
            .term_width(72)
            .render_help()
            .to_string();
        add(
            path,
            text.split(COMMON_OPTIONS)
                .next()
                .unwrap_or_default()
                .trim_end(),
        );
        for inner in command
            .get_subcommands()
            .filter(|inner| inner.get_name() != "help")
        {
            help(inner, &format!("{path} {}", inner.get_name()), add);
        }
    }
    let (cli, mut out) = (Cli::described(), block(INTRODUCTION.trim_end()));
    for (group, commands) in super::groups(&cli) {
        out += &heading(1, group);
        for command in commands {
            help(
                command,
                &format!("git plan {}", command.get_name()),
                &mut |path, text| out += &(heading(2, path) + &block(text)),
            );
        }
    }
    out
}

fn markdown() -> String {
    let body = page(
        |level, text| format!("\n{} {text}\n", "#".repeat(level + 1)),
        |text| format!("\n```text\n{text}\n```\n"),
    );
    format!("# Commands\n\n<!-- Written by `git plan manual`. -->\n{body}")
}

fn roff() -> String {
    let line = |line: &str| {
        format!(
            "\\&{}\n",
            line.replace('\\', "\\e")
                .replace('-', "\\-")
                .replace('`', "\\(ga")
                .replace('\'', "\\(aq")
        )
    };
    let heading = |level, text: &str| {
        if level == 1 {
            format!(".SH \"{}\"\n", text.to_uppercase())
        } else {
            format!(".SS \"{text}\"\n")
        }
    };
    let body = page(heading, |text| {
        format!(".nf\n{}.fi\n", text.lines().map(line).collect::<String>())
    });
    format!(
        ".TH GIT-PLAN 1\n.SH NAME\ngit-plan \\- plans for coding agents and people, kept in git\n.SH DESCRIPTION\n{body}"
    )
}
