//! What differs: between two revisions of a plan, or between two forks.

use std::mem::take;

use minijinja::Value;
use serde::Serialize;
use similar::ChangeTag;

use super::reader::{RepoReader, facts};
use super::shown::ShownSession;
use crate::base::error::Result;
use crate::model::plan::{Plan, StepChanges};
use crate::model::session::{PlanRef, Progress, SessionName};
use crate::ops::sessions;
use crate::ops::sessions::InspectError;
use crate::ui::render::diff;
use crate::ui::web::address::{PageAddress, View};

#[derive(Serialize)]
struct ChangesPage<'a> {
    /// The earlier revisions that can be compared with.
    earlier: Vec<u32>,
    since: Option<u32>,
    decided: Option<u32>,
    difference: Option<Difference>,
    /// The whole file, which a page that offers a decision must show.
    lines: Vec<&'a str>,
}

#[derive(Serialize)]
struct ComparePage<'a> {
    sides: [ComparedFork<'a>; 2],
    difference: Difference,
}

#[derive(Serialize)]
struct ComparedFork<'a> {
    session: &'a SessionName,
    state: &'static str,
    revision: Option<PlanRef>,
    progress: Progress,
}

#[derive(Serialize)]
struct Difference {
    steps: StepChanges,
    hunks: Vec<MarkedHunk>,
}

#[derive(Serialize)]
struct MarkedHunk {
    line: usize,
    /// Each with the element that marks it: `del`, `ins` or none.
    pieces: Vec<(Option<&'static str>, String)>,
}

/// Compares with the revision asked for. The default is the one that the reviewer last decided on,
/// else the approved one, else the previous one.
pub(super) fn changes(
    reader: &RepoReader<'_>,
    shown: &ShownSession,
    address: &PageAddress,
) -> Result<Value> {
    let latest = shown.revision().map_or(0, |revision| revision.number);
    let mut earlier = sessions::list_revisions(reader.workspace, shown.state.history.tip)?;
    earlier.retain(|revision| revision.number < latest && revision.plan.is_ok());

    let decided = last_decided(reader, shown)?;
    let approved = shown.state.in_force().map(|approved| approved.number);
    let numbered = |number| earlier.iter().find(|revision| revision.number == number);
    let old = match address.from {
        Some(number) => Some(numbered(number).ok_or(InspectError::NoRevision(number))?),
        None => decided
            .and_then(numbered)
            .or(approved.and_then(numbered))
            .or(earlier.last()),
    };

    let old_plan = old.and_then(|old| old.plan.as_deref().ok());
    let has_both = old_plan.is_some() && shown.plan().is_some();
    let file = shown.file(reader.workspace)?;
    Ok(facts(ChangesPage {
        earlier: earlier.iter().map(|revision| revision.number).collect(),
        since: old.map(|old| old.number),
        decided,
        difference: has_both.then(|| difference(old_plan, shown.plan())),
        lines: file.lines().collect(),
    }))
}

pub(super) fn compare(
    reader: &RepoReader<'_>,
    shown: &ShownSession,
    address: &PageAddress,
) -> Result<Value> {
    let other = PageAddress::of(View::Compare, address.other.clone());
    let other = ShownSession::at(reader.workspace, &other)?;

    Ok(facts(ComparePage {
        sides: [compared(shown), compared(&other)],
        difference: difference(shown.plan(), other.plan()),
    }))
}

/// The last earlier revision that the reviewer approved, rejected or sent back.
pub(super) fn last_decided(reader: &RepoReader<'_>, shown: &ShownSession) -> Result<Option<u32>> {
    let Some(revision) = shown.revision() else {
        return Ok(None);
    };
    if revision.number == 1 || reader.is_export() {
        return Ok(None);
    }

    let mut latest = None;
    let mut decided = None;
    for entry in shown.entries(reader.workspace)? {
        if entry.plan.as_ref() != Some(&revision.target.id) {
            continue;
        }
        latest = entry.revision.or(latest);

        let is_decision = matches!(entry.event, "approve" | "reject" | "request-changes");
        if is_decision && entry.author == reader.reviewer().author && latest < Some(revision.number)
        {
            decided = latest;
        }
    }
    Ok(decided)
}

fn compared(shown: &ShownSession) -> ComparedFork<'_> {
    ComparedFork {
        session: &shown.session.name,
        state: shown.label(),
        revision: shown.revision().map(PlanRef::from),
        progress: shown.progress(),
    }
}

fn difference(old: Option<&Plan>, new: Option<&Plan>) -> Difference {
    let steps = StepChanges::between(old.map_or(&[], Plan::steps), new.map_or(&[], Plan::steps));
    let hunks = diff::hunks(old.map_or("", Plan::source), new.map_or("", Plan::source))
        .into_iter()
        .map(|hunk| MarkedHunk {
            line: hunk.line,
            pieces: phrases(&hunk.pieces),
        })
        .collect();
    Difference { steps, hunks }
}

/// Joins changed words that have only a space between them, so that a rewritten phrase reads as one.
fn phrases(pieces: &[(ChangeTag, String)]) -> Vec<(Option<&'static str>, String)> {
    let is_changed = |index: usize| {
        pieces
            .get(index)
            .is_some_and(|(tag, _)| *tag != ChangeTag::Equal)
    };
    let is_between_changes =
        |index: usize| index > 0 && is_changed(index - 1) && is_changed(index + 1);

    let mut phrases = Vec::new();
    let mut old = String::new();
    let mut new = String::new();
    for (index, (tag, text)) in pieces.iter().enumerate() {
        match tag {
            ChangeTag::Delete => old += text,
            ChangeTag::Insert => new += text,
            ChangeTag::Equal if text == " " && is_between_changes(index) => {
                old += text;
                new += text;
            }
            ChangeTag::Equal => {
                phrases.push((Some("del"), take(&mut old)));
                phrases.push((Some("ins"), take(&mut new)));
                phrases.push((None, text.clone()));
            }
        }
    }
    phrases.push((Some("del"), old));
    phrases.push((Some("ins"), new));

    phrases.retain(|(_, text)| !text.is_empty());
    phrases
}
