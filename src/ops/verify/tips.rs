//! Every ref that may be a session, and the commits that lead to them.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use super::error::VerifyError;
use crate::base::error::Result;
use crate::git::{self, Repo};
use crate::model::plan::PlanId;
use crate::model::session::{ObjectId, SessionName, message};
use crate::model::trusted_tip;

/// A ref that may be a session.
#[derive(Clone)]
pub struct SessionTip {
    /// The ref, as a message names it.
    pub label: String,
    pub name: SessionName,
    pub commit: ObjectId,
}

/// Commits by their first parent.
#[derive(Clone)]
pub struct Children(Vec<Child>);

/// What is kept of a commit. There may be one for every event of every session.
#[derive(Clone)]
struct Child {
    id: ObjectId,
    parent: Option<ObjectId>,
    /// The commit that its session began on, or that it saw as the trusted branch's tip.
    seen_tip: Option<ObjectId>,
}

impl Child {
    fn read(repo: &Repo, id: ObjectId, is_shallow: bool) -> Result<Self> {
        let commit = repo.commit(id)?;
        let seen_tip = match message::kind(&commit.message) {
            None => None,
            Some("start") => commit.parent(),
            Some(_) if is_shallow && git::is_cut(repo, id)? => {
                return Err(VerifyError::CutSession(id).into());
            }
            Some(_) => trusted_tip::read(&commit.message),
        };

        Ok(Self {
            id,
            parent: commit.parent(),
            seen_tip,
        })
    }
}

impl Children {
    fn new(mut children: Vec<Child>) -> Self {
        children.retain(|child| child.parent.is_some());
        children.sort_by_key(|child| child.parent);
        Self(children)
    }

    pub fn of(&self, parent: ObjectId) -> impl ExactSizeIterator<Item = ObjectId> + use<'_> {
        let start = self.0.partition_point(|child| child.parent < Some(parent));
        let end = self.0.partition_point(|child| child.parent <= Some(parent));
        self.0[start..end].iter().map(|child| child.id)
    }
}

/// Says from a session's name and its tip whether to list it.
pub type TipFilter<'a> = &'a mut dyn FnMut(&str, ObjectId) -> bool;

/// The local, the fetched and the archived ones that `keeps` takes.
pub fn list(repo: &Repo, keeps: TipFilter<'_>) -> Result<Vec<SessionTip>> {
    let places: [(&str, NameInRef); 3] = [
        ("refs/heads/", local_name),
        ("refs/remotes/", remote_name),
        ("refs/plans/", kept_name),
    ];

    let mut tips = Vec::new();
    for (prefix, name_in) in places {
        let refs = git::refs_where(repo, prefix, |label, commit| {
            name_in(label).is_some_and(|name| keeps(name, commit))
        })?;

        for (label, commit) in refs {
            let name = name_in(&label).unwrap_or_default();
            // A cancellation counts even on a branch whose name no session may have.
            let name = name
                .parse()
                .unwrap_or_else(|_| SessionName::generate(name, 0));
            tips.push(SessionTip {
                label,
                name,
                commit,
            });
        }
    }
    Ok(tips)
}

/// Finds the session's name in what follows a ref's prefix.
type NameInRef = fn(&str) -> Option<&str>;

fn local_name(label: &str) -> Option<&str> {
    label.strip_prefix("plan/")
}

fn remote_name(label: &str) -> Option<&str> {
    let (_remote, name) = label.split_once("/plan/")?;
    Some(name)
}

/// Under `refs/plans/` there is `archive/NAME`, and a remote's `…/plan/NAME` and `…/archive/NAME`.
fn kept_name(mut label: &str) -> Option<&str> {
    loop {
        let (folder, rest) = label.split_once('/')?;
        if folder == "plan" || folder == "archive" {
            return Some(rest);
        }
        label = rest;
    }
}

/// The commits that one of `ends` reaches, and `hidden` does not.
pub fn children_since(repo: &Repo, hidden: ObjectId, ends: &[ObjectId]) -> Result<Children> {
    let commits = git::commits_between(repo, &[hidden], ends)?;
    let is_shallow = repo.is_shallow();

    let read = |repo: &Repo, &id: &ObjectId| Child::read(repo, id, is_shallow);
    Ok(Children::new(git::read_in_parallel(repo, &commits, read)?))
}

/// One walk over all sessions, so that judging a change does not visit each of them again.
pub struct SessionIndex {
    /// In the order of their names.
    pub tips: Vec<SessionTip>,
    children: Children,
    commits: HashSet<ObjectId>,
    /// The plans that the line of each tip has had. Only a change that reviews a plan needs them.
    plans: OnceLock<HashMap<ObjectId, HashSet<PlanId>>>,
}

impl SessionIndex {
    /// For the changes after `start`, up to `end`.
    pub fn read(repo: &Repo, start: ObjectId, end: ObjectId) -> Result<Self> {
        let mut tips = list(repo, &mut |_, _| true)?;
        tips.sort_by(|one, other| one.name.cmp(&other.name));

        let ends = Vec::from_iter(tips.iter().map(|tip| tip.commit).chain([end]));
        let children = children_since(repo, start, &ends)?;

        Ok(Self {
            commits: children.0.iter().map(|child| child.id).collect(),
            tips,
            children,
            plans: OnceLock::new(),
        })
    }

    pub fn tips_named(&self, name: &SessionName) -> &[SessionTip] {
        let first = self.tips.partition_point(|tip| tip.name < *name);
        let end = self.tips.partition_point(|tip| tip.name <= *name);
        &self.tips[first..end]
    }

    /// Commits among which are all that follow `root`. `None` if `root` is older than the index.
    pub fn children_after(&self, root: ObjectId) -> Option<&Children> {
        self.commits.contains(&root).then_some(&self.children)
    }

    /// The commits that a session began on, or that an event saw as the trusted branch's tip.
    pub fn seen_tips(&self) -> HashSet<ObjectId> {
        let children = self.children.0.iter();
        children.filter_map(|child| child.seen_tip).collect()
    }

    /// Whether `tip` is one of the listed ones, and its line never had `plan`.
    pub fn lacks_plan(&self, repo: &Repo, tip: ObjectId, plan: &PlanId) -> Result<bool> {
        let plans = match self.plans.get() {
            Some(plans) => plans,
            None => {
                let plans = self.read_plans(repo)?;
                self.plans.get_or_init(|| plans)
            }
        };
        Ok(plans.get(&tip).is_some_and(|plans| !plans.contains(plan)))
    }

    fn read_plans(&self, repo: &Repo) -> Result<HashMap<ObjectId, HashSet<PlanId>>> {
        let mut plans = HashMap::new();
        for tip in &self.tips {
            let of_tip: &mut HashSet<_> = plans.entry(tip.commit).or_default();
            for commit in git::session_chain(repo, tip.commit, None)?.commits {
                if let Ok(Some(event)) = message::read(&commit.message) {
                    of_tip.extend(event.target().map(|target| target.id.clone()));
                }
            }
        }
        Ok(plans)
    }
}
