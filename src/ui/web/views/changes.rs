//! What differs: between two revisions of a plan, or between two forks.

use std::mem::take;

use minijinja::Value;
use serde::Serialize;
use similar::ChangeTag;

use super::session::Subject;
use super::{Reader, board, facts};
use crate::base::error::Result;
use crate::model::plan::{Plan, StepChanges};
use crate::model::session::{PlanRef, Progress, SessionName};
use crate::ops::InspectError;
use crate::ui::render::diff;
use crate::ui::web::site::Mode;
use crate::ui::web::{Address, View};

#[derive(Serialize)]
struct Changes<'a> {
    /// The earlier revisions that can be compared with.
    earlier: Vec<u32>,
    since: Option<u32>,
    decided: Option<u32>,
    difference: Option<Difference>,
    /// The whole file, which a page that offers a decision must show.
    lines: Vec<&'a str>,
}

#[derive(Serialize)]
struct Forks<'a> {
    sides: [Side<'a>; 2],
    difference: Difference,
}

#[derive(Serialize)]
struct Side<'a> {
    session: &'a SessionName,
    state: &'static str,
    revision: Option<PlanRef>,
    progress: Progress,
}

#[derive(Serialize)]
struct Difference {
    steps: StepChanges,
    hunks: Vec<Hunk>,
}

#[derive(Serialize)]
struct Hunk {
    line: usize,
    /// Each with the element that marks it: `del`, `ins` or none.
    pieces: Vec<(Option<&'static str>, String)>,
}

impl Difference {
    fn between(old: Option<&Plan>, new: Option<&Plan>) -> Self {
        let hunk = |diff::Hunk { line, pieces }| Hunk {
            line,
            pieces: phrases(&pieces),
        };
        Self {
            steps: StepChanges::between(old.map_or(&[], Plan::steps), new.map_or(&[], Plan::steps)),
            hunks: diff::hunks(old.map_or("", Plan::source), new.map_or("", Plan::source))
                .into_iter()
                .map(hunk)
                .collect(),
        }
    }
}

impl Reader<'_> {
    /// From the revision asked for, else the one that the reader last decided on, else the approved one, else the last.
    pub(super) fn changes(&self, subject: &Subject, address: &Address) -> Result<Value> {
        let number = subject.revision().map_or(0, |revision| revision.number);
        let mut earlier = self.workspace.revisions(subject.state.history.tip)?;
        earlier.retain(|revision| revision.number < number && revision.plan.is_ok());
        let decided = self.last_decided(subject)?;
        let approved = subject.state.in_force().map(|approved| approved.number);
        let numbered = |number| earlier.iter().find(|revision| revision.number == number);
        let old = match address.from {
            Some(number) => Some(numbered(number).ok_or(InspectError::NoRevision(number))?),
            None => [decided, approved]
                .into_iter()
                .flatten()
                .find_map(numbered)
                .or(earlier.last()),
        };
        let plans = old
            .and_then(|old| old.plan.as_deref().ok())
            .zip(subject.plan());
        let file = self.file(subject)?;
        facts(Changes {
            lines: file.lines().collect(),
            earlier: earlier.iter().map(|revision| revision.number).collect(),
            since: old.map(|old| old.number),
            decided,
            difference: plans.map(|(old, new)| Difference::between(Some(old), Some(new))),
        })
    }

    pub(super) fn compare(&self, subject: &Subject, address: &Address) -> Result<Value> {
        let other = self.subject(&Address::of(View::Compare, address.other.clone()))?;
        let difference = Difference::between(
            subject.plan().map(AsRef::as_ref),
            other.plan().map(AsRef::as_ref),
        );
        facts(Forks {
            sides: [side(subject), side(&other)],
            difference,
        })
    }

    /// The last earlier revision that the reader approved, rejected or sent back.
    pub(super) fn last_decided(&self, subject: &Subject) -> Result<Option<u32>> {
        let Some(shown) = subject
            .revision()
            .filter(|shown| shown.number > 1 && self.mode != Mode::Export)
        else {
            return Ok(None);
        };
        let (mut latest, mut decided) = (None, None);
        for entry in self
            .entries(subject)?
            .iter()
            .filter(|entry| entry.plan.as_ref() == Some(&shown.target.id))
        {
            latest = entry.revision.or(latest);
            let is_decision = matches!(entry.event, "approve" | "reject" | "request-changes");
            if is_decision && entry.author == self.me().author && latest < Some(shown.number) {
                decided = latest;
            }
        }
        Ok(decided)
    }
}

fn side(subject: &Subject) -> Side<'_> {
    let (status, closed) = (&subject.status, subject.status.last.as_ref());
    Side {
        session: &subject.session.name,
        state: board::state(
            status.phase,
            closed.map(|closed| closed.outcome),
            status.awaits_decision(),
        ),
        revision: subject.revision().map(PlanRef::from),
        progress: closed.map_or(status.progress, |closed| closed.progress),
    }
}

/// Joins changed words that only a space parts, so that a rewritten phrase reads as one.
fn phrases(pieces: &[(ChangeTag, String)]) -> Vec<(Option<&'static str>, String)> {
    let (mut phrases, mut old, mut new) = (Vec::new(), String::new(), String::new());
    for (index, (tag, text)) in pieces.iter().enumerate() {
        let is_changed = |at: Option<usize>| {
            at.and_then(|at| pieces.get(at))
                .is_some_and(|(tag, _)| *tag != ChangeTag::Equal)
        };
        match tag {
            ChangeTag::Delete => old += text,
            ChangeTag::Insert => new += text,
            ChangeTag::Equal
                if text == " "
                    && is_changed(index.checked_sub(1))
                    && is_changed(Some(index + 1)) =>
            {
                old += text;
                new += text;
            }
            ChangeTag::Equal => phrases.extend([
                (Some("del"), take(&mut old)),
                (Some("ins"), take(&mut new)),
                (None, text.clone()),
            ]),
        }
    }
    phrases.extend([(Some("del"), old), (Some("ins"), new)]);
    phrases.retain(|(_, text)| !text.is_empty());
    phrases
}
