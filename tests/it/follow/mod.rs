//! The plan follows the work: sessions and their code branches.

mod branches;
mod choosing;
mod teammates;

use serde_json::{Value, json};

use crate::shell::{Run, Shell};

/// The session and the branch that `status` gives, with `-` for none.
fn place(shell: &Shell) -> String {
    let status = shell.status();
    let name = |key: &str| status[key].as_str().unwrap_or("-");
    format!("{} on {}", name("session"), name("branch"))
}

fn hook(shell: &Shell, mut event: Value) -> Run {
    event["cwd"] = json!(shell.cwd);
    shell.plan_with(&["hook", "claude"], event.to_string())
}

/// An agent is about to write `path`.
fn write(shell: &Shell, path: &str) -> Run {
    let event = json!({
        "hook_event_name": "PreToolUse",
        "tool_name": "Write",
        "tool_input": {"file_path": path},
    });
    hook(shell, event)
}

/// What the agent is told with the person's next prompt.
fn prompt(shell: &Shell) -> String {
    let event = json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go on"});
    hook(shell, event).ok().stdout
}

const FIRST_STEP: &str =
    "mkdir -p src; touch src/limit.rs; git plan done 1; git add src; git commit -qm Limit";
