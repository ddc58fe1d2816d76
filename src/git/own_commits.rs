//! The commits that a session's work made in this clone, on whichever branch it was at the time.

use super::code_branch::{HEADS, code_branch, origin_of};
use super::{Repo, binding, graph, receipts, reflog};
use crate::base::error::Result;
use crate::model::session::ObjectId;

/// The commits that were made since a time on this worktree's branch, on the others that share its
/// session, and on the one that it was made from before it was. Those that a pull, a merge, a reset or
/// a rebase brought are left out. `None` if there is no reflog to tell by.
pub fn commits_made_on_branch(repo: &Repo, since_seconds: i64) -> Result<Option<Vec<ObjectId>>> {
    let Some(branch) = code_branch(repo)? else {
        return reflog::commits_made_on(repo, "HEAD", since_seconds);
    };
    let made_on = |name: &str| {
        let reference = format!("{HEADS}{name}");
        reflog::commits_made_on(repo, &reference, since_seconds)
    };
    let Some(mut commits) = made_on(&branch)? else {
        return Ok(None);
    };

    if let Some(origin) = origin_of(repo, &branch)?
        && let Some(source) = &origin.source
    {
        for commit in made_on(source)?.unwrap_or_default() {
            if graph::reaches(repo, origin.created.new, commit)? {
                commits.push(commit);
            }
        }
    }

    // The trusted branch takes other work too, such as a hotfix, even while it shares the session.
    if let Some(session) = binding::bound_session(repo, &branch)? {
        for other in binding::branches_of(repo, &session)? {
            if other != branch && !receipts::is_trusted_branch(repo, &other)? {
                commits.extend(made_on(&other)?.unwrap_or_default());
            }
        }
    }
    Ok(Some(commits))
}
