//! `init --team`: a first policy, and the CI jobs that hold changes to it.

use serde::Serialize;

use super::working_file::write_working_file;
use crate::base::error::Result;
use crate::base::text::{self, Problem, yaml};
use crate::git::{self, Repo, StoreError};
use crate::model::policy::{self, Approver, Policy};
use crate::ops::verify::CI_FILES;
use crate::ops::{Person, Workspace};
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

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Ci {
    Github,
    Gitlab,
    None,
}

pub struct TeamSetup<'a> {
    /// The first approver's.
    pub key: &'a ApproverKey,
    /// Guessed from the remote's address, if not given.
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

pub fn set_up_team(workspace: &Workspace, _: Person, setup: &TeamSetup<'_>) -> Result<TeamFiles> {
    let repo = &workspace.repo;
    let branch = trusted_branch_name(repo)?;
    let ci = match setup.ci {
        Some(ci) => ci,
        None => likely_ci(repo)?,
    };
    let source = match setup.source {
        Some(given) => ToolSource::parse(given)?,
        None => ToolSource::this_version(),
    };

    let mut files = vec![(Policy::PATH, first_policy(repo, setup.key)?)];
    for (path, (job_ci, template)) in CI_FILES.into_iter().zip(JOBS) {
        if job_ci == ci {
            files.push((path, fill_job(template, &source, &branch)));
        }
    }

    let mut written = Vec::new();
    let mut kept = Vec::new();
    for (path, text) in files {
        if is_there(repo, path)? {
            kept.push(path);
        } else {
            write_working_file(repo, path, &text)?;
            written.push(path);
        }
    }

    let wrote_a_job = written.iter().any(|path| CI_FILES.contains(path));
    Ok(TeamFiles {
        written,
        kept,
        branch,
        needs_source: wrote_a_job && source.repository == UNSET_SOURCE,
    })
}

/// A policy on the trusted branch counts too: a branch that was cut before it must not add a second one.
fn is_there(repo: &Repo, path: &str) -> Result<bool> {
    if path == Policy::PATH && git::trusted(repo)?.trust().policy().is_some() {
        return Ok(true);
    }
    Ok(repo.root()?.join(path).symlink_metadata().is_ok())
}

/// A policy whose one approver is the user.
fn first_policy(repo: &Repo, key: &ApproverKey) -> Result<String> {
    let author = git::author_name(repo);
    let name = repo.config()?.get("user.name").or(author.as_deref());
    let name = name.ok_or(StoreError::NoIdentity)?;

    let user = Approver {
        name: text::one_line(&text::printable(name)),
        keys: vec![key.for_policy()?],
        login: None,
    };
    Ok(POLICY.replace("approvers: []\n", &policy::approvers_section(&[user])))
}

fn fill_job(template: &str, source: &ToolSource<'_>, branch: &str) -> String {
    let ToolSource {
        repository,
        revision,
    } = source;
    template
        .replace(
            &format!("{UNSET_SOURCE}@main"),
            &format!("{repository}@{revision}"),
        )
        .replace(
            &format!("{UNSET_SOURCE}#main"),
            &format!("{repository}#{revision}"),
        )
        .replace("- main\n", &format!("- {}\n", yaml::scalar(branch)))
}

/// The trusted branch's name on the forge.
fn trusted_branch_name(repo: &Repo) -> Result<String> {
    let full_name = match &git::trusted(repo)?.branch {
        Some((name, _)) => repo.target_of(name)?,
        None => repo.target_of("HEAD")?,
    };

    if let Some(tracking) = full_name.strip_prefix("refs/remotes/")
        && let Some((_remote, name)) = tracking.split_once('/')
    {
        return Ok(name.to_owned());
    }
    Ok(full_name
        .strip_prefix("refs/heads/")
        .unwrap_or("main")
        .to_owned())
}

fn likely_ci(repo: &Repo) -> Result<Ci> {
    if let Some(remote) = repo.default_remote()?
        && let Some(url) = repo.config()?.get(&format!("remote.{remote}.url"))
        && url.contains("gitlab")
        && !url.contains("github")
    {
        return Ok(Ci::Gitlab);
    }

    if repo.root()?.join(".gitlab-ci.yml").exists() {
        return Ok(Ci::Gitlab);
    }
    Ok(Ci::Github)
}

/// Where CI gets git plan from.
struct ToolSource<'a> {
    repository: &'a str,
    revision: &'a str,
}

impl<'a> ToolSource<'a> {
    fn this_version() -> Self {
        let published = env!("CARGO_PKG_REPOSITORY").strip_prefix("https://github.com/");
        Self {
            repository: published.unwrap_or(UNSET_SOURCE),
            revision: concat!("v", env!("CARGO_PKG_VERSION")),
        }
    }

    fn parse(given: &'a str) -> Result<Self, Problem> {
        if let Some((repository, revision)) = given.split_once('@')
            && repository.contains('/')
            && is_plain(repository)
            && is_plain(revision)
        {
            return Ok(Self {
                repository,
                revision,
            });
        }

        Err(Problem::new(
            format!("{given:?} is not OWNER/REPO@REF"),
            "name a copy of git plan, and a commit or tag of it",
        ))
    }
}

/// Whether `part` can go into a job's YAML and its shell commands unquoted.
fn is_plain(part: &str) -> bool {
    let is_safe = |character: char| character.is_ascii_alphanumeric() || "-_./".contains(character);
    !part.is_empty() && part.chars().all(is_safe)
}
