//! `git plan status`

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::git;
use crate::model::session::{Phase, Status};
use crate::ops::sessions::WaitingPlan;
use crate::ops::{Caller, Workspace, review, sessions, work};
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::{self, Ink, Look, next, status};

const LEAST_PAUSE: Duration = Duration::from_millis(500);
/// A pause is this many times as long as a look, so that watching a large repository stays cheap.
const PAUSE_PER_LOOK: u32 = 10;
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Show where the session stands, and what comes next
///
/// While a plan is executing, it also names the files that changed outside the plan, and the steps that
/// are stale. `--short` and `--at` read no working file. With no session, it lists the plans that wait for you.
#[derive(clap::Args, Default)]
pub struct Args {
    /// As it was at this commit; `~2` is two commits back
    #[arg(long, value_name = "REV")]
    at: Option<String>,
    /// One line, for a shell prompt or a status line
    #[arg(short, long)]
    short: bool,
    /// Show it again whenever it changes, until a plan closes
    #[arg(short, long, conflicts_with = "at")]
    watch: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Overview {
    #[serde(flatten)]
    status: Status,
    /// With no session: the plans that wait for the reader's decision, here or as last fetched.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    waiting: Vec<WaitingPlan>,
}

impl Args {
    /// A shell's prompt asks for the one line all the time, so that skips the argument parser.
    pub fn for_prompt(args: &[OsString]) -> Option<Self> {
        let [_, command, flag] = args else {
            return None;
        };

        let is_short = command == "status" && (flag == "--short" || flag == "-s");
        is_short.then(|| Self {
            short: true,
            ..Self::default()
        })
    }

    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        if self.watch {
            return self.watch(context);
        }
        if self.short && self.at.is_none() && !context.json() {
            return context.print(&prompt_line(workspace)?);
        }

        let status = self.read(workspace)?;
        let mut waiting = Vec::new();
        if status.session.is_none() && !self.short && workspace.caller == Caller::Person {
            waiting = sessions::waiting_elsewhere(workspace)?;
            waiting.retain(|plan| plan.is_for_user);
        }

        context.report(
            &Overview { status, waiting },
            |look, overview| match overview.waiting.as_slice() {
                [] => self.view(look, &overview.status),
                plans => render::sessions::waiting(look, plans),
            },
        )
    }

    fn read(&self, workspace: &Workspace) -> Result<Status> {
        if let Some(at) = &self.at {
            return sessions::status_at(workspace, at);
        }

        let mut status = workspace.status()?;
        if !self.short {
            work::inspect(&workspace.repo, &mut status)?;
            review::locate_comments(&workspace.repo, &mut status)?;
        }
        Ok(status)
    }

    fn view(&self, look: &Look, status: &Status) -> String {
        if self.short {
            status::line(status)
        } else if self.at.is_some() {
            status::rows(look, status)
        } else if self.watch && next::is_left_to_agent(look, status) {
            let footer = look.line(Ink::Faint, "It is the agent's turn. Ctrl-C stops watching.");
            status::rows(look, status) + "\n" + &footer
        } else {
            status::status(look, status)
        }
    }

    fn watch(&self, context: &Context) -> CommandResult {
        let mut shown = None;
        let mut under_way = None;
        loop {
            let started = Instant::now();
            // The branch, the settings and the policy may all change.
            let status = self.read(&context.open()?)?;

            let frame = self.frame(context, &status);
            if shown.as_ref() != Some(&frame) {
                context.print(&frame)?;
                shown = Some(frame);
            }

            if status.phase != Phase::Idle {
                under_way = status.session;
            } else if under_way.is_some() && under_way == status.session {
                return Ok(ExitCode::SUCCESS);
            }
            std::thread::sleep(LEAST_PAUSE.max(started.elapsed() * PAUSE_PER_LOOK));
        }
    }

    /// A line of JSON, a whole screen, or a paragraph for a pipe.
    fn frame(&self, context: &Context, status: &Status) -> String {
        if context.json() {
            return format!("{}\n", serde_json::json!(status));
        }

        let view = self.view(&context.look(), status);
        if self.short {
            view
        } else if io::stdout().is_terminal() {
            format!("{CLEAR_SCREEN}{view}")
        } else {
            view + "\n"
        }
    }
}

/// The one line, which takes as long for a plan of any size.
fn prompt_line(workspace: &Workspace) -> Result<String> {
    let Some(session) = workspace.meant_session()? else {
        return Ok(String::new());
    };

    let brief = git::session_brief(&workspace.repo, &session)?;
    Ok(status::brief_line(&session.name, &brief))
}
