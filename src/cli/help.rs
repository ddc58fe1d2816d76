//! `git plan -h`: the commands in groups, and examples.

use super::Cli;
use crate::render::{Ink, Look};

pub const GROUPS: [(&str, &[&str]); 9] = [
    ("Set up", &["tour", "init", "setup", "doctor", "completions", "manual", "schema"]),
    ("Plan", &["enter", "submit", "new", "edit", "import", "lint"]),
    ("Decide", &["approve", "reject", "request-changes", "comment", "cancel", "web"]),
    ("Work", &["wait", "next", "done", "amend", "complete"]),
    ("Look", &["status", "show", "list", "log", "diff", "why"]),
    ("Sessions", &["start", "fork", "switch", "note", "compact", "context", "summary", "export", "archive"]),
    ("Todos", &["todo"]),
    ("Team", &["sync", "pr", "approver", "attach", "verify"]),
    ("Agents", &["mcp", "hook", "exec"]),
];

const EXAMPLES: [(&str, &str); 5] = [
    ("git plan enter \"Add rate limiting\"", "start planning"),
    ("git plan submit plan.md", "ask for approval"),
    ("git plan approve", "read it and sign it"),
    ("git plan done 1", "run step 1's command"),
    ("git plan complete -m \"Limits are in\"", "close the plan"),
];

pub fn overview(look: &Look) -> String {
    let cli = Cli::described();
    let about = |command: &clap::Command| command.get_about().map(ToString::to_string).unwrap_or_default();
    let mut out =
        format!("{}\n\nUsage: git plan [COMMAND] [--session NAME] [--json] [--color[=WHEN]]\n", about(&cli));
    for (group, names) in GROUPS {
        out += &format!("\n{}\n", look.paint(Ink::Strong, group));
        for command in names.iter().filter_map(|name| cli.find_subcommand(name)) {
            out +=
                &look.hang(&look.paint(Ink::Code, format!("  {:<17}", command.get_name())), &about(command));
        }
    }
    out += &format!("\n{}\n", look.paint(Ink::Strong, "Examples"));
    out.extend(
        EXAMPLES.map(|(command, what)| {
            format!("  {command:<39}{}\n", look.paint(Ink::Faint, format!("# {what}")))
        }),
    );
    out + "\nWith no command it is `status`. `git plan COMMAND -h` explains one, and\n`git plan manual --install` makes `git plan --help` work.\n"
}

#[test]
fn every_command_is_in_a_group() {
    for command in Cli::described().get_subcommands().filter(|command| command.get_name() != "help") {
        assert!(
            GROUPS.iter().any(|(_, names)| names.contains(&command.get_name())),
            "{}",
            command.get_name()
        );
    }
}
