//! The plans behind a file, a line or a commit.

use std::collections::HashSet;
use std::slice;

use schemars::JsonSchema;
use serde::ser::SerializeSeq;
use serde::{Deserialize, Serialize, Serializer};

use super::records::{self, PlanRecord};
use crate::base::error::Result;
use crate::base::text::{Problem, yaml};
use crate::git::snapshot::{FOLDER, Snapshot};
use crate::git::{self, Repo, SessionRef};
use crate::model::coverage;
use crate::model::plan::{MAX_FILE, Plan, PlanId, Title, paths};
use crate::model::receipt::Receipt;
use crate::model::session::{Commit, ObjectId, SessionName};
use crate::ops::Workspace;

/// What `why` is asked about. Paths are from the repository's root.
pub enum Question {
    Path(String),
    Line(String, u32),
    Commit(ObjectId),
}

#[derive(Serialize, JsonSchema)]
pub struct Answer<'a> {
    pub path: Option<String>,
    pub line: Option<u32>,
    /// The commit that was asked about, or that last changed the line.
    pub commit: Option<ObjectId>,
    /// That commit's subject.
    pub subject: Option<String>,
    #[schemars(with = "Vec<Cause>")]
    pub plans: Causes<'a>,
    /// Merged plans that name the code too, and whose sessions this clone lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unfetched: Vec<UnfetchedPlan>,
}

pub enum Causes<'a> {
    Found(Vec<Cause>),
    /// The plans that list a path. That may be every plan, so each is read as it is asked for.
    Listing(String, Candidates<'a>),
}

impl Causes<'_> {
    pub fn try_for_each<E>(&self, mut visit: impl FnMut(&Cause) -> Result<(), E>) -> Result<(), E> {
        match self {
            Self::Found(causes) => causes.iter().try_for_each(visit),
            Self::Listing(path, candidates) => candidates
                .records(|plan| plan.lists(path))
                .try_for_each(|record| visit(&cause(record, Link::Listed, slice::from_ref(path)))),
        }
    }
}

impl Serialize for Causes<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut list = to.serialize_seq(None)?;
        self.try_for_each(|cause| list.serialize_element(cause))?;
        list.end()
    }
}

/// What a plan's own file and receipt say. Only its session shows who approved it.
#[derive(Serialize, JsonSchema)]
pub struct UnfetchedPlan {
    pub id: PlanId,
    pub title: Title,
    pub session: SessionName,
}

/// A plan, with only the steps that name the files in question.
#[derive(Serialize, JsonSchema)]
pub struct Cause {
    #[serde(flatten)]
    pub record: PlanRecord,
    pub link: Link,
}

/// What ties a plan to the code in question, the strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    /// The commit names the plan, or changes its file or its receipt.
    Recorded,
    /// The commit has a file as the plan's work left it.
    Content,
    /// The commit changed a file of the plan while that was in force.
    Time,
    /// The plan lists the path.
    Listed,
}

pub fn why<'a>(workspace: &'a Workspace, question: &Question) -> Result<Answer<'a>> {
    let repo = &workspace.repo;
    match question {
        Question::Path(path) => about_path(repo, &paths::normalize(path)?),
        Question::Line(path, line) => about_line(repo, &paths::normalize(path)?, *line),
        Question::Commit(commit) => about_commit(repo, *commit, None),
    }
}

fn about_path<'a>(repo: &'a Repo, path: &str) -> Result<Answer<'a>> {
    let known = KnownPlans::read(repo, |plan| plan.lists(path))?;

    let mut unfetched = Vec::new();
    if let Some(head) = repo.tip("HEAD")? {
        let is_wanted = |plan: &Plan| {
            names(
                &Vec::from_iter(coverage::planned_paths(plan).cloned()),
                path,
            )
        };
        unfetched = unfetched_plans(repo, repo.commit(head)?.tree, &known.ids, is_wanted)?;
    }

    Ok(Answer {
        path: Some(path.to_owned()),
        line: None,
        commit: None,
        subject: None,
        plans: Causes::Listing(path.to_owned(), known.candidates),
        unfetched,
    })
}

fn about_line<'a>(repo: &'a Repo, path: &str, line: u32) -> Result<Answer<'a>> {
    let blamed = repo.git().blame(path, line).map_err(|error| {
        let hint = "name a line of a file that git tracks, or ask about the whole file";
        Problem::new(error.to_string(), hint)
    })?;
    let answer = match blamed {
        Some((commit, path_then)) => about_commit(repo, commit, Some(&path_then))?,
        None => about_path(repo, path)?,
    };

    Ok(Answer {
        path: Some(path.to_owned()),
        line: Some(line),
        ..answer
    })
}

/// The plans behind `commit`, or behind what it did to `only`.
fn about_commit<'a>(repo: &'a Repo, commit: ObjectId, only: Option<&str>) -> Result<Answer<'a>> {
    let change = Change::of(repo, commit)?;
    let files = match only {
        Some(path) => vec![path.to_owned()],
        None => change.paths.clone(),
    };

    let is_involved =
        |plan: &PlanPaths| change.records(&plan.id) || files.iter().any(|path| plan.lists(path));
    let known = KnownPlans::read(repo, is_involved)?;
    let is_wanted = |plan: &Plan| change.paths.contains(&Receipt::path(plan.id()));
    let unfetched = unfetched_plans(repo, change.commit.tree, &known.ids, is_wanted)?;

    let mut plans = Vec::new();
    for record in known.candidates.records(is_involved) {
        let paths = PlanPaths::of(&record);
        let listed = files.iter().filter(|path| paths.lists(path));
        let listed: Vec<_> = listed.cloned().collect();
        if let Some(link) = change.link(repo, &record, &listed)? {
            plans.push(cause(record, link, &listed));
        }
    }

    // Time is a guess, which a better tie outranks.
    if plans.iter().any(|plan| plan.link < Link::Time) {
        plans.retain(|plan| plan.link < Link::Time);
    }
    Ok(Answer {
        path: None,
        line: None,
        commit: Some(commit),
        subject: Some(change.commit.subject()),
        plans: Causes::Found(plans),
        unfetched,
    })
}

/// A commit, and what it changed from its first parent.
struct Change {
    commit: Commit,
    files: Snapshot,
    paths: Vec<String>,
}

impl Change {
    fn of(repo: &Repo, commit: ObjectId) -> Result<Self> {
        let commit = repo.commit(commit)?;
        let before = match commit.parent() {
            Some(parent) if git::has_commit(repo, parent)? => Snapshot::of_commit(repo, parent)?,
            _ => Snapshot::of_tree(repo.empty_tree()?),
        };

        let files = Snapshot::of_tree(commit.tree);
        let paths = before.changed_paths(repo, &files)?;
        Ok(Self {
            commit,
            files,
            paths,
        })
    }

    /// `listed` are the paths in question that the plan lists.
    fn link(&self, repo: &Repo, record: &PlanRecord, listed: &[String]) -> Result<Option<Link>> {
        if self.records(&record.plan.id) {
            return Ok(Some(Link::Recorded));
        }
        if listed.is_empty() || self.commit.time < record.work.entered_at {
            return Ok(None);
        }
        if self.has_work_of(repo, record, listed)? {
            return Ok(Some(Link::Content));
        }
        Ok(record.work.spans(self.commit.time).then_some(Link::Time))
    }

    fn records(&self, id: &PlanId) -> bool {
        let trailer = format!("Plan-Id: {id}");

        self.commit.message.lines().any(|line| line == trailer)
            || self.paths.contains(&id.path())
            || self.paths.contains(&Receipt::path(id))
    }

    /// Whether one of `paths` is as it was when a step or the plan was finished, and not as at `enter`.
    fn has_work_of(&self, repo: &Repo, record: &PlanRecord, paths: &[String]) -> Result<bool> {
        let start = match record.work.start {
            Some(tree) => Snapshot::load(repo, tree)?,
            None => None,
        };
        let mut changed = Vec::new();
        for path in paths {
            match &start {
                Some(start) if self.agrees_with(repo, start, path)? => {}
                Some(_) | None => changed.push(path),
            }
        }

        for &tree in &record.work.results {
            let Some(result) = Snapshot::load(repo, tree)? else {
                continue;
            };
            for path in &changed {
                if self.agrees_with(repo, &result, path)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn agrees_with(&self, repo: &Repo, other: &Snapshot, path: &str) -> Result<bool> {
        Ok(self.files.entry(repo, path)? == other.entry(repo, path)?)
    }
}

fn cause(mut record: PlanRecord, link: Link, files: &[String]) -> Cause {
    let steps = &mut record.steps;
    steps.retain(|step| files.iter().any(|path| names(&step.files, path)));

    let is_shown = |id| steps.iter().any(|step| step.id == id);
    record
        .amendments
        .retain(|amendment| amendment.step.is_none_or(is_shown));
    Cause { record, link }
}

/// All that it takes to tell whether a plan has to do with a path. Only such a plan's session is replayed.
#[derive(Serialize, Deserialize)]
struct PlanPaths {
    id: PlanId,
    /// Those of its steps and of its lists, normalized, one a line.
    patterns: String,
    drift: Vec<String>,
}

impl PlanPaths {
    fn of(record: &PlanRecord) -> Self {
        let of_steps = record.steps.iter().flat_map(|step| &step.files);
        let patterns = of_steps.chain(&record.files);
        let normalized = patterns.filter_map(|pattern| paths::normalize(pattern).ok());

        Self {
            id: record.plan.id.clone(),
            patterns: normalized.map(|pattern| pattern + "\n").collect(),
            drift: record.work.drift.clone(),
        }
    }

    /// Whether the plan names `path`, or was completed with it as a deviation.
    fn lists(&self, path: &str) -> bool {
        // Compiling a glob is slow, and most patterns already differ before their first wildcard.
        let is_near = |pattern: &&str| {
            pattern.starts_with(path) || path.starts_with(paths::fixed_prefix(pattern))
        };
        let near = self.patterns.split_terminator('\n').filter(is_near);
        let near: Vec<_> = near.map(str::to_owned).collect();

        (!near.is_empty() && names(&near, path)) || self.drift.iter().any(|one| one == path)
    }
}

/// The plans of every session that this clone knows.
struct KnownPlans<'a> {
    ids: HashSet<PlanId>,
    candidates: Candidates<'a>,
}

/// The sessions that have a wanted plan.
pub struct Candidates<'a> {
    repo: &'a Repo,
    /// Each with the remote that has it, if this clone does not.
    sessions: Vec<(Option<&'a str>, SessionRef)>,
}

impl<'a> KnownPlans<'a> {
    fn read(repo: &'a Repo, is_wanted: impl Fn(&PlanPaths) -> bool) -> Result<Self> {
        let mut places = vec![
            (None, git::list_sessions(repo, false)?),
            (None, git::list_sessions(repo, true)?),
        ];
        for (remote, sessions) in git::list_remote_sessions(repo)? {
            places.push((Some(remote), sessions));
        }

        let mut ids = HashSet::new();
        let mut sessions = Vec::new();
        for (remote, listed) in places {
            let subject = format!("paths {}", remote.unwrap_or_default());
            let summarise = |_: &_, record| PlanPaths::of(&record);
            let wanted =
                records::survey_plans(repo, &subject, &listed, summarise, |one, plans| {
                    let has_wanted = plans.iter().any(&is_wanted);
                    ids.extend(plans.into_iter().map(|plan| plan.id));
                    (has_wanted && one.is_fetched()).then_some(&one.session)
                })?;

            let wanted = wanted.into_iter().flatten();
            sessions.extend(wanted.map(|session| (remote, session.clone())));
        }

        let candidates = Candidates { repo, sessions };
        Ok(Self { ids, candidates })
    }
}

impl Candidates<'_> {
    /// Their wanted plans, each once.
    fn records(&self, is_wanted: impl Fn(&PlanPaths) -> bool) -> impl Iterator<Item = PlanRecord> {
        let all = self.sessions.iter().flat_map(|(remote, session)| {
            let records = records::fetched_plan_records(self.repo, session).into_iter();
            records.map(|record| PlanRecord {
                remote: remote.map(str::to_owned),
                ..record
            })
        });

        let mut seen = HashSet::new();
        all.filter(move |record| {
            is_wanted(&PlanPaths::of(record)) && seen.insert(record.identity())
        })
    }
}

/// The wanted ones among the plans that have a receipt in `tree` and are not `known`.
fn unfetched_plans(
    repo: &Repo,
    tree: ObjectId,
    known: &HashSet<PlanId>,
    is_wanted: impl Fn(&Plan) -> bool,
) -> Result<Vec<UnfetchedPlan>> {
    let Some((folder, FOLDER)) = repo.entry(tree, ".plans")? else {
        return Ok(Vec::new());
    };
    let nothing = Snapshot::of_tree(repo.empty_tree()?);

    let mut found = Vec::new();
    for name in nothing.changed_paths(repo, &Snapshot::of_tree(folder))? {
        if let Some(Ok(id)) = name.strip_suffix(".receipt").map(str::parse::<PlanId>)
            && !known.contains(&id)
            && let Some(Ok(file)) = repo.file(tree, &id.path(), MAX_FILE)?
            && let Ok(plan) = Plan::read(&file)
            && is_wanted(&plan)
            && let Some(Ok(file)) = repo.file(folder, &name, yaml::MAX_BYTES)?
            && let Ok(receipt) = Receipt::parse(&file)
        {
            found.push(UnfetchedPlan {
                id,
                title: plan.title().clone(),
                session: receipt.session,
            });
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
