//! Rewrites a command that is merely unknown, so that the host runs it in the sandbox.

use std::fs;
use std::path::PathBuf;

use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use super::event::HookEvent;
use super::tools::ToolCall;
use crate::hosts::Host;
use crate::hosts::protocol::HookPoint;
use crate::model::guard::shell::{confine_line, is_confined_line};
use crate::model::guard::{Denial, Objection};
use crate::system::process::sandbox;

/// Linux takes 128 KiB in one argument, and the host's shell gets the line twice, quoted again.
const MAX_LINE: usize = 24 << 10;

/// The input with which `tool` may run in spite of `denial`, if there is one.
pub fn input(event: &HookEvent, tool: &ToolCall, denial: &Denial) -> Option<Value> {
    if !event.applies_rewrites {
        return None;
    }
    let line = tool.input["command"].as_str()?;
    let rewritten = match &denial.objection {
        Objection::Unconfined(_) => confine_line(line)?,
        Objection::PartlyUnconfined { line, .. } => line.clone(),
        _ => return None,
    };
    let root = &denial.hold.as_ref()?.root;

    // Of two rewrites, a host keeps one. If that were not ours, the command would run unconfined.
    let settings = [event.host.hook_settings(root), plugin_hooks(event.host)].concat();
    let mut texts = settings
        .iter()
        .filter_map(|file| fs::read_to_string(file).ok());
    let point = event.host.event_name(HookPoint::BeforeTool);
    if texts.any(|text| has_other_hook(&text, point, &tool.name)) {
        return None;
    }
    if line.len() > MAX_LINE || sandbox::probe().is_err() {
        return None;
    }

    let mut input = tool.input.clone();
    input["command"] = rewritten.into();
    Some(input)
}

/// Whether `denial` is only of a command that is rewritten already. Some hosts pass what one hook gives
/// back on to the next, and the guard may be set up twice.
pub fn is_rewritten(tool: &ToolCall, denial: &Denial) -> bool {
    let command = tool.input["command"].as_str().unwrap_or_default();
    matches!(denial.objection, Objection::Shell(_)) && is_confined_line(command)
}

/// The files that may hold the hooks of the plugins that are installed for `host`.
fn plugin_hooks(host: &dyn Host) -> Vec<PathBuf> {
    let Some(pattern) = host.plugin_hook_files() else {
        return Vec::new();
    };

    let mut paths = Vec::from_iter(host.user_dir());
    for name in pattern.split('/') {
        paths = if name == "*" {
            let entries = paths.iter().flat_map(fs::read_dir).flatten().flatten();
            entries.map(|entry| entry.path()).collect()
        } else {
            paths.iter().map(|path| path.join(name)).collect()
        };
    }
    paths
}

/// Whether `settings` have a hook that is not ours, and that may run at `point` for `tool`.
fn has_other_hook(settings: &str, point: &str, tool: &str) -> bool {
    let parsed = CstRootNode::parse(settings, &Default::default()).ok();
    let Some(settings) = parsed.and_then(|root| root.to_serde_value()) else {
        return false;
    };

    let groups = settings["hooks"][point].as_array().into_iter().flatten();
    let mut hooks = groups
        .filter(|group| may_match(group["matcher"].as_str().unwrap_or_default(), tool))
        .flat_map(|group| group["hooks"].as_array().into_iter().flatten());
    hooks.any(|hook| {
        !hook["command"]
            .as_str()
            .is_some_and(|command| command.contains("git-plan hook "))
    })
}

/// A matcher that is more than a list of names may match anything.
fn may_match(matcher: &str, tool: &str) -> bool {
    let is_name = |name: &str| {
        name.chars()
            .all(|char| char.is_alphanumeric() || char == '_')
    };
    let mut names = matcher.split('|');
    names.any(|name| !is_name(name) || tool.contains(name))
}
