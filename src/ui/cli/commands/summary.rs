//! `git plan summary`

use serde_json::json;

use crate::ops::sessions;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::Ink;

/// Print the session's notes, without its lifecycle
#[derive(clap::Args)]
pub struct Args {
    /// Only those since it parted from this session or commit
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// The same as `--since`
    #[arg(value_name = "REV", conflicts_with = "since")]
    fork_point: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let since = self.since.or(self.fork_point);
        let notes = sessions::conversation(context.workspace()?, since.as_deref())?;

        context.report_paged(&json!({"notes": notes}), |look, _| {
            let mut paragraphs = Vec::new();
            for note in &notes {
                let speaker = look.paint(Ink::Strong, format!("{}:", note.speaker()));
                paragraphs.push(format!("{speaker} {}\n", note.text));
            }
            paragraphs.join("\n")
        })
    }
}
