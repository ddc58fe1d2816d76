//! `git plan archive`

use serde_json::json;

use crate::base::text;
use crate::git::{self, StoreError};
use crate::model::session::SessionName;
use crate::ops::sessions;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::Look;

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
        if self.undo {
            return self.bring_back(context);
        }

        let workspace = context.workspace()?;
        let names = if self.finished {
            sessions::archive_finished(workspace)?
        } else {
            vec![sessions::archive(workspace, self.name.as_ref())?]
        };
        context.report(&json!({"archived": names}), |look, _| view(look, &names))
    }

    fn bring_back(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let current = git::current_session_name(&workspace.repo)?;
        let named = self.name.or(workspace.chosen.clone());
        let name = named.or(current).ok_or(StoreError::NoSession)?;

        sessions::unarchive(workspace, &name)?;
        context.report_line(
            &json!({"restored": [name]}),
            &format!("Brought back {name}."),
        )
    }
}

fn view(look: &Look, archived: &[SessionName]) -> String {
    if archived.is_empty() {
        return "No session has finished.\n".to_owned();
    }

    let names = text::listed(archived);
    look.paragraph(&format!(
        "Archived {names}. `git plan archive --undo NAME` brings one back."
    ))
}
