//! Where each session was when this clone and a remote last agreed on it.
//!
//! Tracking refs cannot tell: any `git fetch` overwrites them.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use super::SessionPlace;
use super::remote::Places;
use crate::base::error::{Result, Trying};
use crate::base::text::Digest;
use crate::git;
use crate::git::Repo;
use crate::model::session::SessionName;

pub(super) struct Ledger {
    path: PathBuf,
    places: BTreeMap<SessionName, SessionPlace>,
    changed: bool,
}

impl Ledger {
    pub fn read(repo: &Repo, remote: &str) -> Result<Self> {
        // A remote that has been pointed elsewhere has agreed to nothing.
        let url = repo
            .config()?
            .get(&format!("remote.{remote}.url"))
            .unwrap_or_default();
        let path = repo
            .shared_dir()
            .join("synced")
            .join(&Digest::of(format!("{remote} {url}")).hex()[..16]);
        let entry = |line: &str| {
            let (tip, name) = line.split_once(' ')?;
            let archived = name.strip_prefix(SessionName::ARCHIVE);
            let session = archived
                .or(name.strip_prefix(SessionName::BRANCHES))?
                .parse()
                .ok()?;
            Some((
                session,
                SessionPlace {
                    tip: tip.parse().ok()?,
                    archived: archived.is_some(),
                },
            ))
        };
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
            text => text.trying(|| format!("read {}", path.display()))?,
        };
        let places = text.lines().filter_map(entry).collect();
        Ok(Self {
            path,
            places,
            changed: false,
        })
    }

    pub fn get(&self, session: &SessionName) -> Option<SessionPlace> {
        self.places.get(session).copied()
    }

    pub fn set(&mut self, session: &SessionName, place: SessionPlace) {
        self.changed |= self.places.insert(session.clone(), place) != Some(place);
    }

    /// Records the sessions whose tracking refs a fetch has just removed. Those may have known more than
    /// the ledger, and are the only sign of a session that was shared with plain git.
    pub fn note_deleted(&mut self, repo: &Repo, before: &Places, after: &Places) -> Result<()> {
        for (session, &seen) in before.iter().filter(|(name, _)| !after.contains_key(name)) {
            let is_news = match self.get(session) {
                Some(agreed) => {
                    agreed.tip != seen.tip
                        && git::session_chain(repo, seen.tip, Some(agreed.tip))?.resumed
                }
                None => true,
            };
            if is_news {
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
        let lines = self
            .places
            .iter()
            .map(|(name, place)| format!("{} {}\n", place.tip, place.ref_name(name)));
        git::write_local_file(repo, &self.path, lines.collect::<String>().as_bytes())
    }
}
