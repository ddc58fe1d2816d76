//! `git plan setup`

use crate::base::text::printable;
use crate::hosts::hook::Host;
use crate::hosts::setup::{Change, Setup};
use crate::ui::cli::{Context, Outcome};
use crate::ui::render::{Ink, Look};

/// Connect an agent host: hooks, the MCP server and instructions
///
/// Everything else in the host's files is kept as it is. Running it again changes nothing.
#[derive(clap::Args)]
pub struct Args {
    host: Host,
    /// Undo it
    #[arg(long)]
    remove: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> Outcome {
        let repo = &context.workspace()?.repo;
        let setup = if self.remove {
            repo.remove_set_up(self.host)
        } else {
            repo.set_up(self.host)
        }?;
        context.report(&setup, view)
    }
}

fn view(look: &Look, setup: &Setup) -> String {
    let host = setup.host.title();
    let mut out = if setup.removed {
        format!("Removed git plan from {host}.\n")
    } else {
        format!("Set up {host}.\n")
    };
    for file in &setup.files {
        let (ink, change, why) = match file.change {
            Change::Created => (Ink::Good, "created", ""),
            Change::Updated => (Ink::Good, "updated", ""),
            Change::Deleted => (Ink::Good, "deleted", ""),
            Change::Unchanged => (Ink::Faint, "unchanged", ""),
            Change::Shared => (Ink::Faint, "kept", " (another host or clone uses it)"),
        };
        out += &format!(
            "  {} {}{why}\n",
            look.paint(ink, format!("{change:<9}")),
            printable(&file.path.to_string_lossy())
        );
    }
    if setup.removed {
        return out;
    }
    if !setup.on_path {
        out += &look
            .warning("git-plan is not on PATH; until it is, the agent's tool calls are denied");
    }
    let next = format!(
        "{}. `git plan doctor` then shows whether the guard runs.",
        setup.host.first_use()
    );
    out + &look.hang(&look.paint(Ink::Faint, "Next: "), &next)
}
