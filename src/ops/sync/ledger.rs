//! Where each session was when this clone and a remote last agreed on it.
//!
//! Tracking refs cannot tell: any `git fetch` overwrites them.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use super::error::SyncError;
use super::place::{Places, SessionPlace, tracking};
use crate::base::error::{Result, Trying};
use crate::base::text::Digest;
use crate::git::{self, Repo};
use crate::model::session::SessionName;

pub(super) struct Ledger {
    path: PathBuf,
    /// The sessions that were asked for.
    places: Places,
    /// The lines of the rest, as they were read.
    other_lines: String,
    changed: bool,
}

impl Ledger {
    /// For the sessions whose names start with `prefix`. Only a missing file means that nothing has been synced.
    pub fn read(repo: &Repo, remote: &str, prefix: &str) -> Result<Self> {
        let path = path_for(repo, remote)?;
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            bytes => bytes.trying(|| format!("read {}", path.display()))?,
        };

        let mut places = Places::new();
        let mut other_lines = String::new();
        for (index, line) in String::from_utf8_lossy(&bytes).lines().enumerate() {
            if split_line(line).is_some_and(|(_, session, _)| !session.starts_with(prefix)) {
                other_lines.extend([line, "\n"]);
                continue;
            }

            let Some((session, place)) = parse_line(line) else {
                let remote = remote.to_owned();
                let line = index + 1;
                return Err(SyncError::DamagedLedger { remote, path, line }.into());
            };
            places.insert(session, place);
        }

        Ok(Self {
            path,
            places,
            other_lines,
            changed: false,
        })
    }

    pub fn get(&self, session: &SessionName) -> Option<SessionPlace> {
        self.places.get(session).copied()
    }

    pub fn set(&mut self, session: &SessionName, place: SessionPlace) {
        let previous = self.places.insert(session.clone(), place);
        self.changed |= previous != Some(place);
    }

    /// Records the sessions whose tracking refs a fetch has just removed. Those may have known more than
    /// the ledger, and are the only sign of a session that was shared with plain git.
    pub fn note_deleted(&mut self, repo: &Repo, before: &Places, after: &Places) -> Result<()> {
        for (session, &seen) in before {
            if after.contains_key(session) {
                continue;
            }

            let is_newer = match self.get(session) {
                None => true,
                Some(agreed) if agreed.tip == seen.tip => false,
                Some(agreed) => git::session_chain(repo, seen.tip, Some(agreed.tip))?.resumed,
            };
            if is_newer {
                self.set(session, seen);
            }
        }
        Ok(())
    }

    /// Frees the names that neither side uses any more.
    pub fn retain(&mut self, is_used: impl Fn(&SessionName) -> bool) {
        let before = self.places.len();
        self.places.retain(|session, _| is_used(session));
        self.changed |= self.places.len() != before;
    }

    pub fn save(&self, repo: &Repo) -> Result<()> {
        if !self.changed {
            return Ok(());
        }

        let mut text = self.other_lines.clone();
        for (session, place) in &self.places {
            text += &format!("{} {}\n", place.tip, place.ref_name(session));
        }
        git::write_local_file(repo, &self.path, text.as_bytes())
    }
}

/// Whether this clone has ever seen `session` on `remote`.
pub(super) fn was_shared_with(repo: &Repo, remote: &str, session: &SessionName) -> Result<bool> {
    let is_tracked = repo.tip(&tracking(remote, &session.branch()))?.is_some();

    Ok(is_tracked || agreed_place(repo, remote, session)?.is_some())
}

/// What the ledger of `remote` has for `session`.
pub(super) fn agreed_place(
    repo: &Repo,
    remote: &str,
    session: &SessionName,
) -> Result<Option<SessionPlace>> {
    Ok(Ledger::read(repo, remote, session.as_str())?.get(session))
}

/// The name depends on the URL, since a remote that has been pointed elsewhere has agreed to nothing.
fn path_for(repo: &Repo, remote: &str) -> Result<PathBuf> {
    let url = repo.config()?.get(&format!("remote.{remote}.url"));
    let digest = Digest::of(format!("{remote} {}", url.unwrap_or_default()));

    Ok(repo.shared_dir().join("synced").join(&digest.hex()[..16]))
}

/// The tip and the session of a line `TIP REF`, and whether that is archived.
fn split_line(line: &str) -> Option<(&str, &str, bool)> {
    let (tip, name) = line.split_once(' ')?;
    match name.strip_prefix(SessionName::ARCHIVE) {
        Some(session) => Some((tip, session, true)),
        None => Some((tip, name.strip_prefix(SessionName::BRANCHES)?, false)),
    }
}

fn parse_line(line: &str) -> Option<(SessionName, SessionPlace)> {
    let (tip, session, archived) = split_line(line)?;
    let tip = tip.parse().ok()?;
    Some((session.parse().ok()?, SessionPlace { tip, archived }))
}
