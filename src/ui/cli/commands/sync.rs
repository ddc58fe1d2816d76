//! `git plan sync`

use std::process::ExitCode;

use crate::base::error::Result;
use crate::ops::sync;
use crate::ops::sync::{Overtaken, Resigner, SyncOptions, Synced};
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::sync as view;

/// Exchange sessions with a remote
///
/// Receives every session, and pushes the current one and those that are already shared, never by force.
/// `--session` exchanges that one alone. Where both sides wrote, the remote's events come first and yours
/// are checked again on top. What no longer fits is kept on a fork. An approval is signed again only if
/// you say so.
#[derive(clap::Args)]
pub struct Args {
    /// The remote's name [default: origin, or else the first]
    remote: Option<String>,
    /// Also push the sessions that have never been shared
    #[arg(long)]
    all: bool,
    /// Exchange todo lists too, merging them item by item
    #[arg(long)]
    todos: bool,
    /// Push again what the remote has deleted or rewound
    #[arg(long)]
    restore: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let only = context.workspace()?.chosen.clone();
        let options = SyncOptions {
            only,
            all: self.all,
            todos: self.todos,
            restore: self.restore,
            ..SyncOptions::default()
        };
        let synced = attended(context, self.remote.as_deref(), options)?;
        context.report(&synced, view::synced)?;
        if !context.json() {
            context.tell(&view::problems(&synced, |error| context.wording(error)));
        }
        let worst = synced
            .problems
            .iter()
            .map(|trouble| trouble.error.advice().class)
            .max();
        Ok(worst.map_or(ExitCode::SUCCESS, |class| ExitCode::from(class as u8)))
    }
}

/// Syncs, asking about approvals if a person is there to be asked.
pub fn attended(
    context: &Context,
    remote: Option<&str>,
    options: SyncOptions<'_>,
) -> Result<Synced> {
    let workspace = context.workspace()?;
    let agrees = |overtaken: &Overtaken<'_>| {
        context.tell(&view::overtaken(&context.aside_look(), overtaken));
        context.confirm(&format!(
            "Approve \"{}\" ({}) again?",
            overtaken.plan.title,
            overtaken.plan.digest.short()
        ))
    };
    let person = workspace
        .caller
        .person("approve a plan")
        .ok()
        .filter(|_| context.is_interactive());
    sync::sync_sessions(
        workspace,
        remote,
        &SyncOptions {
            approver: person.map(|person| Resigner {
                person,
                agrees: &agrees,
            }),
            ..options
        },
    )
}
