//! `init --team`: a first policy, and the CI jobs that hold changes to it.

use serde::Serialize;

use super::edit;
use crate::base::error::Result;
use crate::base::text::{self, Problem, yaml};
use crate::git;
use crate::git::StoreError;
use crate::model::policy::{Approver, Policy};
use crate::ops::verify::CI_FILES;
use crate::ops::{Person, Workspace, team};
use crate::system::signing::ApproverKey;

/// Stands where the source of git plan is not known. No account can have this name, so nobody can pose as it.
pub const UNSET_SOURCE: &str = "YOUR_ORG/git-plan";

const POLICY: &str = include_str!("../../../templates/team/policy.yml");
/// In the order of [`CI_FILES`].
const JOBS: [(Ci, &str); 3] = [
    (
        Ci::Github,
        include_str!("../../../templates/team/git-plan.yml"),
    ),
    (
        Ci::Github,
        include_str!("../../../templates/team/git-plan-steps.yml"),
    ),
    (
        Ci::Gitlab,
        include_str!("../../../templates/team/gitlab.yml"),
    ),
];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Ci {
    Github,
    Gitlab,
    None,
}

pub struct TeamSetup<'a> {
    /// The first approver's.
    pub key: &'a ApproverKey,
    /// Told from the remote's address, if not given.
    pub ci: Option<Ci>,
    /// `OWNER/REPO@REF`: where CI gets git plan from.
    pub source: Option<&'a str>,
}

#[derive(Serialize)]
pub struct TeamFiles {
    pub written: Vec<&'static str>,
    /// Files that were there, and are never written over.
    pub kept: Vec<&'static str>,
    /// The branch whose policy counts.
    pub branch: String,
    /// Whether the jobs hold [`UNSET_SOURCE`].
    pub needs_source: bool,
}

pub fn set_up_team(
    workspace: &Workspace,
    _: Person,
    founding: &TeamSetup<'_>,
) -> Result<TeamFiles> {
    let (branch, ci) = (
        trusted_branch_name(workspace)?,
        founding.ci.map_or_else(|| likely_ci(workspace), Ok)?,
    );
    let (repository, revision) = source(founding.source)?;
    let first = Approver {
        name: own_name(workspace)?,
        keys: vec![founding.key.for_policy()?],
        login: None,
    };
    let fill = |template: &str| {
        let template = template.replace(
            &format!("{UNSET_SOURCE}@main"),
            &format!("{repository}@{revision}"),
        );
        let template = template.replace(
            &format!("{UNSET_SOURCE}#main"),
            &format!("{repository}#{revision}"),
        );
        template.replace("- main\n", &format!("- {}\n", yaml::scalar(&branch)))
    };
    let policy = POLICY.replace(
        "approvers: []\n",
        &format!("approvers:\n{}", edit::entry(&first, "  ")),
    );
    let jobs = CI_FILES
        .into_iter()
        .zip(JOBS)
        .filter(|(_, (own, _))| *own == ci);
    let (mut written, mut kept) = (Vec::new(), Vec::new());
    for (path, text) in [(Policy::PATH, policy)]
        .into_iter()
        .chain(jobs.map(|(path, (_, job))| (path, fill(job))))
    {
        // A branch that was cut before the policy came lacks the file, and must not bring a second one.
        let is_merged =
            path == Policy::PATH && git::trusted(&workspace.repo)?.trust().policy().is_some();
        if is_merged || workspace.repo.root()?.join(path).symlink_metadata().is_ok() {
            kept.push(path);
        } else {
            team::write_working_file(workspace, path, &text)?;
            written.push(path);
        }
    }
    let needs_source =
        repository == UNSET_SOURCE && written.iter().any(|path| CI_FILES.contains(path));
    Ok(TeamFiles {
        written,
        kept,
        branch,
        needs_source,
    })
}

fn own_name(workspace: &Workspace) -> Result<String> {
    let author = git::author_name(&workspace.repo);
    let name = workspace
        .repo
        .config()?
        .get("user.name")
        .or(author.as_deref());
    Ok(text::one_line(&text::printable(
        name.ok_or(StoreError::NoIdentity)?,
    )))
}

/// As the forge calls it.
fn trusted_branch_name(workspace: &Workspace) -> Result<String> {
    let name = git::trusted(&workspace.repo)?
        .branch
        .as_ref()
        .map_or("HEAD", |(name, _)| name);
    let name = workspace.repo.target_of(name)?;
    let remote = name
        .strip_prefix("refs/remotes/")
        .and_then(|name| name.split_once('/'))
        .map(|(_, name)| name);
    Ok(remote
        .or(name.strip_prefix("refs/heads/"))
        .unwrap_or("main")
        .to_owned())
}

fn likely_ci(workspace: &Workspace) -> Result<Ci> {
    let config = workspace.repo.config()?;
    let url = workspace
        .repo
        .default_remote()?
        .and_then(|remote| config.get(&format!("remote.{remote}.url")));
    let is_gitlab = url.is_some_and(|url| url.contains("gitlab") && !url.contains("github"));
    Ok(
        if is_gitlab || workspace.repo.root()?.join(".gitlab-ci.yml").exists() {
            Ci::Gitlab
        } else {
            Ci::Github
        },
    )
}

/// The repository and the revision. By default, this very version from where it was published.
fn source(given: Option<&str>) -> Result<(&str, &str), Problem> {
    let Some(given) = given else {
        let home = env!("CARGO_PKG_REPOSITORY").strip_prefix("https://github.com/");
        return Ok((
            home.unwrap_or(UNSET_SOURCE),
            concat!("v", env!("CARGO_PKG_VERSION")),
        ));
    };
    let is_plain = |part: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
    };
    let parts = given.split_once('@').filter(|(repository, revision)| {
        repository.contains('/') && is_plain(repository) && is_plain(revision)
    });
    parts.ok_or_else(|| {
        Problem::new(
            format!("{given:?} is not OWNER/REPO@REF"),
            "name a copy of git plan, and a commit or tag of it",
        )
    })
}
