//! Looking across sessions for words in their plans.

use serde::{Deserialize, Serialize};

use super::records::{PlanRecord, plan_records, survey_plans};
use crate::base::error::Result;
use crate::git::{ListedSession, Repo};
use crate::model::session::{ObjectId, Progress};

/// One of the plans that a session has had.
#[derive(Serialize, Deserialize)]
pub struct SessionPlan {
    pub title: String,
    pub goal: String,
    /// Its phase if it is live, else its outcome.
    pub state: String,
    pub progress: Progress,
    /// Whether the session has gone on to another goal.
    pub is_earlier: bool,
    /// The event that closed it, and its time in seconds since 1970.
    pub closed_by: Option<ObjectId>,
    pub closed_at: Option<i64>,
    /// Its body in lower case, for a search.
    pub text: String,
}

impl SessionPlan {
    fn of(listed: &ListedSession, record: PlanRecord) -> Self {
        let brief = listed.brief.as_ref().ok();
        let latest = brief.and_then(|brief| brief.plan.as_ref().or(brief.last.as_ref()));

        Self {
            title: record.plan.title.to_string(),
            is_earlier: latest.is_none_or(|latest| latest.id != record.plan.id),
            progress: Progress {
                done: record.steps.iter().filter(|step| step.is_done()).count(),
                total: record.steps.len(),
            },
            goal: record.goal,
            state: record.state.to_owned(),
            closed_by: record.work.closed_by,
            closed_at: record.work.closed_at,
            text: record.body.to_lowercase(),
        }
    }
}

/// Oldest first.
pub fn plans_of(repo: &Repo, listed: &ListedSession) -> Vec<SessionPlan> {
    let records = plan_records(repo, listed).into_iter();
    records
        .map(|record| SessionPlan::of(listed, record))
        .collect()
}

/// What `keep` makes of each session's plans, which it gets oldest first. `remote` is the one that
/// has the sessions, if this clone does not.
pub fn with_plans<'a, R>(
    repo: &Repo,
    remote: Option<&str>,
    sessions: &'a [ListedSession],
    keep: impl FnMut(&'a ListedSession, Vec<SessionPlan>) -> R,
) -> Result<Vec<R>> {
    let subject = format!("plans {}", remote.unwrap_or_default());
    survey_plans(repo, &subject, sessions, SessionPlan::of, keep)
}

/// Those of `sessions` that have `text`, in any letter case, in their name, their goal or any of their plans.
pub fn search(
    repo: &Repo,
    remote: Option<&str>,
    mut sessions: Vec<ListedSession>,
    text: &str,
) -> Result<Vec<ListedSession>> {
    let wanted = text.to_lowercase();
    let found = with_plans(repo, remote, &sessions, |listed, plans| {
        mentions(listed, &plans, &wanted)
    })?;

    let mut found = found.into_iter();
    sessions.retain(|_| found.next() == Some(true));
    Ok(sessions)
}

/// `wanted` is in lower case.
fn mentions(listed: &ListedSession, plans: &[SessionPlan], wanted: &str) -> bool {
    let has = |text: &str| text.to_lowercase().contains(wanted);
    let goal = listed
        .brief
        .as_ref()
        .ok()
        .and_then(|brief| brief.goal.as_deref());
    if has(listed.session.name.as_str()) || goal.is_some_and(has) {
        return true;
    }

    plans
        .iter()
        .any(|plan| has(&plan.title) || plan.text.contains(wanted))
}
