//! Reflogs for our refs, kept as git keeps a branch's.

use std::io::Write;

use super::{Repo, commits, oid, sharing};
use crate::base::error::{Result, Trying};
use crate::base::text::{one_line, shorten};
use crate::model::session::ObjectId;

const SETTING: &str = "core.logAllRefUpdates";
const MAX_SUBJECT: usize = 100;

/// What to put in the reflogs of the refs that move.
pub struct Reflog {
    pub message: String,
    /// Whether a ref that has no reflog gets one.
    pub creates: bool,
}

/// The entry for a move to `tip`, or for a move of many refs.
pub(super) fn read_reflog(repo: &Repo, tip: Option<ObjectId>) -> Result<Reflog> {
    let config = repo.config()?;
    let creates = match config.get(SETTING) {
        Some(value) if value.eq_ignore_ascii_case("always") => true,
        _ => config.flag(SETTING)?.unwrap_or(!repo.raw().is_bare()),
    };

    let commit = tip.and_then(|tip| repo.raw().find_commit(oid(tip).ok()?).ok());
    let subject = commit.as_ref().and_then(git2::Commit::summary_bytes);
    let subject = one_line(&String::from_utf8_lossy(subject.unwrap_or(b"update")));
    let message = format!("git plan: {}", shorten(&subject, MAX_SUBJECT));
    Ok(Reflog { message, creates })
}

/// The committer and the time as a reflog has them. `None` if only git can tell who that is.
pub(super) fn reflog_identity(repo: &Repo) -> Result<Option<String>> {
    if commits::needs_git_to_commit(repo)? {
        return Ok(None);
    }
    let Ok(committer) = repo.raw().committer_from_env() else {
        return Ok(None);
    };

    let time = committer.when();
    let offset = time.offset_minutes().abs();
    Ok(Some(format!(
        "{} {} {}{:02}{:02}",
        one_line(&committer.to_string()),
        time.seconds(),
        time.sign(),
        offset / 60,
        offset % 60
    )))
}

/// Adds a line to the reflog file of `name`, whose lock the caller holds. The library would write
/// the whole file again, under a lock that a kill leaves behind.
pub(super) fn append_to_reflog(repo: &Repo, name: &str, line: &str, creates: bool) -> Result<()> {
    let path = repo.common_dir().join("logs").join(name);
    if !creates && !path.is_file() {
        return Ok(());
    }
    sharing::sharing_of(repo)?
        .append(&path)
        .and_then(|mut file| file.write_all(line.as_bytes()))
        .trying(|| format!("write {}", path.display()))
}
