//! Every session, with what waits for the reader first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use minijinja::Value;
use serde::Serialize;

use super::{Reader, facts};
use crate::base::error::Result;
use crate::base::text;
use crate::git::Listed;
use crate::model::session::{Outcome, Phase, Progress, SessionName};
use crate::ui::web::Address;
use crate::ui::web::site::Mode;

/// In the order shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Group {
    Yours,
    Waiting,
    Invalid,
    Executing,
    Drafting,
    Idle,
    Archived,
}

#[derive(Serialize)]
struct Board {
    groups: Vec<(Group, Vec<Row>)>,
    current: Option<SessionName>,
}

#[derive(Serialize)]
struct Row {
    session: SessionName,
    title: String,
    state: &'static str,
    progress: Progress,
    time: Option<String>,
}

impl Reader<'_> {
    pub(super) fn board(&self, address: &Address) -> Result<Value> {
        let mut sessions = self.sessions()?;
        if let Some(words) = address
            .search
            .as_deref()
            .map(str::trim)
            .filter(|words| !words.is_empty())
        {
            sessions = self.workspace.search(sessions, words);
        }
        sessions.sort_by_key(|one| Reverse(one.brief.as_ref().map(|brief| brief.time).ok()));
        let mut groups: BTreeMap<Group, Vec<Row>> = BTreeMap::new();
        for one in &sessions {
            groups.entry(self.group(one)?).or_default().push(row(one));
        }
        let current = self
            .workspace
            .repo
            .current_name()
            .ok()
            .flatten()
            .filter(|_| self.mode != Mode::Export);
        facts(Board {
            groups: groups.into_iter().collect(),
            current,
        })
    }

    fn group(&self, Listed { session, brief }: &Listed) -> Result<Group> {
        let Ok(brief) = brief else {
            return Ok(Group::Invalid);
        };
        let repo = &self.workspace.repo;
        // With a quorum of one, nobody who counts has signed what still waits.
        let has_signed = || -> Result<bool> {
            Ok(repo.trusted()?.trust().quorum().needed > 1
                && self.me().has_signed(&repo.status(session)?))
        };
        Ok(match brief.phase {
            _ if session.archived => Group::Archived,
            _ if brief.awaits_decision => {
                let is_others =
                    self.mode == Mode::Export || self.me().is_unlisted() || has_signed()?;
                if is_others {
                    Group::Waiting
                } else {
                    Group::Yours
                }
            }
            Phase::Executing => Group::Executing,
            Phase::Drafting | Phase::Pending => Group::Drafting,
            Phase::Idle => Group::Idle,
        })
    }
}

fn row(Listed { session, brief }: &Listed) -> Row {
    let session = session.name.clone();
    let brief = match brief {
        Ok(brief) => brief,
        Err(error) => {
            let title = text::printable(&error.to_string()).into_owned();
            return Row {
                session,
                title,
                state: "invalid",
                progress: Progress::default(),
                time: None,
            };
        }
    };
    let plan = brief
        .plan
        .as_ref()
        .or(brief.last.as_ref())
        .map(|plan| plan.title.as_str());
    Row {
        title: text::shorten(
            plan.or(brief.goal.as_deref()).unwrap_or(session.as_str()),
            256,
        )
        .into_owned(),
        state: state(brief.phase, brief.outcome, brief.awaits_decision),
        progress: brief.progress,
        time: Some(text::timestamp(brief.time)),
        session,
    }
}

/// A session's state in one word.
pub fn state(phase: Phase, outcome: Option<Outcome>, awaits_decision: bool) -> &'static str {
    match (phase, outcome) {
        (_, Some(outcome)) => outcome.name(),
        (Phase::Executing, _) if awaits_decision => "amended",
        (phase, None) => phase.name(),
    }
}
