//! Where a new session starts.

use super::objects::{id, oid};
use super::trust::{self, TRUSTED_REF};
use super::{Repo, StoreError, graph, ref_list};
use crate::base::error::Result;
use crate::model::policy::Trust;
use crate::model::session::ObjectId;
use crate::system::signing::KeyError;

/// Where a new session starts: on nothing that the trusted branch does not already have.
pub fn session_base(repo: &Repo) -> Result<Option<ObjectId>> {
    let Some((ref branch, trusted)) = trust::trusted(repo)?.branch else {
        check_no_branch_is_expected(repo)?;
        return Ok(None);
    };

    let base = match repo.tip("HEAD")? {
        Some(head) if head != trusted => repo
            .raw()
            .merge_base(oid(head)?, oid(trusted)?)
            .map_or(trusted, id),
        _ => trusted,
    };
    if !branch.starts_with("refs/heads/") {
        return Ok(Some(base));
    }

    // A local trusted branch may be ahead of what has been pushed.
    let pushed = graph::newest_shared(repo, base, &fetched_branches(repo)?)?;
    Ok(pushed.or(Some(base)))
}

/// Fails if there should be a trusted branch, though none was found.
fn check_no_branch_is_expected(repo: &Repo) -> Result<()> {
    if let Some(name) = repo.config()?.get(TRUSTED_REF) {
        let error = StoreError::BadSetting {
            key: TRUSTED_REF.into(),
            value: name.into(),
            expected: "a branch",
        };
        return Err(error.into());
    }
    if let Trust::Broken(cause) = trust::trusted(repo)?.trust() {
        return Err(KeyError::NoPolicy(cause.clone()).into());
    }
    Ok(())
}

/// The tips of the default remote's branches of code, as last fetched.
fn fetched_branches(repo: &Repo) -> Result<Vec<ObjectId>> {
    let Some(remote) = repo.default_remote()? else {
        return Ok(Vec::new());
    };

    let branches = ref_list::code_branches_under(repo, &format!("refs/remotes/{remote}/"))?;
    Ok(branches.into_iter().map(|(_, tip)| tip).collect())
}
