//! Colour, width and the pager, chosen from options, the environment and settings as git does.

use std::env;

use super::options::When;
use crate::git::{self, Repo};
use crate::hosts;
use crate::ops::Caller;
use crate::ui::render::Look;

/// How text looks on a stream. `option` is `--color`, and `repo` has the settings.
pub fn look(option: Option<When>, repo: Option<&Repo>, is_terminal: bool) -> Look {
    let color = match option.unwrap_or_else(|| configured_color(repo)) {
        When::Always => true,
        When::Never => false,
        When::Auto => is_terminal && variable("TERM").is_some_and(|term| term != "dumb"),
    };
    let columns = columns(is_terminal);
    Look {
        color,
        columns,
        for_person: hosts::caller() == Caller::Person,
    }
}

fn configured_color(repo: Option<&Repo>) -> When {
    if variable("NO_COLOR").is_some() {
        return When::Never;
    }
    let Some(repo) = repo else {
        return When::Auto;
    };

    match setting(repo, "color.plan").or(setting(repo, "color.ui")) {
        Some("always") => When::Always,
        Some("never") => When::Never,
        Some(value) if git::parse_bool(value) == Some(false) => When::Never,
        _ => When::Auto,
    }
}

fn columns(is_terminal: bool) -> Option<usize> {
    if let Some(Ok(columns @ 1..)) = variable("COLUMNS").map(|text| text.parse()) {
        return Some(columns);
    }
    if !is_terminal {
        return None;
    }

    let (width, _height) = terminal_size::terminal_size()?;
    Some(width.0.into())
}

/// The pager's command, unless there is to be none.
pub fn pager(repo: &Repo) -> Option<String> {
    // `pager.plan` is a switch or a command.
    let own = setting(repo, "pager.plan");
    let pager = match (own, own.and_then(git::parse_bool)) {
        (_, Some(false)) => return None,
        (Some(command), None) if env::var_os("GIT_PAGER").is_none() => command.to_owned(),
        _ => repo.git().var("GIT_PAGER").ok()?,
    };

    // Git's default may not be installed, and the answer would be lost.
    let is_missing = pager.chars().all(char::is_alphanumeric) && which::which(&pager).is_err();
    if is_missing || pager == "cat" {
        return None;
    }
    Some(pager)
}

fn setting<'a>(repo: &'a Repo, key: &str) -> Option<&'a str> {
    repo.config().ok()?.get(key)
}

/// An environment variable that is set and not empty.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
