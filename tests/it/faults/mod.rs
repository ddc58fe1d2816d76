//! Nothing acknowledged is lost, whatever goes wrong. Each runs briefly unless a variable asks for more.

mod crowd;
mod kills;
mod limits;
mod machine;

use serde_json::json;

use crate::shell::{Run, Shell};

/// The number in the variable `name`, or else `usual`.
pub fn effort(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |number| number.parse().unwrap())
}

/// A repository with one commit on each of git's ways of storing refs.
fn on_each_backend(test: impl Fn(Shell)) {
    for format in ["files", "reftable"] {
        let shell = Shell::empty().person("asha");
        shell.sh(&format!("git init -q --ref-format={format}; git config maintenance.auto false; git commit -q --allow-empty -m Begin"));
        test(shell);
    }
}

fn write_event(shell: &Shell) -> String {
    json!({"hook_event_name": "PreToolUse", "cwd": shell.cwd, "tool_name": "Write", "tool_input": {"file_path": "a"}}).to_string()
}

fn guard(shell: &Shell) -> Run {
    shell.plan_with(&["hook", "claude"], write_event(shell))
}
