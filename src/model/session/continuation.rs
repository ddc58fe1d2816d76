//! The prompt that an approval leaves for the agent.

use super::{Approval, Revision};
use crate::base::text::template;

pub(super) fn prompt(revision: &Revision, approvals: &[Approval], with_plan: bool) -> String {
    let approvals: Vec<_> = approvals
        .iter()
        .filter(|approval| approval.counted)
        .collect();
    let plan = revision.plan.as_ref().ok();
    let facts = serde_json::json!({
        "title": revision.title,
        "id": revision.target.id,
        "digest": revision.target.digest,
        "revision": revision.number,
        "approvals": approvals,
        "has_steps": plan.is_some_and(|plan| !plan.steps().is_empty()),
        "markdown": plan.filter(|_| with_plan).map(|plan| plan.body()),
    });
    template::render(
        "implement.md",
        include_str!("../../../templates/prompts/implement.md"),
        &facts,
    )
}
