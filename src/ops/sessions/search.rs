//! Looking across sessions: for words in their plans, for the plans behind a file, and for forks.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;

use super::inspect;
use super::inspect::LogEntry;
use crate::base::error::Result;
use crate::git;
use crate::git::ListedSession;
use crate::model::plan::{Plan, paths};
use crate::model::session::{Approval, ObjectId, PlanRef, Revision, SessionName, StepStatus};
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
    pub steps: Vec<StepStatus>,
    #[serde(skip)]
    file: Arc<Plan>,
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
    let has = |text: &str| text.to_lowercase().contains(&wanted);
    sessions.retain(|one| {
        has(one.session.name.as_str())
            || one
                .brief
                .as_ref()
                .is_ok_and(|brief| brief.goal.as_deref().is_some_and(has))
            || plan_records(workspace, one, None)
                .iter()
                .any(|account| has(account.file.title().as_str()) || has(account.file.body()))
    });
    sessions
}

/// The plans that name `path`, from the repository's root, each with only the steps that do.
pub fn why(workspace: &Workspace, path: &str) -> Result<Vec<PlanRecord>> {
    let path = paths::normalize(path)?;
    let folder = format!("{path}/");
    let names = |patterns: &[String]| {
        let inside = |pattern: &String| {
            paths::normalize(pattern)
                .is_ok_and(|pattern| path.is_empty() || pattern.starts_with(&folder))
        };
        patterns.iter().any(inside) || paths::Patterns::new(patterns).covers(&path)
    };

    let mut places = vec![
        (None, git::list_sessions(&workspace.repo, false)?),
        (None, git::list_sessions(&workspace.repo, true)?),
    ];
    for (remote, sessions) in git::list_remote_sessions(&workspace.repo)? {
        places.push((Some(remote), sessions));
    }
    let accounts = places.iter().flat_map(|(remote, sessions)| {
        sessions
            .iter()
            .flat_map(|one| plan_records(workspace, one, *remote))
    });

    let mut found = Vec::new();
    let mut seen = HashSet::new();
    for mut account in accounts {
        account.steps.retain(|step| names(&step.files));
        let outline = account.file.outline();
        let is_named = !account.steps.is_empty()
            || [&outline.files_to_create, &outline.files_to_modify]
                .iter()
                .any(|list| names(list));
        // Forks repeat what happened before they parted.
        let steps: Vec<_> = account
            .steps
            .iter()
            .map(|step| step.evidence.as_ref().map(|done| done.commit))
            .collect();
        if is_named
            && seen.insert((
                account.plan.digest,
                account.state,
                account.approvers.clone(),
                steps,
            ))
        {
            found.push(account);
        }
    }
    Ok(found)
}

/// The events of every session that replays, each once, parents before their children.
pub fn fork_tree(workspace: &Workspace) -> Result<Vec<ForkNode>> {
    let (mut nodes, mut places): (Vec<ForkNode>, HashMap<ObjectId, usize>) = Default::default();
    for ListedSession { session, .. } in git::list_sessions(&workspace.repo, false)?
        .into_iter()
        .filter(|one| one.brief.is_ok())
    {
        let mut parent = None;
        for entry in inspect::log(workspace, session.tip)? {
            let commit = entry.commit;
            places.entry(commit).or_insert_with(|| {
                nodes.push(ForkNode {
                    entry,
                    parent,
                    sessions: Vec::new(),
                });
                nodes.len() - 1
            });
            parent = Some(commit);
        }
        parent
            .into_iter()
            .for_each(|newest| nodes[places[&newest]].sessions.push(session.name.clone()));
    }
    Ok(nodes)
}

/// Each of the session's plans, as far as its history replays.
fn plan_records(
    workspace: &Workspace,
    ListedSession { session, .. }: &ListedSession,
    remote: Option<&str>,
) -> Vec<PlanRecord> {
    let account = |revision: &Revision, state, approvals: &[Approval], steps| {
        let approvers = approvals
            .iter()
            .filter(|approval| approval.counted)
            .map(|approval| approval.by.clone())
            .collect();
        Some(PlanRecord {
            session: session.name.clone(),
            remote: remote.map(str::to_owned),
            plan: revision.into(),
            state,
            approvers,
            steps,
            file: revision.plan.clone().ok()?,
        })
    };
    let (mut accounts, mut was_live) = (Vec::new(), false);
    let end = git::trusted(&workspace.repo).and_then(|trusted| {
        git::replay(&workspace.repo, session.tip, trusted, &mut |_, _, state| {
            let closed = std::mem::replace(&mut was_live, state.head().is_some()) && !was_live;
            let last = state.last().filter(|_| closed);
            accounts.extend(last.and_then(|(last, revision)| {
                account(
                    revision,
                    last.outcome.name(),
                    &last.approvals,
                    last.steps.clone(),
                )
            }));
        })
    });
    accounts.extend(end.ok().and_then(|end| {
        account(
            end.plan()?,
            end.phase().name(),
            end.approvals(),
            end.steps(),
        )
    }));
    accounts
}
