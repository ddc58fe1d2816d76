//! `git plan setup`

use super::hook::host_parser;
use crate::base::text::printable;
use crate::hosts::Host;
use crate::hosts::setup::{self, FileOutcome, Setup};
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::{Ink, Look};

/// Connect an agent host: hooks, the MCP server and instructions
///
/// Everything else in the host's files is kept as it is. Running it again changes nothing.
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = host_parser())]
    host: &'static dyn Host,
    /// Undo it
    #[arg(long)]
    remove: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let repo = &context.workspace()?.repo;
        let setup = if self.remove {
            setup::remove(repo, self.host)?
        } else {
            setup::install(repo, self.host)?
        };
        context.report(&setup, |look, setup| view(look, self.host, setup))
    }
}

fn view(look: &Look, host: &dyn Host, setup: &Setup) -> String {
    let title = host.title();
    let is_unchanged = setup
        .files
        .iter()
        .all(|file| matches!(file.change, FileOutcome::Unchanged));
    if setup.removed && is_unchanged {
        return format!("Nothing to remove: git plan is not set up in {title}.\n");
    }

    let mut out = if setup.removed {
        format!("Removed git plan from {title}.\n")
    } else {
        format!("Set up {title}.\n")
    };

    for file in &setup.files {
        let (ink, change, why) = match file.change {
            FileOutcome::Created => (Ink::Good, "created", ""),
            FileOutcome::Updated => (Ink::Good, "updated", ""),
            FileOutcome::Deleted => (Ink::Good, "deleted", ""),
            FileOutcome::Unchanged => (Ink::Faint, "unchanged", ""),
            FileOutcome::Shared => (Ink::Faint, "kept", " (another host or clone uses it)"),
        };
        let change = look.paint(ink, format!("{change:<9}"));
        let path = file.path.to_string_lossy();
        out += &format!("  {change} {}{why}\n", printable(&path));
    }
    if setup.removed {
        return out;
    }

    if !setup.on_path {
        let warning = "git-plan is not on PATH; until it is, the agent's tool calls are denied";
        out += &look.warning(warning);
    }

    let next = format!(
        "{}. `git plan doctor` then shows whether the guard runs.",
        host.first_use()
    );
    out + &look.hang(&look.paint(Ink::Faint, "Next: "), &next)
}
