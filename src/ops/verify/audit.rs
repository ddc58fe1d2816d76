//! `audit`: which changes of a release were approved, and by whom. The field names are those of `--json`.

use schemars::JsonSchema;
use serde::Serialize;

use super::change::resolve;
use super::error::VerifyError;
use super::finding::Finding;
use super::line::{AsOf, ChangeLine, LineChange};
use super::report::PlanReport;
use super::rules::Ruling;
use crate::base::error::{Error, Result};
use crate::base::text::{self, Digest, Problem};
use crate::git::{self, Repo};
use crate::model::plan::PlanId;
use crate::model::policy::{Key, Trust};
use crate::model::session::{ObjectId, SessionName};
use crate::ops::{Workspace, auto_sync};

#[derive(Serialize, JsonSchema)]
pub struct Audit {
    /// Whether no change failed.
    pub ok: bool,
    /// As it was asked for.
    pub range: String,
    pub from: ObjectId,
    pub to: ObjectId,
    /// One for each change on the first-parent line, oldest first.
    pub changes: Vec<AuditedChange>,
}

#[derive(Serialize, JsonSchema)]
pub struct AuditedChange {
    /// Its last commit on the line.
    pub commit: ObjectId,
    /// All of its commits there, oldest first. A rebase merge leaves several.
    pub commits: Vec<ObjectId>,
    /// Whether only their committer and their files say that `commits` are one change, as after a
    /// fast-forward. A direct push may then be among them.
    pub grouped_by_guess: bool,
    pub subject: String,
    /// The first of `plans`.
    pub plan: Option<PlanId>,
    pub plans: Vec<AuditedPlan>,
    /// Whose approvals of its plans counted.
    pub approved_by: Vec<String>,
    pub verdict: AuditVerdict,
    /// Why it failed, or why it needed no plan.
    pub reason: Option<String>,
    /// If it failed: the code that `verify` has for the reason.
    pub code: Option<&'static str>,
    #[serde(skip)]
    lacks_a_session: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct AuditedPlan {
    pub id: PlanId,
    pub title: String,
    pub session: Option<SessionName>,
    pub digest: Option<Digest>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum AuditVerdict {
    Approved,
    /// It has no plan, and needed none.
    Unplanned,
    Failed,
}

/// Judges each change in `range`, which is `A..B`, as of its merge. It runs no command of any plan.
pub fn audit(workspace: &Workspace, range: &str) -> Result<Audit> {
    let (from, to) = ends_of(range)?;
    let start = resolve(&workspace.repo, from)?;
    let end = resolve(&workspace.repo, to)?;

    let mut changes = judge_line(&workspace.repo, from, start, end)?;
    if changes.iter().any(|change| change.lacks_a_session) {
        // `git clone` brings no archived session.
        auto_sync::look_for_sessions(workspace)?;
        changes = judge_line(&workspace.repo.reopen()?, from, start, end)?;
    }

    Ok(Audit {
        ok: changes
            .iter()
            .all(|one| one.verdict != AuditVerdict::Failed),
        range: range.to_owned(),
        from: start,
        to: end,
        changes,
    })
}

fn ends_of(range: &str) -> Result<(&str, &str), Problem> {
    match range.split_once("..") {
        Some((from, "")) if !from.is_empty() => Ok((from, "HEAD")),
        Some((from, to)) if !from.is_empty() && !to.starts_with('.') => Ok((from, to)),
        Some(_) | None => Err(Problem::new(
            format!("{range:?} is not a range of commits"),
            "give the last release and this one, such as `v1.0..v1.1` or `v1.0..`",
        )),
    }
}

fn judge_line(
    repo: &Repo,
    from: &str,
    start: ObjectId,
    end: ObjectId,
) -> Result<Vec<AuditedChange>> {
    if start != end && git::reaches(repo, start, end)? {
        let hint = "the older commit comes first";
        return Err(Problem::new(format!("{from:?} is later than the range's end"), hint).into());
    }
    let line = ChangeLine::between(repo, from, start, end)?;
    let revoked = &revoked_keys(repo, end)?;

    git::read_in_parallel(repo, &line.changes, |repo, change| {
        match line.rule(repo, change, AsOf::TheirMerge { revoked }) {
            Ok(ruling) => Ok(AuditedChange::new(change, &ruling)),
            Err(error) => Ok(AuditedChange::unjudged(change, &error)),
        }
    })
}

/// Those that today's policy revokes, and those that the policy at `end` does.
fn revoked_keys(repo: &Repo, end: ObjectId) -> Result<Vec<Key>> {
    let at_end = git::trusted_at(repo, Some((end.short(), end)))?;
    let trusts = [git::trusted(repo)?.trust(), at_end.trust()];

    let policies = trusts.into_iter().filter_map(Trust::policy);
    let mut keys = Vec::new();
    for key in policies.flat_map(|policy| &policy.revoked) {
        if !keys.contains(key) {
            keys.push(key.clone());
        }
    }
    Ok(keys)
}

fn is_missing_session(error: &Error) -> bool {
    matches!(
        error.as_a(),
        Some(VerifyError::MissingSession { .. } | VerifyError::NoSessionHas(_))
    )
}

impl AuditedChange {
    fn new(change: &LineChange, ruling: &Ruling) -> Self {
        let mut plans = Vec::new();
        let mut approved_by = Vec::new();
        for report in ruling.plans.iter().map(PlanReport::from) {
            for approval in report.approvals {
                if !approved_by.contains(&approval.by) {
                    approved_by.push(approval.by);
                }
            }
            plans.push(AuditedPlan {
                id: report.id,
                title: report.title,
                session: report.session,
                digest: report.digest,
            });
        }

        let errors: Vec<_> = ruling
            .findings
            .iter()
            .filter(|one| one.is_error())
            .collect();
        let (verdict, reason) = match (errors.first(), ruling.reverts) {
            (Some(first), _) => (AuditVerdict::Failed, Some(reason_of(first, &errors))),
            (None, Some(reverted)) => {
                let reason = format!("the exact revert of {}", reverted.short());
                (AuditVerdict::Unplanned, Some(reason))
            }
            (None, None) if plans.is_empty() => (AuditVerdict::Unplanned, None),
            (None, None) => (AuditVerdict::Approved, None),
        };

        Self {
            commit: change.last.id,
            commits: change.commits.clone(),
            grouped_by_guess: change.is_guess,
            subject: change.last.subject(),
            plan: plans.first().map(|plan| plan.id.clone()),
            plans,
            approved_by,
            verdict,
            reason,
            code: errors.first().map(|first| first.code),
            lacks_a_session: false,
        }
    }

    /// One that fails because `error` kept it from being judged.
    fn unjudged(change: &LineChange, error: &Error) -> Self {
        let ruling = Ruling {
            findings: vec![Finding::from(error)],
            ..Ruling::default()
        };
        Self {
            lacks_a_session: is_missing_session(error),
            ..Self::new(change, &ruling)
        }
    }
}

/// The `first` of the `errors`, with every path that it holds for.
fn reason_of(first: &Finding, errors: &[&Finding]) -> String {
    let alike = errors.iter().filter(|one| one.message == first.message);
    let paths: Vec<_> = alike.filter_map(|one| one.path.as_deref()).collect();

    if paths.is_empty() {
        return first.message.clone();
    }
    format!("{}: {}", text::listed(&paths), first.message)
}
