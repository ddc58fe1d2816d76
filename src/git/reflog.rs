//! Reflogs: writing ours as git writes a branch's, and reading git's.

use std::io::Write;

use super::objects::{id, oid};
use super::program::Reflog;
use super::{Repo, commits, sharing_of};
use crate::base::error::{Result, Trying};
use crate::base::text::{one_line, shorten};
use crate::model::session::ObjectId;

const SETTING: &str = "core.logAllRefUpdates";
const MAX_SUBJECT: usize = 100;
/// How git labels the reflog entry of a new commit. It never translates these.
const COMMITTING_ACTIONS: [&str; 7] = [
    "commit",
    "commit (initial)",
    "commit (amend)",
    "commit (cherry-pick)",
    "cherry-pick",
    "revert",
    "am",
];

/// The entry for a move to `tip`, or for a move of many refs.
pub(super) fn entry_for(repo: &Repo, tip: Option<ObjectId>) -> Result<Reflog> {
    let config = repo.config()?;
    let creates = match config.get(SETTING) {
        Some(value) if value.eq_ignore_ascii_case("always") => true,
        _ => config.flag(SETTING)?.unwrap_or(!repo.raw().is_bare()),
    };

    let subject = tip.and_then(|tip| subject_of(repo, tip));
    let subject = subject.as_deref().unwrap_or("update");
    let message = format!("git plan: {}", shorten(subject, MAX_SUBJECT));
    Ok(Reflog { message, creates })
}

fn subject_of(repo: &Repo, commit: ObjectId) -> Option<String> {
    let commit = repo.raw().find_commit(oid(commit).ok()?).ok()?;
    Some(one_line(&String::from_utf8_lossy(commit.summary_bytes()?)))
}

/// The committer and the time as a reflog has them. `None` if only git can tell who that is.
pub(super) fn identity(repo: &Repo) -> Result<Option<String>> {
    if commits::needs_git_to_commit(repo)? {
        return Ok(None);
    }
    let Ok(committer) = repo.raw().committer_from_env() else {
        return Ok(None);
    };

    let who = one_line(&committer.to_string());
    Ok(Some(format!("{who} {}", commits::stamp(committer.when()))))
}

/// Adds a line to the reflog file of `name`, whose lock the caller holds. The library would write
/// the whole file again, under a lock that a kill leaves behind.
pub(super) fn append(repo: &Repo, name: &str, line: &str, creates: bool) -> Result<()> {
    let path = repo.common_dir().join("logs").join(name);
    if !creates && !path.is_file() {
        return Ok(());
    }

    sharing_of(repo)?
        .append(&path)
        .and_then(|mut file| file.write_all(line.as_bytes()))
        .trying(|| format!("write {}", path.display()))
}

/// The time that a reflog's entry would get now, in seconds since 1970.
pub(super) fn now(repo: &Repo) -> i64 {
    let committer = repo.raw().committer_from_env();
    let signature = committer.or_else(|_| git2::Signature::now("nobody", "nobody"));
    signature.map_or(0, |signature| signature.when().seconds())
}

#[derive(Clone)]
pub(super) struct ReflogEntry {
    /// Where the ref moved to.
    pub new: ObjectId,
    /// Since 1970.
    pub seconds: i64,
    pub message: String,
}

impl ReflogEntry {
    /// Whether the ref moved to a commit that was made just then.
    pub fn is_new_commit(&self) -> bool {
        let action = self.message.split(':').next().unwrap_or_default();
        COMMITTING_ACTIONS.contains(&action)
    }
}

/// The reflog of `reference`, oldest first.
pub(super) fn entries(repo: &Repo, reference: &str) -> Result<Vec<ReflogEntry>> {
    // Reading a reflog that is not there would create it.
    if repo.tip(reference)?.is_none() || !repo.raw().reference_has_log(reference)? {
        return Ok(Vec::new());
    }

    let reflog = repo.raw().reflog(reference)?;
    let entries = reflog.iter().rev().map(|entry| ReflogEntry {
        new: id(entry.id_new()),
        seconds: entry.committer().when().seconds(),
        message: String::from_utf8_lossy(entry.message_bytes().unwrap_or_default()).into_owned(),
    });
    Ok(entries.collect())
}

/// When `reference` was made in this clone, in seconds since 1970, and at which commit.
pub fn creation_of(repo: &Repo, reference: &str) -> Result<Option<(i64, ObjectId)>> {
    let entries = entries(repo, reference)?;
    Ok(entries.first().map(|first| (first.seconds, first.new)))
}

/// The commits that were made on `reference` in this clone since a time, oldest first. Those that a
/// pull, a merge, a reset or a rebase brought are left out. `None` if there is no reflog to tell by.
pub(super) fn commits_made_on(
    repo: &Repo,
    reference: &str,
    since_seconds: i64,
) -> Result<Option<Vec<ObjectId>>> {
    let entries = entries(repo, reference)?;
    let newest = entries.last().map(|entry| entry.new);
    if newest.is_none() || newest != repo.tip(reference)? {
        return Ok(None);
    }

    let mut commits = Vec::new();
    for entry in entries {
        if entry.is_new_commit() && entry.seconds >= since_seconds {
            commits.push(entry.new);
        }
    }
    Ok(Some(commits))
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::process::Command;

    use super::*;

    fn sh(folder: &Path, script: &str) {
        let output = Command::new("sh")
            .args(["-ec", script])
            .current_dir(folder)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    fn subjects_since(folder: &Path, seconds: i64) -> Option<Vec<String>> {
        let repo = Repo::containing(folder).unwrap();
        let head = repo.target_of("HEAD").unwrap();
        let commits = commits_made_on(&repo, &head, seconds).unwrap()?;
        commits
            .iter()
            .map(|&commit| subject_of(&repo, commit))
            .collect()
    }

    #[test]
    fn only_commits_that_were_made_on_the_branch_count() {
        for format in ["files", "reftable"] {
            let folder = tempfile::tempdir().unwrap();
            let folder = folder.path();
            sh(
                folder,
                &format!("git init -q -b main --ref-format={format}"),
            );
            assert_eq!(subjects_since(folder, 0), None);

            sh(
                folder,
                "git config user.name Asha; git config user.email asha@example.com
                make() { touch $1; git add $1; git commit -qm $1; }
                export GIT_COMMITTER_DATE='@1000 +0000'; make old
                export GIT_COMMITTER_DATE='@2000 +0000'
                git switch -qc side; make brought; make picked; make mailed
                git switch -q main; git merge -q side~2
                git cherry-pick side~; git format-patch -1 --stdout side | git am
                git revert --no-edit HEAD; make own; git commit -q --amend -m amended
                git merge -q --no-edit side",
            );
            assert_eq!(
                subjects_since(folder, 2000).unwrap(),
                ["picked", "mailed", "Revert \"mailed\"", "own", "amended"]
            );

            sh(
                folder,
                "GIT_COMMITTER_DATE='@3000 +0000' git switch -q --detach
                GIT_COMMITTER_DATE='@3000 +0000' git commit -q --allow-empty -m detached",
            );
            assert_eq!(subjects_since(folder, 3000).unwrap(), ["detached"]);

            sh(folder, "git reflog expire --expire=all --all");
            assert_eq!(subjects_since(folder, 0), None);
        }
    }
}
