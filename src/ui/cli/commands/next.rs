//! `git plan next`

use crate::model::plan::StepId;
use crate::model::session::AgentName;
use crate::ops::work;
use crate::ops::work::{Claim, Reach};
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::outcome;

/// Show the steps that are ready, or claim one
///
/// Agents that claim their steps never get the same one. In a session that has been synced, a claim
/// holds only once the remote has taken it, so this is true across machines too.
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
        let reach = if self.local {
            Reach::Local
        } else {
            Reach::Shared
        };
        let claim = match (self.take_over, self.release) {
            (Some(step), _) => Claim::TakeOver(step, workspace.agent(self.agent)?),
            (_, Some(step)) => Claim::Release(step),
            _ if self.claim => Claim::Next(workspace.agent(self.agent)?),
            _ => return context.report(&work::ready_steps(workspace)?, outcome::next),
        };
        context.report(
            &work::change_claim(workspace, &claim, reach)?,
            |look, next| match (&claim, &next.steps[..]) {
                (Claim::Release(step), _) => format!("Released step {step}.\n"),
                (Claim::Next(agent) | Claim::TakeOver(_, agent), [step]) => {
                    format!(
                        "Claimed step {} for {agent}.\n{}",
                        step.id,
                        outcome::next(look, next)
                    )
                }
                _ => outcome::next(look, next),
            },
        )
    }
}
