//! `git plan web`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Serialize;

use crate::base::text::counted;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::Ink;
use crate::ui::web::{self, PageAddress, PageServer, View, passphrase};

/// Read, comment on and sign plans in a browser
///
/// Serves the review page on this machine only, until you stop it. It opens at the plan that awaits your
/// decision, or else at the board. Started by an agent, it is read-only.
#[derive(clap::Args)]
pub struct Args {
    /// Write static, read-only pages to this folder instead; with --session, only that session's
    #[arg(long, value_name = "DIR", conflicts_with_all = ["port", "no_open"])]
    export: Option<PathBuf>,
    /// Listen on this port instead of a free one
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the address without opening a browser
    #[arg(long)]
    no_open: bool,
}

#[derive(Serialize)]
struct Serving {
    url: String,
    read_only: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let Some(folder) = &self.export else {
            return self.serve(context);
        };
        context.report(
            &web::export(context.workspace()?, folder)?,
            |_, exported| {
                format!(
                    "Wrote {}. Open {}\n",
                    counted(exported.pages, "page"),
                    exported.index.display()
                )
            },
        )
    }

    fn serve(&self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let is_waiting = || {
            workspace
                .status()
                .is_ok_and(|status| status.awaits_decision())
        };
        let first = match workspace.session_if_any()? {
            Some(session) if workspace.chosen.is_some() || is_waiting() => {
                PageAddress::of(View::Plan, Some(session.name))
            }
            _ => PageAddress::default(),
        };
        let person = workspace.caller.person("decide on a plan").ok();
        let server = PageServer::start(workspace, self.port.unwrap_or(0), person)?;
        let serving = Serving {
            url: server.url(&first),
            read_only: person.is_none(),
        };
        context.report(&serving, |look, serving| {
            format!("{}\n", look.paint(Ink::Code, &serving.url))
        })?;
        if !context.json() {
            context.tell(if serving.read_only {
                "Read-only, since an agent started it. Ctrl-C stops it.\n"
            } else {
                "Keep this address from your agent: whoever has it acts as you. Ctrl-C stops it.\n"
            });
        }
        if !self.no_open {
            server.open(first)?;
        }
        server.run();
        Ok(ExitCode::SUCCESS)
    }
}

/// Answers `ssh-keygen`, if that is who runs this program, in place of any command.
pub fn shortcut() -> Option<ExitCode> {
    let socket = std::env::var_os(passphrase::SOCKET)?;
    Some(if passphrase::relay(Path::new(&socket)).is_ok() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
