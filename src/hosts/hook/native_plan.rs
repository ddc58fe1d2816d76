//! Mirrors a host's own plan mode into ours. The host's "approved" is never an approval, since a
//! program can give it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::answer::Answer;
use super::event::{Event, Tool, first_text};
use super::{Host, resolve};
use crate::base::error::{Class, Result, Trying};
use crate::base::text::{self, Digest};
use crate::model::import;
use crate::model::session::{Mode, Phase, Status};
use crate::ops::{Decision, Workspace};
use crate::ui::render::{Look, outcome};
use crate::ui::web;

const ENTERS: [&str; 2] = ["enterplanmode", "planenter"];
const EXITS: [&str; 2] = ["exitplanmode", "planexit"];
/// Within the hour that set-up gives the hook.
const PATIENCE: Duration = Duration::from_secs(50 * 60);

/// Whether `tool` enters or leaves the host's plan mode.
pub fn is_about(tool: &Tool) -> bool {
    ENTERS.iter().chain(&EXITS).any(|name| *name == tool.key())
}

/// Submits the plan that the host is about to put to the person, and asks them first.
pub fn before(event: &Event, tool: &Tool) -> Result<Answer> {
    if !EXITS.contains(&tool.key().as_str()) {
        return Ok(Answer::Nothing);
    }
    let workspace = event.workspace()?;
    let Some(plan) = plan_text(event, tool, &workspace)? else {
        return Ok(Answer::Nothing);
    };
    match submit(event, &workspace, &plan) {
        Err(error) if error.advice().class == Class::Input => Ok(Answer::Deny(format!(
            "git plan: the plan cannot be stored: {error}\nNext: {}.",
            error.advice().hint
        ))),
        submitted => submitted.and_then(|_| ask(event, workspace)),
    }
}

/// Keeps the host in its plan mode if the person, on the review page, does not approve.
fn ask(event: &Event, mut workspace: Workspace) -> Result<Answer> {
    // Their hooks are not given the time.
    if matches!(event.host, Host::Cursor | Host::Copilot) {
        return Ok(Answer::Nothing);
    }
    let started = Instant::now();
    Ok(
        match web::ask(&mut workspace, || started.elapsed() > PATIENCE)? {
            Some(waited)
                if !matches!(waited.decision, Decision::Approved | Decision::Undecided) =>
            {
                Answer::Deny(format!(
                    "git plan: {}",
                    outcome::waited(&Look::default(), &waited).trim_end()
                ))
            }
            _ => Answer::Nothing,
        },
    )
}

pub fn after(event: &Event, tool: &Tool) -> Result<Answer> {
    if ENTERS.contains(&tool.key().as_str()) {
        return enter(event, tool);
    }
    // The person may have edited the plan in the host's dialogue.
    let workspace = event.workspace()?;
    let plan = plan_text(event, tool, &workspace)?;
    let status = plan.map_or_else(
        || workspace.status(),
        |plan| submit(event, &workspace, &plan),
    )?;
    Ok(
        standing(&status).map_or(Answer::Nothing, |text| Answer::Tell {
            event: "PostToolUse",
            text,
        }),
    )
}

/// Codex has no tool for it: its plan is a block in its reply.
pub fn reply(event: &Event, text: &str) -> Result<Answer> {
    let block = text
        .split_once("<proposed_plan>\n")
        .and_then(|(_, rest)| rest.rsplit_once("</proposed_plan>"));
    let Some((plan, _)) = block.filter(|_| event.host == Host::Codex) else {
        return Ok(Answer::Nothing);
    };
    let waits = submit(event, &event.workspace()?, plan)?.awaits_decision();
    let notice =
        "git plan: the plan is submitted. Writes are blocked until you run `git plan approve`.";
    Ok(if waits {
        Answer::Warn(notice.into())
    } else {
        Answer::Nothing
    })
}

fn enter(event: &Event, tool: &Tool) -> Result<Answer> {
    let workspace = event.workspace()?;
    let _lock = workspace.repo.lock()?;
    if workspace.status()?.mode == Mode::Default {
        workspace.enter(
            first_text(&tool.input, &["/reason"]).unwrap_or(&unnamed(event)),
            &[],
        )?;
    }
    Ok(Answer::Nothing)
}

/// Submits `plan` once, however many events carry it: a second time could undo a person's edit.
fn submit(event: &Event, workspace: &Workspace, plan: &str) -> Result<Status> {
    let (record, seen) = (
        workspace.repo.own_dir().join("mirrored"),
        Digest::of(format!("{}\n{plan}", event.conversation)).hex(),
    );
    let _lock = workspace.repo.lock()?;
    let status = workspace.status()?;
    let is_fresh_start = status.phase == Phase::Drafting && status.plan.is_none();
    if !is_fresh_start && fs::read_to_string(&record).is_ok_and(|last| last == seen) {
        return Ok(status);
    }
    let draft = import::from_host(plan)?.draft;
    let status = if status.phase == Phase::Idle {
        let goal = draft
            .title
            .as_ref()
            .map_or_else(|| unnamed(event), ToString::to_string);
        workspace.enter_and_submit(&goal, &[], &draft)?
    } else {
        workspace.submit(&(&draft).into())?.status
    };
    workspace.repo.write_local(&record, seen.as_bytes())?;
    Ok(status)
}

/// A goal for when the host gives none, since the chat is never stored.
fn unnamed(event: &Event) -> String {
    format!("Plan with {}", event.host.title())
}

fn plan_text(event: &Event, tool: &Tool, workspace: &Workspace) -> Result<Option<String>> {
    if let Some(plan) = first_text(&tool.output, &["/plan"]).or(first_text(&tool.input, &["/plan"]))
    {
        return Ok(Some(plan.to_owned()));
    }
    // Plans are pushed, so only a file that the host keeps as a plan is ever read.
    let Some(dir) = event
        .host
        .plan_dirs(workspace.repo.root()?)
        .first()
        .map(|dir| resolve(dir))
    else {
        return Ok(None);
    };
    let file = match first_text(&tool.input, &["/plan_filename"]) {
        Some(name) => Some(dir.join(name)),
        None if event.host == Host::Opencode => newest_in(&dir),
        None => None,
    };
    let Some(file) = file
        .map(|file| resolve(&file))
        .filter(|file| file.starts_with(&dir))
    else {
        return Ok(None);
    };
    Ok(Some(
        text::decode(&fs::read(&file).trying(|| format!("read {}", file.display()))?)?.into_owned(),
    ))
}

fn newest_in(dir: &Path) -> Option<PathBuf> {
    let files = fs::read_dir(dir).ok()?.flatten().map(|entry| entry.path());
    let plans = files.filter(|file| file.extension().is_some_and(|extension| extension == "md"));
    plans.max_by_key(|file| file.metadata().and_then(|file| file.modified()).ok())
}

/// What the agent needs to hear once its host has let it out of its own plan mode.
fn standing(status: &Status) -> Option<String> {
    if status.awaits_decision() {
        return Some(
            "git plan: the plan is submitted, but the answer in this chat is not an approval. Before you \
             implement it, call the plan_approve tool, or ask the person to run `git plan approve` and run \
             `git plan wait`."
                .into(),
        );
    }
    status.continuation.clone()
}
