//! `git plan pr`

use super::sync;
use crate::base::error::Result;
use crate::base::text::{counted, listed};
use crate::forge;
use crate::forge::{Delegated, Proposed, PullRequestAction, Pulled, Pulling};
use crate::model::session::SessionName;
use crate::ops::sessions::Which;
use crate::ops::sync::SyncOptions;
use crate::ops::{Workspace, sessions};
use crate::system::signing::ApproverKey;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::{Ink, Look, status, sync as view};

/// Open or update the plan's pull request, or bring in its review
///
/// Syncs the session, then uses `gh`. Without `gh`, it prints the page that opens the pull request, and
/// the text for it.
#[derive(clap::Args)]
pub struct Args {
    /// The remote's name [default: origin, or else the first]
    remote: Option<String>,
    /// Bring in the reviewers' commits and new comments
    #[arg(long)]
    pull: bool,
    /// Also take comments from this login, who is neither a collaborator nor an approver
    #[arg(long, value_name = "LOGIN", requires = "pull")]
    from: Vec<String>,
    /// Sign for approvers who approved on the forge, with this key from the policy's `delegates`
    #[arg(long, value_name = "KEY", requires = "pull")]
    delegate: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let (remote, session) = (
            crate::ops::sync::remote_named(&workspace.repo, self.remote.as_deref())?,
            workspace.session()?.name,
        );
        if !self.pull {
            // Nothing is published unless there is a plan to review.
            sessions::show(workspace, None, Which::Plan)?;
            return context.report(
                &forge::propose(&synced(context, remote, session)?, remote)?,
                proposed,
            );
        }
        let delegate = self
            .delegate
            .as_deref()
            .map(ApproverKey::find)
            .transpose()?;
        let workspace = synced(context, remote, session)?;
        let before = workspace.session()?.tip;
        let mut review = forge::pull_review(
            &workspace,
            remote,
            &Pulling {
                from: &self.from,
                delegate: delegate.as_ref(),
            },
        )?;
        if workspace.session()?.tip != before {
            review.status = synced(context, remote, workspace.session()?.name)?.status()?;
        }
        context.report(&review, pulled)
    }
}

/// The session after a sync, under the policy and the name that it then has.
fn synced(context: &Context, remote: &str, session: SessionName) -> Result<Workspace> {
    let synced = sync::attended(
        context,
        Some(remote),
        SyncOptions {
            only: Some(session.clone()),
            ..SyncOptions::default()
        },
    )?;
    context.tell(&view::set_aside(&context.aside_look(), &synced));
    let moved = synced
        .whole()?
        .sessions
        .into_values()
        .flat_map(|one| one.kept)
        .find(|kept| kept.followed);
    Ok(Workspace {
        chosen: Some(moved.map_or(session, |kept| kept.fork)),
        ..context.open()?
    })
}

fn proposed(
    look: &Look,
    Proposed {
        session,
        action,
        reason,
        url,
        title,
        body,
    }: &Proposed,
) -> String {
    let url = url
        .as_ref()
        .map(|url| look.paint(Ink::Code, url) + "\n")
        .unwrap_or_default();
    let said = match action {
        PullRequestAction::Opened => "Opened",
        PullRequestAction::Updated => "Updated",
        PullRequestAction::Unchanged => "Up to date:",
        PullRequestAction::Manual => {
            let reason = reason.as_deref().unwrap_or_default();
            return format!(
                "Pushed plan/{session}. Open its pull request yourself, since {reason}.\n{url}\n{title}\n\n{body}\n"
            );
        }
    };
    format!("{said} {url}{}", look.next("git plan pr --pull"))
}

fn pulled(
    look: &Look,
    Pulled {
        url,
        brought,
        delegated,
        status,
    }: &Pulled,
) -> String {
    let mut out = match brought.comments.len() {
        0 => format!("No new comments in {url}\n"),
        count => format!("{} from {url}\n", counted(count, "new comment")),
    };
    out.extend(
        brought
            .comments
            .iter()
            .map(|comment| look.hang("  ", &status::comment(comment))),
    );
    if !brought.outsiders.is_empty() {
        let outsiders = listed(&Vec::from_iter(&brought.outsiders));
        out += &look.hang(
            "",
            &format!(
                "Left out, as from outside the team: {outsiders}. `--from LOGIN` takes theirs too."
            ),
        );
    }
    out.extend(
        delegated
            .iter()
            .map(|Delegated { login, reason, .. }| match reason {
                None => format!("{} for {login}.\n", look.paint(Ink::Good, "Signed")),
                Some(reason) => format!("Not signed for {login}: {reason}.\n"),
            }),
    );
    out + &look.next(&status::next_command(status))
}
