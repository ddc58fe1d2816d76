//! `git plan __complete`: what the last of some words could be. The shells' scripts call it.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Arg, Command};
use clap_complete::engine::{self, ArgValueCandidates, CompletionCandidate};

use super::Cli;
use crate::base::error::Result;
use crate::git;
use crate::git::Repo;
use crate::model::session::{SessionName, StepState};
use crate::model::todo::TodoStatus;
use crate::ops::{Caller, Workspace, todos};

/// Prints a line for each candidate: its value, a tab, and what it is.
pub fn shortcut(args: &[OsString]) -> Option<ExitCode> {
    let [program, name, _, words @ ..] = args else {
        return None;
    };
    if name != "__complete" {
        return None;
    }
    let line = [program].into_iter().chain(words).cloned().collect();
    let mut command = with_candidates(Cli::described());
    let found = engine::complete(
        &mut command,
        line,
        words.len(),
        std::env::current_dir().ok().as_deref(),
    )
    .unwrap_or_default();
    let wants_option = words
        .last()
        .is_some_and(|word| word.as_encoded_bytes().starts_with(b"-"));
    for candidate in found.iter().filter(|candidate| !candidate.is_hide_set()) {
        let (value, help) = (
            candidate.get_value().to_string_lossy(),
            candidate
                .get_help()
                .map(ToString::to_string)
                .unwrap_or_default(),
        );
        if wants_option == value.starts_with('-') {
            let _ = writeln!(
                io::stdout(),
                "{value}\t{}",
                help.lines().next().unwrap_or_default()
            );
        }
    }
    Some(ExitCode::SUCCESS)
}

type Source = fn(&Workspace) -> Result<Vec<(String, String)>>;

fn with_candidates(command: Command) -> Command {
    let name = command.get_name().to_owned();
    let annotate = |arg: Arg| {
        let source: Source = match (name.as_str(), arg.get_id().as_str()) {
            (_, "session" | "since") | ("switch" | "archive", "name") | ("diff", "from" | "to") => {
                sessions
            }
            ("done", "step") => open_steps,
            (_, "step") => steps,
            ("start" | "done", "id") => todos,
            _ => return arg,
        };
        arg.add(ArgValueCandidates::new(move || {
            let found = Repo::from_env()
                .and_then(|repo| source(&Workspace::new(repo, Caller::Person, None)?))
                .unwrap_or_default();
            found
                .into_iter()
                .map(|(value, help)| CompletionCandidate::new(value).help(Some(help.into())))
                .collect::<Vec<_>>()
        }))
    };
    command.mut_args(annotate).mut_subcommands(with_candidates)
}

fn sessions(workspace: &Workspace) -> Result<Vec<(String, String)>> {
    let describe = |name: SessionName, phase: Option<&str>| {
        (name.to_string(), phase.unwrap_or("invalid").to_owned())
    };
    Ok(git::list_sessions(&workspace.repo, false)?
        .into_iter()
        .map(|one| {
            describe(
                one.session.name,
                one.brief.ok().map(|brief| brief.phase.name()),
            )
        })
        .collect())
}

fn steps(workspace: &Workspace) -> Result<Vec<(String, String)>> {
    Ok(workspace
        .status()?
        .steps
        .iter()
        .map(|step| (step.id.to_string(), step.title().to_owned()))
        .collect())
}

fn open_steps(workspace: &Workspace) -> Result<Vec<(String, String)>> {
    let open = workspace
        .status()?
        .steps
        .into_iter()
        .filter(|step| matches!(step.status, StepState::Ready | StepState::Claimed));
    Ok(open
        .map(|step| (step.id.to_string(), step.title().to_owned()))
        .collect())
}

fn todos(workspace: &Workspace) -> Result<Vec<(String, String)>> {
    let list = todos::list(workspace, &workspace.agent(None)?)?;
    Ok(list
        .items()
        .iter()
        .filter(|item| item.status != TodoStatus::Completed)
        .map(|item| (item.id.clone(), item.content.clone()))
        .collect())
}
