//! Drift as it happens: a write outside the plan is denied, or the agent is told of it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::event::HookEvent;
use super::hold;
use super::tools::ToolCall;
use crate::base::error::Result;
use crate::base::text::{self, listed, printable};
use crate::git::{self, Repo, SessionRef, StoreError};
use crate::hosts::host::is_host_plan;
use crate::hosts::paths::{name_in_worktree, resolve, worktree_root};
use crate::hosts::protocol::HookAnswer;
use crate::model::guard::shell::only_reads;
use crate::model::guard::{Act, DriftRule};
use crate::ops::{Workspace, run, work};

const SETTING: &str = "plan.drift";

/// Why drift is denied in `repo`, if it is. A setting that cannot be read denies it.
pub fn rule(repo: &Repo) -> Option<DriftRule> {
    read_rule(repo).unwrap_or_else(|error| Some(DriftRule::Unreadable(error.to_string())))
}

fn read_rule(repo: &Repo) -> Result<Option<DriftRule>> {
    if let Some(step) = work::step_in_run() {
        return Ok(Some(DriftRule::Run(step)));
    }

    match repo.config()?.get(SETTING) {
        Some("warn") => Ok(None),
        Some("deny") => Ok(Some(DriftRule::Setting)),
        Some(other) => Err(StoreError::BadSetting {
            key: SETTING.into(),
            value: other.into(),
            expected: "`warn` or `deny`",
        }
        .into()),
        None => {
            let policy = git::trusted(repo)?.trust().policy();
            let requires_plan = policy.is_some_and(|policy| policy.require_plan);
            Ok(requires_plan.then_some(DriftRule::PlanRequired))
        }
    }
}

/// Those of the working `files` that the plan in force does not cover and git does not ignore.
/// It reads none of them.
pub fn unplanned(workspace: &Workspace, files: Vec<String>) -> Result<Vec<String>> {
    let repo = &workspace.repo;
    let Some(session) = hold::executing_session(workspace)? else {
        return Ok(Vec::new());
    };
    // The usual write is to a file that a step names, and the plan is not read for that.
    if let [file] = files.as_slice()
        && work::step_in_run().is_none()
        && git::is_known_step_file(repo, &session, file)?
    {
        return Ok(Vec::new());
    }

    let state = git::session_state(repo, &session)?;
    let plan = state.approved("look for drift")?;
    if let Some(step) = work::step_in_run() {
        return run::off_limits(repo, plan, step, files);
    }
    let coverage = work::coverage(repo, plan)?;

    let mut unplanned = Vec::new();
    for file in files {
        if !coverage.covers(&file) && !git::is_ignored(repo, &file)? {
            unplanned.push(file);
        }
    }
    Ok(unplanned)
}

/// Tells the agent what `tool` has changed outside the plan.
pub fn after_tool(event: &HookEvent, tool: &ToolCall) -> Result<HookAnswer> {
    match tool.act() {
        Ok(Act::Write(paths)) if !tool.has_failed() => after_write(event, &paths),
        Ok(Act::Shell { line, .. }) if !only_reads(&line, &event.dir) => after_command(event),
        Ok(Act::PowerShell(_)) => after_command(event),
        _ => Ok(HookAnswer::Pass),
    }
}

/// A write tool names its files, so the other working files are not looked at.
fn after_write(event: &HookEvent, paths: &[PathBuf]) -> Result<HookAnswer> {
    let workspace = event.workspace()?;
    let root = resolve(workspace.repo.root()?);

    let mut files = Vec::new();
    for path in paths {
        let path = resolve(&event.dir.join(path));
        if is_host_plan(event.host, &root, &path) {
            work::note_own_file(&workspace.repo, &path)?;
        } else if !is_in_nested_repository(&root, &path) {
            files.extend(name_in_worktree(&root, &path));
        }
    }

    let Some(session) = hold::executing_session(&workspace)? else {
        return Ok(HookAnswer::Pass);
    };
    tell_once(&workspace.repo, &session, unplanned(&workspace, files)?)
}

fn after_command(event: &HookEvent) -> Result<HookAnswer> {
    let workspace = event.workspace()?;
    let Some(session) = hold::executing_session(&workspace)? else {
        return Ok(HookAnswer::Pass);
    };

    let mut status = git::session_status(&workspace.repo, &session)?;
    work::inspect(&workspace.repo, &mut status)?;
    tell_once(&workspace.repo, &session, status.drift)
}

/// Whether `path` is another worktree's or a submodule's, though it is under `root`.
fn is_in_nested_repository(root: &Path, path: &Path) -> bool {
    worktree_root(path).is_some_and(|own| own != root)
}

/// The files that agents in this worktree have been told of.
#[derive(Default, Serialize, Deserialize)]
struct Told {
    /// The id of the plan that they are outside of.
    plan: String,
    files: BTreeSet<String>,
}

fn tell_once(repo: &Repo, session: &SessionRef, mut drift: Vec<String>) -> Result<HookAnswer> {
    if drift.is_empty() {
        return Ok(HookAnswer::Pass);
    }
    let Some(plan) = git::session_brief(repo, session)?.plan else {
        return Ok(HookAnswer::Pass);
    };

    // Hosts run tools, and so hooks, side by side.
    let _lock = git::lock_writers(repo)?;
    let record = repo.own_dir().join("drift-told");
    let mut told: Told =
        text::json::read(&fs::read(&record).unwrap_or_default()).unwrap_or_default();
    if told.plan != plan.id.as_str() {
        told.plan = plan.id.to_string();
        told.files.clear();
    }

    drift.retain(|file| told.files.insert(file.clone()));
    if drift.is_empty() {
        return Ok(HookAnswer::Pass);
    }
    git::write_local_file(
        repo,
        &record,
        serde_json::json!(told).to_string().as_bytes(),
    )?;
    Ok(HookAnswer::Tell(notice(&drift)))
}

fn notice(files: &[String]) -> String {
    format!(
        "git plan: {} changed, outside the approved plan.\n\
         Next: undo that; or add it to a step with the plan_modify tool \
         (`git plan amend N --add-file PATH`); or name the \
         path in a deviation when you complete the plan. Until then, the plan cannot be completed.",
        printable(&listed(files))
    )
}
