//! Looking across sessions: for words in their plans, for the plans behind a file, and for forks.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;

use super::inspect::{self, LogEntry};
use crate::base::error::Result;
use crate::git::{self, ListedSession, Repo};
use crate::model::plan::{Plan, paths};
use crate::model::session::{Approval, ObjectId, PlanRef, SessionName, State, StepStatus};
use crate::ops::Workspace;

/// A plan as its session last saw it.
#[derive(Serialize, schemars::JsonSchema)]
pub struct PlanRecord {
    pub session: SessionName,
    /// The remote that has the session, if this clone does not.
    pub remote: Option<String>,
    pub plan: PlanRef,
    /// Its phase if it is live, else its outcome.
    pub state: &'static str,
    /// The people whose approvals count.
    pub approvers: Vec<String>,
    /// Whether their approvals count only under an earlier policy or key.
    pub earlier_policy: bool,
    pub steps: Vec<StepStatus>,
    #[serde(skip)]
    file: Arc<Plan>,
}

impl PlanRecord {
    /// The live plan of `state`. `None` if there is none, or if its file is broken.
    fn live(session: &SessionName, state: &State) -> Option<Self> {
        let revision = state.plan()?;
        Some(Self {
            session: session.clone(),
            remote: None,
            plan: revision.into(),
            state: state.phase().name(),
            approvers: counted_names(state.approvals()),
            earlier_policy: false,
            steps: state.steps(),
            file: revision.plan.clone().ok()?,
        })
    }

    /// The plan that `state` closed last.
    fn closed(session: &SessionName, state: &State) -> Option<Self> {
        let (closed, revision) = state.last()?;
        Some(Self {
            session: session.clone(),
            remote: None,
            plan: revision.into(),
            state: closed.outcome.name(),
            approvers: counted_names(&closed.approvals),
            earlier_policy: closed.earlier_policy,
            steps: closed.steps.clone(),
            file: revision.plan.clone().ok()?,
        })
    }

    /// The commit that finished each step.
    fn evidence(&self) -> Vec<Option<ObjectId>> {
        let commit = |step: &StepStatus| step.evidence.as_ref()?.commit;
        self.steps.iter().map(commit).collect()
    }
}

fn counted_names(approvals: &[Approval]) -> Vec<String> {
    let counted = approvals.iter().filter(|approval| approval.counted);
    counted.map(|approval| approval.by.clone()).collect()
}

/// An event among all sessions' events.
#[derive(Serialize)]
pub struct ForkNode {
    #[serde(flatten)]
    pub entry: LogEntry,
    /// The event before it.
    pub parent: Option<ObjectId>,
    /// The sessions whose newest event it is.
    pub sessions: Vec<SessionName>,
}

/// Those of `sessions` that have `text`, in any letter case, in their name, their goal or any of their plans.
pub fn search(
    workspace: &Workspace,
    mut sessions: Vec<ListedSession>,
    text: &str,
) -> Vec<ListedSession> {
    let wanted = text.to_lowercase();
    sessions.retain(|listed| mentions(&workspace.repo, listed, &wanted));
    sessions
}

/// `wanted` is in lower case.
fn mentions(repo: &Repo, listed: &ListedSession, wanted: &str) -> bool {
    let has = |text: &str| text.to_lowercase().contains(wanted);
    let goal = listed
        .brief
        .as_ref()
        .ok()
        .and_then(|brief| brief.goal.as_deref());
    if has(listed.session.name.as_str()) || goal.is_some_and(has) {
        return true;
    }

    plan_records(repo, listed)
        .iter()
        .any(|record| has(record.file.title().as_str()) || has(record.file.body()))
}

/// The plans that name `path`, from the repository's root, each with only the steps that do.
pub fn why(workspace: &Workspace, path: &str) -> Result<Vec<PlanRecord>> {
    let repo = &workspace.repo;
    let path = paths::normalize(path)?;

    let mut places = vec![
        (None, git::list_sessions(repo, false)?),
        (None, git::list_sessions(repo, true)?),
    ];
    for (remote, sessions) in git::list_remote_sessions(repo)? {
        places.push((Some(remote), sessions));
    }

    let mut found = Vec::new();
    let mut seen = HashSet::new();
    for (remote, sessions) in places {
        let records = sessions
            .iter()
            .flat_map(|listed| plan_records(repo, listed));
        for mut record in records {
            record.steps.retain(|step| names(&step.files, &path));
            let outline = record.file.outline();
            let is_named = !record.steps.is_empty()
                || names(&outline.files_to_create, &path)
                || names(&outline.files_to_modify, &path);

            // Forks repeat what happened before they parted.
            let identity = (
                record.plan.digest,
                record.state,
                record.approvers.clone(),
                record.evidence(),
            );
            if is_named && seen.insert(identity) {
                record.remote = remote.map(str::to_owned);
                found.push(record);
            }
        }
    }
    Ok(found)
}

/// Whether one of `patterns` covers `path`, or lies inside it.
fn names(patterns: &[String], path: &str) -> bool {
    let folder = format!("{path}/");
    let is_inside = patterns
        .iter()
        .filter_map(|pattern| paths::normalize(pattern).ok())
        .any(|pattern| path.is_empty() || pattern.starts_with(&folder));
    is_inside || paths::Patterns::new(patterns).covers(path)
}

/// The events of every session that replays, each once, parents before their children.
pub fn fork_tree(workspace: &Workspace) -> Result<Vec<ForkNode>> {
    let mut nodes = Vec::new();
    let mut positions = HashMap::new();
    for listed in git::list_sessions(&workspace.repo, false)? {
        if listed.brief.is_err() {
            continue;
        }

        let mut previous = None;
        for entry in inspect::log(workspace, listed.session.tip)? {
            let commit = entry.commit;
            if let Entry::Vacant(position) = positions.entry(commit) {
                position.insert(nodes.len());
                nodes.push(ForkNode {
                    entry,
                    parent: previous,
                    sessions: Vec::new(),
                });
            }
            previous = Some(commit);
        }

        if let Some(newest) = previous {
            nodes[positions[&newest]].sessions.push(listed.session.name);
        }
    }
    Ok(nodes)
}

/// Each of the session's plans, as far as its history replays.
fn plan_records(repo: &Repo, listed: &ListedSession) -> Vec<PlanRecord> {
    // In a partial clone, replaying it would fetch its files over the network.
    if !listed.is_fetched() {
        return Vec::new();
    }
    let Ok(trusted) = git::trusted(repo) else {
        return Vec::new();
    };

    let session = &listed.session;
    let mut records = Vec::new();
    let mut was_live = false;
    let replayed = git::replay(repo, session.tip, trusted, &mut |_, _, state| {
        let is_live = state.head().is_some();
        if was_live && !is_live {
            records.extend(PlanRecord::closed(&session.name, state));
        }
        was_live = is_live;
    });

    if let Ok(state) = replayed {
        records.extend(PlanRecord::live(&session.name, &state));
    }
    records
}
