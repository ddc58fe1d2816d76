//! `git plan list`

use schemars::JsonSchema;
use serde::Serialize;

use crate::git;
use crate::git::ListedSession;
use crate::model::session::{Outcome as Closing, PlanRef, Progress, SessionName};
use crate::ops::sessions;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render;

/// List the sessions
///
/// Those that only a remote has are listed as they were last fetched.
#[derive(clap::Args)]
pub struct Args {
    /// Only those with this text in a title, a body or a step
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// The archived sessions instead
    #[arg(long, conflicts_with = "all")]
    archived: bool,
    /// The archived sessions too
    #[arg(long)]
    all: bool,
    /// Leave out the sessions that only a remote has
    #[arg(long)]
    local: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let mut listed = git::list_sessions(&workspace.repo, self.archived)?;
        if self.all {
            listed.extend(git::list_sessions(&workspace.repo, true)?);
        }
        let mut remote_only = if self.archived || self.local {
            Vec::new()
        } else {
            git::list_remote_sessions(&workspace.repo)?
        };

        if let Some(text) = &self.search {
            listed = sessions::search(workspace, listed, text);
            for (_, sessions) in &mut remote_only {
                *sessions = sessions::search(workspace, std::mem::take(sessions), text);
            }
        }
        remote_only.retain(|(_, sessions)| !sessions.is_empty());

        let current = git::current_session_name(&workspace.repo).ok().flatten();
        let mut sessions: Vec<_> = listed
            .iter()
            .map(|one| Row::new(one, current.as_ref()))
            .collect();
        for (remote, listed) in &remote_only {
            sessions.extend(listed.iter().map(|one| Row {
                remote: Some(remote),
                ..Row::new(one, None)
            }));
        }

        context.report_paged(&Answer { sessions }, |look, _| {
            let mut tables = Vec::new();
            if !listed.is_empty() {
                tables.push(render::sessions::table(look, &listed, current.as_ref()));
            }
            for (remote, listed) in &remote_only {
                tables.push(render::sessions::remote_table(look, remote, listed));
            }

            match (tables.is_empty(), self.search) {
                (true, Some(_)) => "No session matches.\n".to_owned(),
                (true, None) => format!("No sessions.\n{}", look.next("git plan enter GOAL")),
                (false, _) => tables.join("\n"),
            }
        })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Answer<'a> {
    sessions: Vec<Row<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Row<'a> {
    session: &'a SessionName,
    /// `invalid` for a history that does not replay; `error` then says why.
    phase: &'static str,
    plan: Option<&'a PlanRef>,
    progress: Progress,
    goal: Option<&'a str>,
    /// The plan that closed last, and how, while the session is idle.
    last: Option<&'a PlanRef>,
    outcome: Option<Closing>,
    current: bool,
    archived: bool,
    /// The remote that has the session, if this clone does not.
    remote: Option<&'a str>,
    error: Option<String>,
}

impl<'a> Row<'a> {
    fn new(
        ListedSession { session, brief }: &'a ListedSession,
        current: Option<&SessionName>,
    ) -> Self {
        let (error, brief) = (
            brief.as_ref().err().map(ToString::to_string),
            brief.as_ref().ok(),
        );
        Self {
            session: &session.name,
            phase: brief.map_or("invalid", |brief| brief.phase.name()),
            plan: brief.and_then(|brief| brief.plan.as_ref()),
            progress: brief.map(|brief| brief.progress).unwrap_or_default(),
            goal: brief.and_then(|brief| brief.goal.as_deref()),
            last: brief.and_then(|brief| brief.last.as_ref()),
            outcome: brief.and_then(|brief| brief.outcome),
            current: current == Some(&session.name) && !session.archived,
            archived: session.archived,
            remote: None,
            error,
        }
    }
}
