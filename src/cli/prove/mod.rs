//! The commands that tie code to a plan, and say who may approve one.

mod approver;
mod attach;
mod progress;
mod verify;

use std::collections::BTreeSet;

use super::{Context, Outcome};
use crate::plan::{MAX_STEPS, StepId};

#[derive(clap::Subcommand)]
pub enum Command {
    Approver(approver::Args),
    Attach(attach::Args),
    Verify(verify::Args),
}

impl Command {
    pub fn run(self, context: &mut Context) -> Outcome {
        match self {
            Self::Approver(args) => args.run(context),
            Self::Attach(args) => args.run(context),
            Self::Verify(args) => args.run(context),
        }
    }
}

/// Parses a list such as `1,3-5`.
fn step_list(list: &str) -> Result<BTreeSet<StepId>, &'static str> {
    let range = |item: &str| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let (first, last): (StepId, StepId) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
        ((last.checked_sub(first)? as usize) < MAX_STEPS).then_some(first..=last)
    };
    let ranges: Option<Vec<_>> = list.split(',').map(range).collect();
    Ok(ranges.ok_or("expected step numbers, such as 1,3-5")?.into_iter().flatten().collect())
}
