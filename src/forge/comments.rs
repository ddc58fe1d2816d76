//! Bringing a pull request's comments into the session, each of them once.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use super::github::{Remark, Talk};
use crate::base::error::Result;
use crate::base::text;
use crate::git;
use crate::git::{Repo, StoreError};
use crate::model::plan::{MAX_FILE, Plan, Step, StepId};
use crate::model::session::{
    Comment, Event, ObjectId, OpenComment, SessionName, State, Target, message,
};
use crate::ops::Workspace;

#[derive(Serialize)]
pub struct Brought {
    /// Those that were new.
    pub comments: Vec<OpenComment>,
    /// Who else commented. An agent acts on comments, and on a public repository anyone can write one.
    pub outsiders: BTreeSet<String>,
}

/// A remark with something to say, and the id that it is brought in under.
struct Said<'a> {
    source: String,
    login: String,
    text: String,
    remark: &'a Remark,
}

pub(super) fn bring_comments(
    workspace: &Workspace,
    name: &SessionName,
    talk: &Talk,
    from: &[String],
) -> Result<Brought> {
    let policy = git::trusted(&workspace.repo)?.trust().policy();
    let is_heard = |said: &Said<'_>| {
        matches!(
            said.remark.author_association.as_deref(),
            Some("OWNER" | "MEMBER" | "COLLABORATOR")
        ) || policy.is_some_and(|policy| policy.approver_with_login(&said.login).is_some())
            || from
                .iter()
                .any(|login| login.eq_ignore_ascii_case(&said.login))
    };
    loop {
        let session = git::find_session(&workspace.repo, name)?;
        if session.archived {
            return Err(StoreError::Archived(session.name).into());
        }
        let (mut state, mut known) = (
            git::session_state(&workspace.repo, &session)?,
            sources(&workspace.repo, session.tip)?,
        );
        let (heard, others): (Vec<_>, Vec<_>) = said(talk)
            .filter(|said| known.insert(said.source.clone()))
            .partition(is_heard);
        let timeline = timeline(&workspace.repo, session.tip)?;
        let mut comments = Vec::new();
        for Said {
            source,
            login,
            text,
            remark,
        } in heard
        {
            let live = state.head().map(|head| head.target.clone());
            let earlier = plan_of(remark, &timeline)
                .filter(|then| live.as_ref().is_some_and(|live| live.id != then.id));
            let (step, line) = match earlier {
                Some(_) => (None, None),
                None => place_of(workspace, &state, remark)?,
            };
            let plan = earlier.cloned().or(live);
            let comment = Comment {
                text: text.clone(),
                plan,
                step,
                line,
                login: Some(login.clone()),
                source: Some(source),
            };
            git::extend_session(&workspace.repo, &mut state, &Event::Comment(comment).into())?;
            if earlier.is_some() {
                continue;
            }
            comments.push(OpenComment {
                by: login,
                commit: state.history.tip,
                text,
                step,
                line,
            });
        }
        if state.history.tip == session.tip
            || git::publish_session(&workspace.repo, name, Some(session.tip), &state)?.is_some()
        {
            return Ok(Brought {
                comments,
                outsiders: others.into_iter().map(|said| said.login).collect(),
            });
        }
    }
}

/// The step and line that `remark` is about. One made on an earlier revision has lost its line, and
/// keeps its step if that still has the same title.
fn place_of(
    workspace: &Workspace,
    state: &State,
    remark: &Remark,
) -> Result<(Option<StepId>, Option<u32>)> {
    let now = state.head().and_then(|head| head.plan.as_ref().ok());
    let now = now.filter(|plan| {
        remark.path == Some(plan.id().path()) && remark.side.as_deref() != Some("LEFT")
    });
    let (Some(now), Some(commit), Some(line)) =
        (now, remark.original_commit_id, remark.original_line)
    else {
        return Ok((None, None));
    };
    let Some(then) = plan_in(workspace, commit, now)? else {
        return Ok((None, None));
    };
    let lines = |step: &Step| step.line..step.line + then.body()[step.span.clone()].lines().count();
    let step = then
        .steps()
        .iter()
        .find(|step| lines(step).contains(&(line as usize)));
    let step = step.filter(|step| {
        now.outline()
            .step(step.id)
            .is_some_and(|same| same.title() == step.title())
    });
    Ok((
        step.map(|step| step.id),
        (then.digest() == now.digest()).then_some(line),
    ))
}

/// The revision of `plan` that `commit` has, if this clone has that commit.
fn plan_in(workspace: &Workspace, commit: ObjectId, plan: &Plan) -> Result<Option<Plan>> {
    let Ok(commit) = workspace.repo.commit(commit) else {
        return Ok(None);
    };
    let file = workspace
        .repo
        .file(commit.tree, &plan.id().path(), MAX_FILE)?;
    Ok(file.and_then(|bytes| Plan::read(&bytes.ok()?).ok()))
}

/// A commit of the session, and the plan that was live there or had closed last.
struct Moment {
    commit: ObjectId,
    time: i64,
    plan: Target,
}

fn timeline(repo: &Repo, tip: ObjectId) -> Result<Vec<Moment>> {
    let mut moments = Vec::new();

    git::replay(repo, tip, git::trusted(repo)?, &mut |commit, _, state| {
        let revision = state.head_or_last();
        moments.extend(revision.map(|revision| Moment {
            commit: commit.id,
            time: commit.time,
            plan: revision.target.clone(),
        }));
    })?;
    Ok(moments)
}

/// The plan that `remark` was about: that of the commit that it was made on, or else of its time.
fn plan_of<'a>(remark: &Remark, timeline: &'a [Moment]) -> Option<&'a Target> {
    let commit = remark.original_commit_id.or(remark.commit_id);
    let by_commit = timeline.iter().find(|moment| Some(moment.commit) == commit);

    let moment = by_commit.or_else(|| {
        let made: jiff::Timestamp = remark.created_at.as_ref()?.parse().ok()?;
        timeline
            .iter()
            .take_while(|moment| moment.time <= made.as_second())
            .last()
    });
    moment.map(|moment| &moment.plan)
}

/// Oldest first, without the reviews that have not been submitted, which only their writer can see.
fn said(talk: &Talk) -> impl Iterator<Item = Said<'_>> {
    let is_draft = |remark: &&Remark| remark.state.as_deref() == Some("PENDING");
    let drafts: HashSet<_> = talk
        .reviews
        .iter()
        .filter(is_draft)
        .map(|review| review.id)
        .collect();
    let lists = [
        ("review", &talk.reviews),
        ("review-comment", &talk.on_lines),
        ("comment", &talk.conversation),
    ];
    let mut all: Vec<_> = lists
        .into_iter()
        .flat_map(|(kind, list)| list.iter().map(move |remark| (kind, remark)))
        .collect();
    all.retain(|(_, remark)| {
        !is_draft(remark)
            && remark
                .pull_request_review_id
                .is_none_or(|id| !drafts.contains(&id))
    });
    all.sort_by_key(|(_, remark)| &remark.created_at);
    all.into_iter().filter_map(|(kind, remark)| {
        let login =
            text::printable(remark.user.as_ref().map_or("ghost", |user| &user.login)).into_owned();
        Some(Said {
            source: format!("github/{kind}/{}", remark.id),
            login,
            text: storable(remark)?,
            remark,
        })
    })
}

/// Its writer cannot be asked to mend it, so characters that may not be stored are spelled out.
fn storable(remark: &Remark) -> Option<String> {
    let body = remark
        .body
        .as_deref()
        .unwrap_or_default()
        .replace("\r\n", "\n");
    let body = match (body.trim(), remark.state.as_deref()) {
        ("", Some("CHANGES_REQUESTED")) => "Requested changes.",
        (body, _) => body,
    };
    message::required(
        "a comment",
        &text::shorten(&text::printable(body), message::MAX_TEXT / 4),
    )
    .ok()
}

fn sources(repo: &Repo, tip: ObjectId) -> Result<HashSet<String>> {
    let source = |event| {
        if let Event::Comment(comment) = event {
            comment.source
        } else {
            None
        }
    };
    let commits = git::session_chain(repo, tip, None)?.commits;
    Ok(commits
        .iter()
        .filter_map(|commit| source(message::read(&commit.message).ok()??))
        .collect())
}
