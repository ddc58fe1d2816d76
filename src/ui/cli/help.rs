//! `git plan -h`: the commands in groups, and examples.

use super::{Cli, commands};
use crate::ui::render::{Ink, Look};

const EXAMPLES: [(&str, &str); 5] = [
    ("git plan enter \"Add rate limiting\"", "start planning"),
    ("git plan submit plan.md", "ask for approval"),
    ("git plan approve", "read it and sign it"),
    ("git plan done 1", "run step 1's command"),
    ("git plan complete -m \"Limits are in\"", "close the plan"),
];

pub fn overview(look: &Look) -> String {
    let cli = Cli::described();
    let about = |command: &clap::Command| {
        command
            .get_about()
            .map(ToString::to_string)
            .unwrap_or_default()
    };
    let mut out = format!(
        "{}\n\nUsage: git plan [COMMAND] [--session NAME] [--json] [--color[=WHEN]]\n",
        about(&cli)
    );
    for (group, commands) in commands::groups(&cli) {
        out += &format!("\n{}\n", look.paint(Ink::Strong, group));
        for command in commands {
            out += &look.hang(
                &look.paint(Ink::Code, format!("  {:<17}", command.get_name())),
                &about(command),
            );
        }
    }
    out += &format!("\n{}\n", look.paint(Ink::Strong, "Examples"));
    out.extend(EXAMPLES.map(|(command, what)| {
        format!(
            "  {command:<39}{}\n",
            look.paint(Ink::Faint, format!("# {what}"))
        )
    }));
    out + "\nWith no command it is `status`. `git plan COMMAND -h` explains one, and\n`git plan manual --install` makes `git plan --help` work.\n"
}
