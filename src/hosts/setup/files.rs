//! The files that each host reads, and our part of each.

use std::path::{Path, PathBuf};

use super::edit::Part;
use crate::hosts::hook::Host;

/// One file to edit. The first of a host's files holds its hooks.
pub struct Target {
    pub path: PathBuf,
    pub part: Part,
}

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../../../templates/hosts/", $name))
    };
}

const INSTRUCTIONS: Part = Part::Block {
    start: "<!-- git plan: start -->",
    body: template!("instructions.md"),
    end: "<!-- git plan: end -->",
};
const EXCLUDED: Part = Part::Block {
    start: "# git plan: start",
    body: "/.claude/settings.local.json\n",
    end: "# git plan: end",
};

/// The files of `host`, for the worktree at `root` of the repository in `git_dir`.
pub fn targets(host: Host, root: &Path, git_dir: &Path) -> Vec<Target> {
    let json = |template| settings(host, template);
    let first_of = |names: &[&str], otherwise: &str| {
        names
            .iter()
            .map(|name| root.join(name))
            .find(|path| path.exists())
            .unwrap_or_else(|| otherwise.into())
    };
    let main_root = git_dir
        .parent()
        .filter(|_| git_dir.ends_with(".git"))
        .unwrap_or(root);
    let files: Vec<(PathBuf, Part)> = match host {
        // Started in a subdirectory, it does not load the shared `settings.json`. The personal file
        // of the main worktree serves the linked ones too.
        Host::Claude => vec![
            (
                main_root.join(".claude/settings.local.json"),
                json(template!("claude.json")),
            ),
            (".mcp.json".into(), json(template!("mcp.json"))),
            // A new CLAUDE.md would hide an AGENTS.md from it.
            (
                first_of(&["CLAUDE.md", ".claude/CLAUDE.md"], "AGENTS.md"),
                INSTRUCTIONS,
            ),
            (git_dir.join("info/exclude"), EXCLUDED),
        ],
        Host::Codex => vec![
            (".codex/hooks.json".into(), json(template!("codex.json"))),
            (
                ".codex/config.toml".into(),
                Part::Toml(template!("codex.toml")),
            ),
            ("AGENTS.md".into(), INSTRUCTIONS),
        ],
        // Started in a subdirectory, it loads only the user's settings.
        Host::Gemini => vec![
            (
                host.user_dir()
                    .unwrap_or_else(|| ".gemini".into())
                    .join("settings.json"),
                json(template!("gemini.json")),
            ),
            ("GEMINI.md".into(), INSTRUCTIONS),
        ],
        Host::Opencode => vec![
            (
                ".opencode/plugins/git-plan.js".into(),
                Part::Whole(template!("opencode.js")),
            ),
            (
                first_of(&["opencode.jsonc"], "opencode.json"),
                json(template!("opencode.json")),
            ),
            ("AGENTS.md".into(), INSTRUCTIONS),
        ],
        Host::Cursor => vec![
            (".cursor/hooks.json".into(), json(template!("cursor.json"))),
            (".cursor/mcp.json".into(), json(template!("mcp.json"))),
            ("AGENTS.md".into(), INSTRUCTIONS),
        ],
        Host::Copilot => vec![
            (
                ".github/hooks/git-plan.json".into(),
                json(template!("copilot.json")),
            ),
            (".github/mcp.json".into(), json(template!("mcp.json"))),
            (".github/copilot-instructions.md".into(), INSTRUCTIONS),
        ],
    };
    files
        .into_iter()
        .map(|(path, part)| Target {
            path: root.join(path),
            part,
        })
        .collect()
}

/// A JSON template, with `"$GUARD"` and `"$NOTIFY"` filled in.
fn settings(host: Host, template: &str) -> Part {
    let quoted = |line: String| serde_json::Value::from(line).to_string();
    let text = template
        .replace("\"$GUARD\"", &quoted(guard(host)))
        .replace("\"$NOTIFY\"", &quoted(notify(host)));
    // Tests parse every template.
    Part::Json(serde_json::from_str(&text).unwrap_or_default())
}

/// The shell command before each tool call. Any failure denies, and so does a missing program,
/// except in a clone that never relied on the guard, such as a teammate's.
fn guard(host: Host) -> String {
    let name = host.name();
    let pass = if host == Host::Cursor {
        r#" else echo '{"permission":"allow"}';"#
    } else {
        ""
    };
    format!(
        "{}if command -v git-plan >/dev/null; then git-plan hook {name} || exit 2; elif {}; then echo \
         \"git-plan is not on PATH. Install it, or delete $pulse to work unguarded.\" >&2; exit 2;{pass} fi",
        only_here(host),
        relies_on_guard(host),
    )
}

/// The shell command for every other event, which never holds the host up.
fn notify(host: Host) -> String {
    format!(
        "{}command -v git-plan >/dev/null && git-plan hook {} || true",
        only_here(host),
        host.name()
    )
}

/// Hooks in the user's settings run in every directory, and only some have asked for them.
fn only_here(host: Host) -> String {
    if host == Host::Gemini {
        format!("{} || exit 0; ", relies_on_guard(host))
    } else {
        String::new()
    }
}

fn relies_on_guard(host: Host) -> String {
    format!(
        "pulse=$(git rev-parse --git-common-dir 2>/dev/null)/plan/hooks/{}; [ -e \"$pulse\" ]",
        host.name()
    )
}
