//! Finding the trusted branch.

use git2::ErrorCode;

use crate::base::error::Result;
use crate::git::Repo;
use crate::git::objects::{id, unless_absent};
use crate::git::ref_list::refs_under;
use crate::model::policy::Policy;
use crate::model::session::ObjectId;

pub const TRUSTED_REF: &str = "plan.trustedRef";

pub(super) enum TrustedBranch {
    /// Its ref and its tip.
    Found(String, ObjectId),
    /// Nothing suggests that there is one, as in a new repository.
    Absent,
    /// There is one, which may have a policy. This says why it was not found, and the way out.
    Lost(String),
}

pub(super) fn find(repo: &Repo) -> Result<TrustedBranch> {
    let config = repo.config()?;
    if let Some(name) = config.get(TRUSTED_REF) {
        return configured(repo, name);
    }

    let remote = repo.default_remote()?.unwrap_or("origin");
    if let Some(branch) = remote_head(repo, remote)? {
        return Ok(branch);
    }

    let mut usual = vec!["main", "master"];
    if let Some(name) = config.get("init.defaultBranch") {
        usual.push(name);
    }
    usual.extend(["trunk", "develop"]);

    for name in &usual {
        let reference = format!("refs/remotes/{remote}/{name}");
        // In a clone of `develop` alone, the remote may well have a `main` too.
        if let Some(tip) = repo.tip(&reference)?
            && (["main", "master"].contains(name) || !fetches_only_some(repo, remote)?)
        {
            return Ok(TrustedBranch::Found(reference, tip));
        }
    }

    // Anyone can commit to a local branch, so it stands in only while nothing is shared.
    if repo.default_remote()?.is_some()
        && let Some(cause) = why_not_local(repo, remote)?
    {
        return Ok(lost(&cause));
    }
    for name in &usual {
        let reference = format!("refs/heads/{name}");
        if let Some(tip) = repo.tip(&reference)? {
            return Ok(TrustedBranch::Found(reference, tip));
        }
    }

    if let Some(head) = repo.tip("HEAD")?
        && repo.entry(repo.commit(head)?.tree, Policy::PATH)?.is_some()
    {
        return Ok(lost(
            "this branch has a policy, but there is no remote branch, \
             `main` or `master` to take it from",
        ));
    }
    Ok(TrustedBranch::Absent)
}

fn configured(repo: &Repo, name: &str) -> Result<TrustedBranch> {
    let candidates = if name.starts_with("refs/") {
        vec![name.to_owned()]
    } else {
        // Not git's own order, in which a tag that anyone can push would shadow the branch.
        vec![format!("refs/remotes/{name}"), format!("refs/heads/{name}")]
    };
    for reference in candidates {
        if let Some(tip) = repo.tip(&reference)? {
            return Ok(TrustedBranch::Found(reference, tip));
        }
    }
    Ok(TrustedBranch::Lost(format!(
        "{TRUSTED_REF} is {name:?}, which does not exist"
    )))
}

/// What `<remote>/HEAD` says, if there is such a ref.
fn remote_head(repo: &Repo, remote: &str) -> Result<Option<TrustedBranch>> {
    let name = format!("refs/remotes/{remote}/HEAD");
    let Some(head) = unless_absent(repo.raw().find_reference(&name))? else {
        return Ok(None);
    };

    let target = String::from_utf8_lossy(head.symbolic_target_bytes().unwrap_or_default());
    let tip = match head.target() {
        Some(tip) => Some(id(tip)),
        None => repo.tip(&target)?,
    };
    Ok(Some(match tip {
        Some(tip) => TrustedBranch::Found(name, tip),
        None => lost(&format!(
            "{remote}/HEAD names {target}, which is gone; run {}",
            set_head(remote)
        )),
    }))
}

/// Why a local branch cannot stand in for the default branch of `remote`, which was not found.
fn why_not_local(repo: &Repo, remote: &str) -> Result<Option<String>> {
    let set_head = set_head(remote);
    if fetches_only_some(repo, remote)? {
        return Ok(Some(format!(
            "this clone fetches only some branches of {remote}; \
             run `git remote set-branches {remote} '*'`, then {set_head}"
        )));
    }

    for (name, _) in refs_under(repo, "refs/remotes/")? {
        if let Some((_, branch)) = name.split_once('/')
            && !branch.starts_with("plan/")
        {
            let cause = format!("the default branch of {remote} is not known; run {set_head}");
            return Ok(Some(cause));
        }
    }
    Ok(None)
}

/// Whether this is a single-branch clone, as a shallow one is by default.
fn fetches_only_some(repo: &Repo, remote: &str) -> Result<bool> {
    let remote = match repo.raw().find_remote(remote) {
        Err(error) if error.code() == ErrorCode::NotFound => return Ok(false),
        remote => remote?,
    };
    let sources: Vec<_> = remote
        .refspecs()
        .filter(|refspec| refspec.direction() == git2::Direction::Fetch)
        .map(|refspec| refspec.src_bytes().to_vec())
        .collect();
    let is_everything = |source: &Vec<u8>| source == b"refs/heads/*" || source == b"refs/*";
    Ok(!sources.is_empty() && !sources.iter().any(is_everything))
}

fn set_head(remote: &str) -> String {
    format!("`git fetch {remote}` and `git remote set-head {remote} --auto`")
}

fn lost(cause: &str) -> TrustedBranch {
    TrustedBranch::Lost(format!(
        "the trusted branch cannot be found: {cause} \
         (`git config {TRUSTED_REF} BRANCH` names it by hand)"
    ))
}
