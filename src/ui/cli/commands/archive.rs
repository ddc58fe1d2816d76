//! `git plan archive`

use serde_json::json;

use crate::base::text;
use crate::git;
use crate::git::StoreError;
use crate::model::session::SessionName;
use crate::ops::sessions;
use crate::ui::cli::{CommandResult, Context};

/// Put a session away, out of the list of branches
///
/// It can still be read (`--session NAME`), listed (`list --archived`) and verified.
#[derive(clap::Args)]
pub struct Args {
    /// The session [default: the current one]
    #[arg(value_parser = SessionName::typed)]
    name: Option<SessionName>,
    /// Every session whose plan has closed
    #[arg(long, visible_alias = "all", conflicts_with_all = ["name", "undo"])]
    finished: bool,
    /// Bring the session back
    #[arg(long)]
    undo: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        if self.undo {
            let name = self
                .name
                .or(workspace.chosen.clone())
                .or(git::current_session_name(&workspace.repo)?)
                .ok_or(StoreError::NoSession)?;
            sessions::unarchive(workspace, &name)?;
            return context.report(&json!({"restored": [name]}), |_, _| {
                format!("Brought back {name}.\n")
            });
        }
        let names = if self.finished {
            sessions::archive_finished(workspace)?
        } else {
            vec![sessions::archive(workspace, self.name.as_ref())?]
        };
        context.report(&json!({"archived": names}), |look, _| {
            match names.as_slice() {
                [] => "No session has finished.\n".to_owned(),
                names => look.hang(
                    "",
                    &format!(
                        "Archived {}. `git plan archive --undo NAME` brings one back.",
                        text::listed(names)
                    ),
                ),
            }
        })
    }
}
