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

const USAGE: &str = "Usage: git plan [COMMAND] [--session NAME] [--json] [--color[=WHEN]]\n";

const MORE_HELP: &str = "\
With no command it is `status`. `git plan COMMAND -h` explains one, and
`git plan manual --install` makes `git plan --help` work.
";

pub fn overview(look: &Look) -> String {
    let cli = Cli::described();
    let mut paragraphs = vec![about(&cli) + "\n", USAGE.to_owned()];

    for (title, commands) in commands::groups(&cli) {
        let mut group = look.line(Ink::Strong, title);
        for command in commands {
            let name = look.paint(Ink::Code, format!("  {:<17}", command.get_name()));
            group += &look.hang(&name, &about(command));
        }
        paragraphs.push(group);
    }

    paragraphs.push(examples(look));
    paragraphs.push(MORE_HELP.to_owned());
    paragraphs.join("\n")
}

fn about(command: &clap::Command) -> String {
    command
        .get_about()
        .map(ToString::to_string)
        .unwrap_or_default()
}

fn examples(look: &Look) -> String {
    let mut out = look.line(Ink::Strong, "Examples");
    for (command, purpose) in EXAMPLES {
        let purpose = look.paint(Ink::Faint, format!("# {purpose}"));
        out += &format!("  {command:<39}{purpose}\n");
    }
    out
}
