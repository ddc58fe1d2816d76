//! What all of a session's pages share: the revision on screen, and what can be done about it.

use std::cell::OnceCell;
use std::sync::Arc;

use minijinja::Value;
use serde::Serialize;

use super::{Me, Reader, board, facts};
use crate::base::error::Result;
use crate::base::text;
use crate::git::Located;
use crate::model::plan::{Plan, StepId};
use crate::model::session::{
    Approval, Closed, ObjectId, OpenComment, PlanRef, Revision, SessionName, State, Status, Touched,
};
use crate::ops::Entry;
use crate::ui::web::site::Mode;
use crate::ui::web::{Address, View, WebError};

/// A session, now or as of an event.
pub struct Subject {
    pub session: Located,
    pub state: State,
    pub status: Status,
    entries: OnceCell<Vec<Entry>>,
}

impl Subject {
    /// The latest revision, or the one that an idle session closed on.
    pub fn revision(&self) -> Option<&Revision> {
        let closed = self.state.last().filter(|_| self.status.last.is_some());
        self.state.head().or(closed.map(|(_, revision)| revision))
    }

    pub fn plan(&self) -> Option<&Arc<Plan>> {
        self.revision()?.plan.as_ref().ok()
    }
}

#[derive(Serialize)]
struct Heading<'a> {
    session: &'a SessionName,
    title: &'a str,
    state: &'static str,
    goal: Option<&'a str>,
    scope: &'a [String],
    revision: Option<PlanRef>,
    /// Why the revision's file is no plan.
    broken: Option<String>,
    /// The event that the page is as of.
    as_of: Option<AsOf>,
    /// The revision in force, and the event that put it there, while an amendment is on screen.
    amends: Option<(u32, Option<ObjectId>)>,
    reason: Option<&'a str>,
    changes_requested: bool,
    closed: Option<&'a Closed>,
    approvals: &'a [Approval],
    touched: &'a Touched,
    open_comments: usize,
    /// How many of them are too old for the state to keep.
    unlisted_comments: usize,
    commands: Vec<(StepId, &'a str)>,
    can_edit: bool,
    can_comment: bool,
    decision: Option<Decision<'a>>,
}

#[derive(Serialize)]
struct AsOf {
    subject: String,
    time: String,
}

#[derive(Serialize)]
struct Decision<'a> {
    me: &'a Me,
    signed: bool,
}

impl Reader<'_> {
    pub(super) fn subject(&self, address: &Address) -> Result<Subject> {
        let repo = &self.workspace.repo;
        let session = repo.find(address.session.as_ref().ok_or(WebError::NoPage)?)?;
        let state = match address.at {
            Some(at) => self.workspace.state_at(&at.to_string())?,
            None => repo.state(&session)?,
        };
        Ok(Subject {
            status: state.status(&session.name),
            session,
            state,
            entries: OnceCell::new(),
        })
    }

    /// The events that led to `subject`, oldest first.
    pub(super) fn entries<'s>(&self, subject: &'s Subject) -> Result<&'s [Entry]> {
        if let Some(entries) = subject.entries.get() {
            return Ok(entries);
        }
        let entries = self.workspace.log(subject.state.history.tip)?;
        Ok(subject.entries.get_or_init(|| entries))
    }

    pub(super) fn heading(&self, subject: &Subject, address: &Address) -> Result<Value> {
        let Subject {
            session,
            state,
            status,
            ..
        } = subject;
        let (revision, closed) = (subject.revision(), status.last.as_ref());
        let can_edit = self.mode == Mode::Review
            && address.at.is_none()
            && !session.archived
            && state.head().is_some();
        // A decision is offered only beside the text that it is about.
        let can_comment =
            can_edit && matches!(address.view, View::Plan | View::Source | View::Changes);
        let steps = subject.plan().map_or(&[][..], |plan| plan.steps());
        let last_signature = status.approvals.iter().rfind(|approval| approval.counted);
        let as_of = address
            .at
            .map(|at| self.workspace.repo.commit(at))
            .transpose()?;
        facts(Heading {
            session: &session.name,
            title: revision
                .map(|revision| revision.title.as_str())
                .or(status.goal.as_deref())
                .unwrap_or(session.name.as_str()),
            state: board::state(
                status.phase,
                closed.map(|closed| closed.outcome),
                status.awaits_decision(),
            ),
            goal: status.goal.as_deref(),
            scope: &status.scope,
            revision: revision.map(PlanRef::from),
            broken: revision
                .and_then(|revision| revision.plan.as_ref().err())
                .map(|problem| text::printable(&problem.to_string()).into_owned()),
            as_of: as_of.map(|commit| AsOf {
                subject: commit.subject(),
                time: text::timestamp(commit.time),
            }),
            amends: state.amendment().and(state.in_force()).map(|approved| {
                (
                    approved.number,
                    last_signature.map(|approval| approval.commit),
                )
            }),
            reason: status.reason.as_deref(),
            changes_requested: status.changes_requested,
            closed,
            approvals: closed.map_or(state.head_approvals(), |closed| &closed.approvals),
            touched: &status.touched,
            open_comments: status.open_comments,
            unlisted_comments: status.open_comments.saturating_sub(status.comments.len()),
            commands: steps
                .iter()
                .filter_map(|step| Some((step.id, step.verify.as_deref()?)))
                .collect(),
            can_edit,
            can_comment,
            decision: (can_comment && status.awaits_decision()).then(|| Decision {
                me: self.me(),
                signed: self.me().has_signed(status),
            }),
        })
    }
}

/// The line of the file that a comment is about, if it is about a place in `plan`.
pub fn line_of(comment: &OpenComment, plan: &Plan) -> Option<usize> {
    let of_step = || Some(plan.outline().step(comment.step?)?.line);
    comment.line.map(|line| line as usize).or_else(of_step)
}
