//! Every session, with what waits for the reviewer first.
//!
//! A row is found if each word of the search is in its name, title, state, goal or plan. An export has
//! every row with its words, and its script holds them to the same rule.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use minijinja::{Value, context};
use serde::Serialize;

use super::reader::{RepoReader, facts};
use super::shown::state_label;
use crate::base::error::Result;
use crate::base::text;
use crate::git;
use crate::git::{ListedSession, SessionRef};
use crate::model::session::{Brief, ObjectId, Phase, Progress, SessionName};
use crate::ops::sessions::{self, SessionPlan};
use crate::ui::web::address::{BoardGroup, PageAddress};

const LONGEST_TITLE: usize = 256;
/// How many rows a group has beside the others, and on each of its own pages.
const FIRST_ROWS: usize = 25;
const ROWS_PER_PAGE: usize = 100;

#[derive(Serialize)]
struct BoardRow {
    session: SessionName,
    /// For an earlier plan, the event that closed it.
    at: Option<ObjectId>,
    title: String,
    state: String,
    progress: Progress,
    time: Option<String>,
    /// In an export, what a search looks in.
    words: Option<String>,
}

/// A session with its latest plan, or one of its earlier plans.
struct Entry<'a> {
    listed: &'a ListedSession,
    /// Read only for a search or an export.
    plan: Option<Box<SessionPlan>>,
}

pub(super) fn board(reader: &RepoReader<'_>, address: &PageAddress) -> Result<Value> {
    let repo = &reader.workspace.repo;
    let search = address.search.as_deref().unwrap_or_default().to_lowercase();
    let wanted: Vec<_> = search.split_whitespace().collect();

    let mut by_group: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for entry in matching_entries(reader, &wanted)? {
        let group = group(reader, &entry)?;
        by_group.entry(group).or_default().push(entry);
    }
    by_group.retain(|group, _| address.group.is_none_or(|only| only == *group));

    let groups = by_group.into_iter();
    let groups = groups.map(|(group, entries)| group_page(reader, address, group, entries));
    let current = git::current_session_name(repo).ok().flatten();
    Ok(context! {
        groups => Value::from_iter(groups),
        current => facts(current.filter(|_| !reader.is_export())),
        remote_only => facts(remote_only(reader)?),
        has_remote => !reader.is_export() && repo.default_remote()?.is_some(),
    })
}

fn matching_entries<'a>(reader: &'a RepoReader<'_>, wanted: &[&str]) -> Result<Vec<Entry<'a>>> {
    let all = reader.sessions()?;
    if wanted.is_empty() && !reader.is_export() {
        let entry = |listed| Entry { listed, plan: None };
        return Ok(all.iter().map(entry).collect());
    }

    let found = sessions::with_plans(&reader.workspace.repo, None, all, |listed, mut plans| {
        if listed.brief.is_err() {
            plans.clear();
        }
        let mut found: Vec<_> = entries(listed, plans).collect();
        found.retain(|entry| entry.has_all(wanted));

        // The text of all plans would fill the memory, and only an export needs their words again.
        for plan in found.iter_mut().filter_map(|entry| entry.plan.as_mut()) {
            let text = std::mem::take(&mut plan.text);
            if reader.is_export() {
                plan.text = distinct_words(&text);
            }
        }
        found
    })?;
    Ok(found.into_iter().flatten().collect())
}

fn entries(listed: &ListedSession, mut plans: Vec<SessionPlan>) -> impl Iterator<Item = Entry<'_>> {
    let latest = plans.pop_if(|plan| !plan.is_earlier);
    let all = std::iter::once(latest).chain(plans.into_iter().map(Some));
    all.map(move |plan| Entry {
        listed,
        plan: plan.map(Box::new),
    })
}

fn distinct_words(text: &str) -> String {
    let distinct: BTreeSet<_> = text.split_whitespace().collect();
    Vec::from_iter(distinct).join(" ")
}

fn group_page(
    reader: &RepoReader<'_>,
    address: &PageAddress,
    group: BoardGroup,
    mut entries: Vec<Entry<'_>>,
) -> Value {
    entries.sort_by_key(|entry| Reverse(entry.time()));
    let total = entries.len();

    let last_page = total.div_ceil(ROWS_PER_PAGE).max(1);
    let page = address
        .group
        .map(|_| address.page.unwrap_or(1).clamp(1, last_page));
    let (skipped, length) = match page {
        _ if reader.is_export() => (0, total),
        None => (0, FIRST_ROWS),
        Some(page) => ((page - 1) * ROWS_PER_PAGE, ROWS_PER_PAGE),
    };

    let shown = entries.into_iter().skip(skipped).take(length);
    let rows = Vec::from_iter(shown.map(|entry| entry.row(reader.is_export())));
    context! {
        group => facts(group),
        // An export has every row, so each becomes facts only while it is shown.
        rows => Value::make_object_iterable(rows, |rows| Box::new(rows.iter().map(facts))),
        total,
        newer => page.filter(|&page| page > 1).map(|page| page - 1),
        older => (skipped + length < total).then(|| page.map_or(1, |page| page + 1)),
    }
}

/// Each remote, and how many sessions only it has.
fn remote_only<'a>(reader: &RepoReader<'a>) -> Result<Vec<(&'a str, usize)>> {
    if reader.is_export() {
        return Ok(Vec::new());
    }

    let remotes = git::list_remote_sessions(&reader.workspace.repo)?.into_iter();
    let counts = remotes.map(|(remote, sessions)| (remote, sessions.len()));
    Ok(counts.filter(|&(_, count)| count > 0).collect())
}

fn group(reader: &RepoReader<'_>, entry: &Entry<'_>) -> Result<BoardGroup> {
    let listed = entry.listed;
    let Ok(brief) = &listed.brief else {
        return Ok(BoardGroup::Invalid);
    };

    Ok(match brief.phase {
        _ if entry.earlier().is_some() => BoardGroup::Earlier,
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

impl Entry<'_> {
    fn earlier(&self) -> Option<&SessionPlan> {
        self.plan.as_deref().filter(|plan| plan.is_earlier)
    }

    /// The session's, unless this is an earlier plan.
    fn brief(&self) -> Option<&Brief> {
        self.listed
            .brief
            .as_ref()
            .ok()
            .filter(|_| self.earlier().is_none())
    }

    fn time(&self) -> Option<i64> {
        match self.earlier() {
            Some(plan) => plan.closed_at,
            None => self.brief().map(|brief| brief.time),
        }
    }

    fn state(&self) -> &str {
        match (self.earlier(), self.brief()) {
            (Some(plan), _) => &plan.state,
            (None, Some(brief)) => state_label(brief.phase, brief.outcome, brief.awaits_decision),
            (None, None) => "invalid",
        }
    }

    fn title(&self) -> String {
        let title = match (self.earlier(), &self.listed.brief) {
            (Some(plan), _) => plan.title.as_str(),
            (None, Err(error)) => return text::printable(&error.to_string()).into_owned(),
            (None, Ok(brief)) => match brief.plan.as_ref().or(brief.last.as_ref()) {
                Some(plan) => plan.title.as_str(),
                None => brief
                    .goal
                    .as_deref()
                    .unwrap_or(self.listed.session.name.as_str()),
            },
        };
        text::shorten(title, LONGEST_TITLE).into_owned()
    }

    /// All that a search looks in, in lower case.
    fn text(&self) -> String {
        let session = &self.listed.session;
        let title = self.title();
        let mut parts = vec![session.name.as_str(), &title, self.state()];
        parts.extend(session.archived.then_some("archived"));
        parts.extend(self.brief().and_then(|brief| brief.goal.as_deref()));
        parts.extend(self.plan.as_ref().map(|plan| plan.goal.as_str()));

        let body = self.plan.as_ref().map_or("", |plan| &plan.text);
        parts.join("\n").to_lowercase() + "\n" + body
    }

    fn has_all(&self, words: &[&str]) -> bool {
        let text = self.text();
        words.iter().all(|word| text.contains(word))
    }

    fn row(&self, with_words: bool) -> BoardRow {
        let words = with_words.then(|| distinct_words(&self.text()));
        let progress = self.earlier().map(|plan| plan.progress);

        BoardRow {
            session: self.listed.session.name.clone(),
            at: self.earlier().and_then(|plan| plan.closed_by),
            title: self.title(),
            state: self.state().to_owned(),
            progress: progress
                .or(self.brief().map(|brief| brief.progress))
                .unwrap_or_default(),
            time: self.time().map(text::timestamp),
            words,
        }
    }
}
