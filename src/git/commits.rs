//! Writing commits, as the user. No ref moves here.

mod batch;

use git2::{ObjectType, Signature, Time};

pub(super) use self::batch::Batch;
use super::objects::oid;
use super::program::{NewCommit, OriginalAuthor, Signing};
use super::{Repo, StoreError, signing};
use crate::base::error::Result;
use crate::model::session::{Commit, ObjectId, message};
use crate::system::process::ProcessError;
use crate::system::signing::KeyError;

/// Whether `commit.gpgSign` asks for every commit to be signed.
pub fn signs_everything(repo: &Repo) -> Result<bool> {
    Ok(repo.config()?.flag("commit.gpgSign")? == Some(true))
}

/// Who the user commits as: `Name <email>`.
pub fn author_identity(repo: &Repo) -> Result<String> {
    match repo.raw().author_from_env() {
        Ok(author) => Ok(author.to_string()),
        Err(_) => Err(StoreError::NoIdentity.into()),
    }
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
    write_commit_with(repo, Batch::default(), tree, parent, message, approver)
}

/// Like [`write_commit`], and stores `batch` too, which may hold the `tree`.
pub(super) fn write_commit_with(
    repo: &Repo,
    batch: Batch,
    tree: ObjectId,
    parent: Option<ObjectId>,
    message: &str,
    approver: Option<&Signing>,
) -> Result<Commit> {
    let new = NewCommit {
        tree,
        parent,
        message,
        author: None,
    };
    write_new_commit(repo, &new, approver, batch)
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
    let author = OriginalAuthor {
        name: String::from_utf8_lossy(author.name_bytes()).into_owned(),
        email: String::from_utf8_lossy(author.email_bytes()).into_owned(),
        seconds: author.when().seconds(),
    };

    let new = NewCommit {
        tree,
        parent: Some(parent),
        message,
        author: Some(author),
    };
    write_new_commit(repo, &new, None, Batch::default())
}

/// [`rewrite_commit`] for an `original` that is not stored here, and was read from `bytes`.
pub fn rewrite_exported_commit(
    repo: &Repo,
    original: &Commit,
    bytes: &[u8],
    tree: ObjectId,
    parent: ObjectId,
) -> Result<Commit> {
    let raw = String::from_utf8_lossy(bytes);
    let line = raw.lines().find(|line| line.starts_with("author "));
    let email = line.and_then(|line| line.split(['<', '>']).nth(1));

    // A commit whose author git would refuse is written as the user's.
    let author = email
        .filter(|email| Signature::now(&original.author, email).is_ok())
        .map(|email| OriginalAuthor {
            name: original.author.clone(),
            email: email.to_owned(),
            seconds: original.time,
        });

    let new = NewCommit {
        tree,
        parent: Some(parent),
        message: &original.message,
        author,
    };
    write_new_commit(repo, &new, None, Batch::default())
}

fn write_new_commit(
    repo: &Repo,
    new: &NewCommit<'_>,
    approver: Option<&Signing>,
    batch: Batch,
) -> Result<Commit> {
    // The everyday key may be one that counts, and must never turn a copied approval into a real one.
    let signs = signs_everything(repo)? && message::kind(new.message) != Some("approve");

    let needs_git = needs_git_to_commit(repo)?;
    let identities = author_and_committer(repo, new);
    if !needs_git && identities.is_err() {
        return Err(StoreError::NoIdentity.into());
    }

    let commit = if approver.is_some() || signs || needs_git {
        batch.store(repo)?;
        write_by_git(repo, new, approver, signs)?
    } else {
        let (author, committer) = identities?;
        write_in_process(repo, new, &author, &committer, batch)?
    };

    repo.has_written.set(true);
    // One commit in 256 is often enough to ask git whether it wants to pack.
    if commit.as_bytes()[0] == 0 {
        repo.due_for_maintenance.set(true);
    }
    repo.commit(commit)
}

fn write_by_git(
    repo: &Repo,
    new: &NewCommit<'_>,
    approver: Option<&Signing>,
    signs: bool,
) -> Result<ObjectId> {
    match approver {
        Some(approver) => write_approval(repo, new, approver),
        None if signs => {
            let everyday = signing::everyday_signing(repo)?;
            Ok(repo.git().commit_tree(new, Some(&everyday))?)
        }
        None => Ok(repo.git().commit_tree(new, None)?),
    }
}

fn write_approval(repo: &Repo, new: &NewCommit<'_>, approver: &Signing) -> Result<ObjectId> {
    match repo.git().commit_tree(new, Some(approver)) {
        Err(ProcessError::Failed { said, .. }) => Err(KeyError::NotSigned(said).into()),
        Err(error @ ProcessError::TimedOut { .. }) => {
            Err(KeyError::NotSigned(error.to_string()).into())
        }
        written => Ok(written?),
    }
}

/// The library would write the commit only once its tree is on the disk.
fn write_in_process(
    repo: &Repo,
    new: &NewCommit<'_>,
    author: &Signature<'_>,
    committer: &Signature<'_>,
    mut batch: Batch,
) -> Result<ObjectId> {
    if !batch.has(new.tree) {
        repo.tree(new.tree)?;
    }

    let mut bytes = format!("tree {}\n", new.tree).into_bytes();
    if let Some(parent) = new.parent {
        bytes.extend(format!("parent {}\n", repo.commit(parent)?.id).as_bytes());
    }
    bytes.extend(identity_line("author", author));
    bytes.extend(identity_line("committer", committer));
    bytes.push(b'\n');
    bytes.extend(new.message.as_bytes());

    let commit = batch.add(repo, ObjectType::Commit, bytes);
    batch.store(repo)?;
    Ok(commit)
}

fn identity_line(role: &str, who: &Signature<'_>) -> Vec<u8> {
    let start = format!("{role} ");
    let end = format!("> {}\n", stamp(who.when()));
    let name = who.name_bytes();
    let email = who.email_bytes();
    [start.as_bytes(), name, b" <", email, end.as_bytes()].concat()
}

/// A time as commits and reflogs have it. They hold none before 1970.
pub(super) fn stamp(time: Time) -> String {
    let seconds = time.seconds().max(0);
    let offset = time.offset_minutes().abs();
    let zone = offset / 60 * 100 + offset % 60;
    format!("{seconds} {}{zone:04}", time.sign())
}

fn author_and_committer(
    repo: &Repo,
    new: &NewCommit<'_>,
) -> Result<(Signature<'static>, Signature<'static>), git2::Error> {
    let author = match &new.author {
        Some(author) => Signature::new(&author.name, &author.email, &Time::new(author.seconds, 0))?,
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
