//! `git plan next`

use crate::model::plan::StepId;
use crate::model::session::AgentName;
use crate::ops::work::{self, Claim, Next, Reach};
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::{Look, outcome};

/// Show the steps that are ready, or claim one
///
/// Agents that claim their steps never get the same one. In a session that has been synced, a claim
/// holds only once the remote has taken it, so this is true across machines too. A claimed step's command
/// is tried once, and should fail.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").args(["claim", "take_over", "release"]))]
pub struct Args {
    /// Take the first ready step, so that nobody else is given it
    #[arg(long)]
    claim: bool,
    /// Take step N, whoever holds it
    #[arg(long, value_name = "N")]
    take_over: Option<StepId>,
    /// Make step N ready again
    #[arg(long, value_name = "N")]
    release: Option<StepId>,
    /// Who claims it [default: GIT_PLAN_AGENT, a linked worktree's name, or `default`]
    #[arg(long, value_name = "NAME", requires = "change")]
    agent: Option<AgentName>,
    /// Do not ask the remote
    #[arg(long, requires = "change")]
    local: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let claim = if let Some(step) = self.take_over {
            Claim::TakeOver(step, workspace.agent(self.agent)?)
        } else if let Some(step) = self.release {
            Claim::Release(step)
        } else if self.claim {
            Claim::Next(workspace.agent(self.agent)?)
        } else {
            return context.report(&work::ready_steps(workspace)?, outcome::next);
        };

        let reach = if self.local {
            Reach::Local
        } else {
            Reach::Shared
        };
        let next = work::change_claim(workspace, &claim, reach, &mut ())?;
        context.report(&next, |look, next| claim_view(look, &claim, next))
    }
}

fn claim_view(look: &Look, claim: &Claim, next: &Next) -> String {
    let agent = match claim {
        Claim::Release(step) => return format!("Released step {step}.\n"),
        Claim::Next(agent) | Claim::TakeOver(_, agent) => agent,
    };

    let steps = outcome::next(look, next);
    match next.steps.as_slice() {
        [claimed] => format!("Claimed step {} for {agent}.\n{steps}", claimed.id),
        _ => steps,
    }
}
