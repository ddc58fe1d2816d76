//! `git plan completions`

use serde_json::json;

use crate::ui::cli::{CommandResult, Context};

/// Print a shell's completions, which know session names and step numbers
///
/// Save them where your shell looks:
///   git plan completions bash > ~/.local/share/bash-completion/completions/git-plan
///   git plan completions zsh > "${fpath[1]}/_git-plan"
///   git plan completions fish > ~/.config/fish/conf.d/git-plan.fish
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    shell: CompletedShell,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum CompletedShell {
    Bash,
    Zsh,
    Fish,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let script = match self.shell {
            CompletedShell::Bash => include_str!("../../../../templates/completions/bash"),
            CompletedShell::Zsh => include_str!("../../../../templates/completions/zsh"),
            CompletedShell::Fish => include_str!("../../../../templates/completions/fish"),
        };

        context.report(&json!({"script": script}), |_, _| script.to_owned())
    }
}
