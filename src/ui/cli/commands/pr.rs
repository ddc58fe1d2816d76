//! `git plan pr`

use super::sync::attended;
use crate::base::error::Result;
use crate::base::text::{counted, listed};
use crate::model::session::SessionName;
use crate::ops::Workspace;
use crate::ops::pull_requests::{self, Proposed, PullOptions, PullRequestAction, PulledReview};
use crate::ops::sessions::{self, Which};
use crate::ops::sync::{self, SyncOptions};
use crate::system::signing::ApproverKey;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::{self, Ink, Look, status};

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
        let remote = sync::remote_named(&workspace.repo, self.remote.as_deref())?;
        let session = workspace.session()?.name;

        if self.pull {
            return self.pull_review(context, remote, session);
        }

        // Nothing is published unless there is a plan to review.
        sessions::show(workspace, None, Which::Plan)?;
        let workspace = sync_session(context, remote, session)?;
        context.report(&pull_requests::propose(&workspace, remote)?, proposed)
    }

    fn pull_review(&self, context: &Context, remote: &str, session: SessionName) -> CommandResult {
        let delegate = match &self.delegate {
            Some(key) => Some(ApproverKey::find(key)?),
            None => None,
        };
        let options = PullOptions {
            from: &self.from,
            delegate: delegate.as_ref(),
        };

        let workspace = sync_session(context, remote, session)?;
        let before = workspace.session()?.tip;
        let mut review = pull_requests::pull_review(&workspace, remote, &options)?;

        let session = workspace.session()?;
        if session.tip != before {
            review.status = sync_session(context, remote, session.name)?.status()?;
        }
        context.report(&review, pulled)
    }
}

/// Syncs `session`, and opens it under the policy and the name that it then has.
fn sync_session(context: &Context, remote: &str, session: SessionName) -> Result<Workspace> {
    let options = SyncOptions {
        only: Some(session.clone()),
        ..SyncOptions::default()
    };
    let synced = attended(context, Some(remote), options)?;
    context.tell(&render::sync::set_aside(&context.aside_look(), &synced));

    let synced = synced.whole()?;
    let name = match synced.kept().find(|kept| kept.followed) {
        Some(kept) => kept.fork.clone(),
        None => session,
    };
    Ok(Workspace {
        chosen: Some(name),
        ..context.open()?
    })
}

fn proposed(look: &Look, proposed: &Proposed) -> String {
    let url_line = match &proposed.url {
        Some(url) => look.paint(Ink::Code, url) + "\n",
        None => String::new(),
    };

    let verb = match proposed.action {
        PullRequestAction::Opened => "Opened",
        PullRequestAction::Updated => "Updated",
        PullRequestAction::Unchanged => "Up to date:",
        PullRequestAction::Manual => return left_to_the_user(proposed, &url_line),
    };
    format!("{verb} {url_line}{}", look.next("git plan pr --pull"))
}

fn left_to_the_user(proposed: &Proposed, url_line: &str) -> String {
    let session = &proposed.session;
    let reason = proposed.reason.as_deref().unwrap_or_default();

    format!(
        "Pushed plan/{session}. Open its pull request yourself, since {reason}.\n\
         {url_line}\n{}\n\n{}\n",
        proposed.title, proposed.body
    )
}

fn pulled(look: &Look, review: &PulledReview) -> String {
    let PulledReview { url, brought, .. } = review;

    let mut out = match brought.comments.len() {
        0 => format!("No new comments in {url}\n"),
        count => format!("{} from {url}\n", counted(count, "new comment")),
    };
    for comment in &brought.comments {
        out += &look.hang("  ", &status::comment(comment));
    }

    if !brought.outsiders.is_empty() {
        let outsiders = listed(&Vec::from_iter(&brought.outsiders));
        let left_out = format!(
            "Left out, as from outside the team: {outsiders}. `--from LOGIN` takes theirs too."
        );
        out += &look.hang("", &left_out);
    }

    for approval in &review.delegated {
        let login = &approval.login;
        out += &match &approval.reason {
            None => format!("{} for {login}.\n", look.paint(Ink::Good, "Signed")),
            Some(reason) => format!("Not signed for {login}: {reason}.\n"),
        };

        if approval.without_own_commands {
            out += &look.warning(&format!(
                "the description did not show {login} the plan's own commands, so they will not run."
            ));
        }
    }
    out + &render::next::line(look, &review.status)
}
