//! `git plan manual`

use serde_json::json;

use crate::ui::cli::{CommandResult, Context, manual};

/// Print the manual, or install it so that `git plan --help` works
///
/// Git answers `--help` with a man page, which `cargo install` does not place. `git plan init` installs it too.
#[derive(clap::Args)]
pub struct Args {
    /// Put the man page where `man` looks for this program's
    #[arg(long, conflicts_with = "roff")]
    install: bool,
    /// Print the man page's source instead of Markdown
    #[arg(long)]
    roff: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        if self.install {
            let page = manual::install()?;
            let sentence = format!("Installed {}.", page.display());
            return context.report_line(&json!({"installed": page}), &sentence);
        }

        let text = if self.roff {
            manual::man_page()
        } else {
            manual::markdown()
        };
        context.report_paged(&json!({"manual": text}), |_, _| text)
    }
}
