//! Writing commits, as the user. No ref moves here.

use git2::Signature;

use super::{Repo, StoreError, oid, sharing, signing};
use crate::base::error::Result;
use crate::git::program::{NewCommit, Signing};
use crate::model::session::{Commit, ObjectId, message};
use crate::system::process::ProcessError;
use crate::system::signing::KeyError;

/// Whether `commit.gpgSign` asks for every commit to be signed.
pub fn signs_everything(repo: &Repo) -> Result<bool> {
    Ok(repo.config()?.flag("commit.gpgSign")? == Some(true))
}

/// Who the user commits as: `Name <email>`.
pub fn author_identity(repo: &Repo) -> Result<String> {
    let author = repo
        .raw()
        .author_from_env()
        .map_err(|_| StoreError::NoIdentity)?;
    Ok(author.to_string())
}

pub fn author_name(repo: &Repo) -> Option<String> {
    let author = repo.raw().author_from_env().ok()?;
    Some(String::from_utf8_lossy(author.name_bytes()).into_owned())
}

/// `approver` signs it; else the user's everyday key, if they sign everything.
pub fn write_commit(
    repo: &Repo,
    tree: ObjectId,
    parent: Option<ObjectId>,
    message: &str,
    approver: Option<&Signing>,
) -> Result<Commit> {
    write_new_commit(
        repo,
        &NewCommit {
            tree,
            parent,
            message,
            author: None,
        },
        approver,
    )
}

/// Like [`write_commit`], under the name and time of `original`'s author.
pub fn rewrite_commit(
    repo: &Repo,
    original: ObjectId,
    tree: ObjectId,
    parent: ObjectId,
    message: &str,
) -> Result<Commit> {
    let original = repo.raw().find_commit(oid(original)?)?;
    let author = original.author();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let author = Some((
        text(author.name_bytes()),
        text(author.email_bytes()),
        author.when().seconds(),
    ));
    write_new_commit(
        repo,
        &NewCommit {
            tree,
            parent: Some(parent),
            message,
            author,
        },
        None,
    )
}

fn write_new_commit(
    repo: &Repo,
    new: &NewCommit<'_>,
    approver: Option<&Signing>,
) -> Result<Commit> {
    // The everyday key may be one that counts, and must never turn a copied approval into a real one.
    let signs = signs_everything(repo)? && message::kind(new.message) != Some("approve");
    let everyday = signs.then(|| signing::everyday_signing(repo)).transpose()?;
    let signing = approver.or(everyday.as_ref());
    let commit = match (needs_git_to_commit(repo)?, commit_identity(repo, new)) {
        (false, Err(_)) => return Err(StoreError::NoIdentity.into()),
        (false, Ok((author, committer))) if signing.is_none() => {
            let parent = new
                .parent
                .map(|parent| repo.with_object(parent, |oid| repo.raw().find_commit(oid)))
                .transpose()?;
            let (tree, parent) = (repo.tree(new.tree)?, parent.as_ref());
            sharing::write_object(repo, || {
                repo.raw().commit(
                    None,
                    &author,
                    &committer,
                    new.message,
                    &tree,
                    parent.as_slice(),
                )
            })?
        }
        _ => match (repo.git().commit_tree(new, signing), approver) {
            (Err(ProcessError::Failed { said, .. }), Some(_)) => {
                return Err(KeyError::NotSigned(said).into());
            }
            (Err(error @ ProcessError::TimedOut { .. }), Some(_)) => {
                return Err(KeyError::NotSigned(error.to_string()).into());
            }
            (commit, _) => commit?,
        },
    };
    // One commit in 256 is often enough to ask git whether it wants to pack.
    repo.due_for_maintenance
        .set(repo.due_for_maintenance.get() || commit.as_bytes()[0] == 0);
    repo.commit(commit)
}

/// The author and the committer.
fn commit_identity(
    repo: &Repo,
    new: &NewCommit<'_>,
) -> Result<(Signature<'static>, Signature<'static>), git2::Error> {
    let author = match &new.author {
        Some((name, email, seconds)) => Signature::new(name, email, &git2::Time::new(*seconds, 0))?,
        None => repo.raw().author_from_env()?,
    };
    Ok((author, repo.raw().committer_from_env()?))
}

/// Whether the identity may come from somewhere that the library does not look.
pub(super) fn needs_git_to_commit(repo: &Repo) -> Result<bool> {
    let config = repo.config()?;
    let split_identity = [
        "author.name",
        "author.email",
        "committer.name",
        "committer.email",
    ];
    Ok(config.needs_git || split_identity.iter().any(|key| config.get(key).is_some()))
}
