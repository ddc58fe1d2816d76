//! Every session, with what waits for the reviewer first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use minijinja::Value;
use serde::Serialize;

use super::reader::{RepoReader, facts};
use super::shown::state_label;
use crate::base::error::Result;
use crate::base::text;
use crate::git;
use crate::git::{ListedSession, SessionRef};
use crate::model::session::{Phase, Progress, SessionName};
use crate::ops::sessions;
use crate::ui::web::address::PageAddress;

const LONGEST_TITLE: usize = 256;

/// In the order shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum BoardGroup {
    Yours,
    Waiting,
    Invalid,
    Executing,
    Drafting,
    Idle,
    Archived,
}

#[derive(Serialize)]
struct BoardPage {
    groups: Vec<(BoardGroup, Vec<BoardRow>)>,
    current: Option<SessionName>,
}

#[derive(Serialize)]
struct BoardRow {
    session: SessionName,
    title: String,
    state: &'static str,
    progress: Progress,
    time: Option<String>,
}

pub(super) fn board(reader: &RepoReader<'_>, address: &PageAddress) -> Result<Value> {
    let mut sessions = reader.sessions()?;
    let words = address.search.as_deref().unwrap_or_default().trim();
    if !words.is_empty() {
        sessions = sessions::search(reader.workspace, sessions, words);
    }
    sessions.sort_by_key(|listed| Reverse(listed.brief.as_ref().map(|brief| brief.time).ok()));

    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for listed in &sessions {
        groups
            .entry(group(reader, listed)?)
            .or_default()
            .push(row(listed));
    }

    let current = git::current_session_name(&reader.workspace.repo)
        .ok()
        .flatten();
    Ok(facts(BoardPage {
        groups: groups.into_iter().collect(),
        current: current.filter(|_| !reader.is_export()),
    }))
}

fn group(reader: &RepoReader<'_>, listed: &ListedSession) -> Result<BoardGroup> {
    let Ok(brief) = &listed.brief else {
        return Ok(BoardGroup::Invalid);
    };

    Ok(match brief.phase {
        _ if listed.session.archived => BoardGroup::Archived,
        _ if brief.awaits_decision && can_sign(reader, &listed.session)? => BoardGroup::Yours,
        _ if brief.awaits_decision => BoardGroup::Waiting,
        Phase::Executing => BoardGroup::Executing,
        Phase::Drafting | Phase::Pending => BoardGroup::Drafting,
        Phase::Idle => BoardGroup::Idle,
    })
}

/// Whether the reviewer's signature would add to those of a session that awaits a decision.
fn can_sign(reader: &RepoReader<'_>, session: &SessionRef) -> Result<bool> {
    if reader.is_export() || reader.reviewer().is_unlisted {
        return Ok(false);
    }

    // With a quorum of one, a plan that still waits has no signature that counts.
    let repo = &reader.workspace.repo;
    if git::trusted(repo)?.trust().quorum().needed <= 1 {
        return Ok(true);
    }
    Ok(!reader
        .reviewer()
        .has_signed(&git::session_status(repo, session)?))
}

fn row(listed: &ListedSession) -> BoardRow {
    let session = listed.session.name.clone();
    let brief = match &listed.brief {
        Ok(brief) => brief,
        Err(error) => {
            return BoardRow {
                session,
                title: text::printable(&error.to_string()).into_owned(),
                state: "invalid",
                progress: Progress::default(),
                time: None,
            };
        }
    };

    let title = match brief.plan.as_ref().or(brief.last.as_ref()) {
        Some(plan) => plan.title.as_str(),
        None => brief.goal.as_deref().unwrap_or(session.as_str()),
    };
    BoardRow {
        title: text::shorten(title, LONGEST_TITLE).into_owned(),
        state: state_label(brief.phase, brief.outcome, brief.awaits_decision),
        progress: brief.progress,
        time: Some(text::timestamp(brief.time)),
        session,
    }
}
