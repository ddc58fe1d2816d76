//! `git plan __complete`: what the last of some words could be. The shells' scripts call it.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Arg, Command};
use clap_complete::engine::{self, ArgValueCandidates, CompletionCandidate};

use super::Cli;
use crate::base::error::Result;
use crate::git::{self, Repo};
use crate::model::session::{StepState, StepStatus};
use crate::model::todo::TodoStatus;
use crate::ops::{Caller, Workspace, todos};
use crate::ui::render::state;

/// Finds the values that an argument can take in this repository.
type CandidateLookup = fn(&Workspace) -> Result<Vec<CompletionCandidate>>;

/// If `args` ask for completions, prints a line for each: its value, a tab, and what it is.
pub fn shortcut(args: &[OsString]) -> Option<ExitCode> {
    let [program, name, _, words @ ..] = args else {
        return None;
    };
    if name != "__complete" {
        return None;
    }

    let wants_option = words
        .last()
        .is_some_and(|word| word.as_encoded_bytes().starts_with(b"-"));
    for candidate in complete(program, words) {
        let value = candidate.get_value().to_string_lossy();
        if candidate.is_hide_set() || value.starts_with('-') != wants_option {
            continue;
        }

        let help = candidate
            .get_help()
            .cloned()
            .unwrap_or_default()
            .to_string();
        let summary = help.lines().next().unwrap_or_default();
        let _ = writeln!(io::stdout(), "{value}\t{summary}");
    }
    Some(ExitCode::SUCCESS)
}

fn complete(program: &OsString, words: &[OsString]) -> Vec<CompletionCandidate> {
    let mut cli = with_lookups(Cli::described());
    let line = [program].into_iter().chain(words).cloned().collect();
    let here = std::env::current_dir().ok();
    engine::complete(&mut cli, line, words.len(), here.as_deref()).unwrap_or_default()
}

/// Gives each argument that names a session, a step or a todo its lookup.
fn with_lookups(command: Command) -> Command {
    let name = command.get_name().to_owned();
    command
        .mut_args(|arg| with_lookup(&name, arg))
        .mut_subcommands(with_lookups)
}

fn with_lookup(command: &str, arg: Arg) -> Arg {
    let lookup: CandidateLookup = match (command, arg.get_id().as_str()) {
        (_, "session" | "since") => sessions,
        ("switch" | "archive", "name") => sessions,
        ("diff", "from" | "to") => sessions,
        ("done", "step") => open_steps,
        (_, "step") => all_steps,
        ("start" | "done", "id") => open_todos,
        _ => return arg,
    };
    arg.add(ArgValueCandidates::new(move || {
        look_up(lookup).unwrap_or_default()
    }))
}

fn look_up(lookup: CandidateLookup) -> Result<Vec<CompletionCandidate>> {
    let workspace = Workspace::new(Repo::from_env()?, Caller::Person, None)?;
    lookup(&workspace)
}

fn sessions(workspace: &Workspace) -> Result<Vec<CompletionCandidate>> {
    let listed = git::list_sessions(&workspace.repo, false)?;
    let candidates = listed
        .iter()
        .map(|one| candidate(one.session.name.as_str(), state::listed_phase(one)));
    Ok(candidates.collect())
}

fn all_steps(workspace: &Workspace) -> Result<Vec<CompletionCandidate>> {
    let steps = workspace.status()?.steps;
    Ok(steps.iter().map(step_candidate).collect())
}

fn open_steps(workspace: &Workspace) -> Result<Vec<CompletionCandidate>> {
    let mut steps = workspace.status()?.steps;
    steps.retain(|step| matches!(step.status, StepState::Ready | StepState::Claimed));
    Ok(steps.iter().map(step_candidate).collect())
}

fn open_todos(workspace: &Workspace) -> Result<Vec<CompletionCandidate>> {
    let list = todos::list(workspace, &workspace.agent(None)?)?;
    let candidates = list
        .items()
        .iter()
        .filter(|item| item.status != TodoStatus::Completed)
        .map(|item| candidate(&item.id, &item.content));
    Ok(candidates.collect())
}

fn step_candidate(step: &StepStatus) -> CompletionCandidate {
    candidate(&step.id.to_string(), step.title())
}

fn candidate(value: &str, help: &str) -> CompletionCandidate {
    CompletionCandidate::new(value).help(Some(help.to_owned().into()))
}
