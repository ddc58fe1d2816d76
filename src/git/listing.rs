//! Every session at once. One cache holds them all, so a long list costs little more than its refs.

use std::collections::{HashMap, HashSet};

use super::{Located, Repo, StoreError};
use crate::base::error::{Error, Result};
use crate::model::session::{Brief, ObjectId, SessionName};

pub struct Listed {
    pub session: Located,
    /// One that does not replay is listed all the same.
    pub brief: Result<Brief, Error>,
}

/// Each ref's tip, and its brief. `None` is an ordinary branch, which can take a long walk to recognise.
type Briefs = HashMap<SessionName, (ObjectId, Option<Brief>)>;

impl Repo {
    /// This clone's sessions that are branches, or those that are archived, by name.
    pub fn list(&self, archived: bool) -> Result<Vec<Listed>> {
        let prefix = if archived {
            SessionName::ARCHIVE
        } else {
            SessionName::BRANCHES
        };
        self.with_briefs(prefix, self.sessions_under(prefix, archived)?)
    }

    /// Each remote, with the sessions that it had when it was last fetched and that this clone lacks.
    /// They are only to be shown: `sync` is what makes them this clone's.
    pub fn list_remote_only(&self) -> Result<Vec<(&str, Vec<Listed>)>> {
        let remotes = self.remotes_default_first()?;
        if remotes.is_empty() {
            return Ok(Vec::new());
        }

        let mut seen = HashSet::new();
        for prefix in [SessionName::BRANCHES, SessionName::ARCHIVE] {
            seen.extend(self.refs_under(prefix)?.into_iter().map(|(name, _)| name));
        }

        let mut found = Vec::new();
        for remote in remotes {
            let prefix = tracking_prefix(remote);
            let mut sessions = self.sessions_under(&prefix, false)?;
            sessions.retain(|session| seen.insert(session.name.to_string()));
            found.push((remote, self.with_briefs(&prefix, sessions)?));
        }
        Ok(found)
    }

    /// The first remote that had the branch of the session `name` when it was last fetched.
    pub fn remote_with(&self, name: &SessionName) -> Result<Option<&str>> {
        for remote in self.remotes_default_first()? {
            if self
                .tip(&format!("{}{name}", tracking_prefix(remote)))?
                .is_some()
            {
                return Ok(Some(remote));
            }
        }
        Ok(None)
    }

    fn remotes_default_first(&self) -> Result<Vec<&str>> {
        let mut remotes = Vec::from_iter(self.default_remote()?);
        // A remote comes once for each of its URLs.
        for remote in self.config()?.remotes() {
            if !remotes.contains(&remote) {
                remotes.push(remote);
            }
        }
        Ok(remotes)
    }

    fn sessions_under(&self, prefix: &str, archived: bool) -> Result<Vec<Located>> {
        let located = |(name, tip): (String, ObjectId)| {
            let name = SessionName::try_from(name).ok()?;
            Some(Located {
                name,
                tip,
                archived,
            })
        };
        Ok(self
            .refs_under(prefix)?
            .into_iter()
            .filter_map(located)
            .collect())
    }

    /// Leaves out ordinary branches. `prefix` is where the refs are, and names their cache.
    fn with_briefs(&self, prefix: &str, sessions: Vec<Located>) -> Result<Vec<Listed>> {
        let cache = self.cache(prefix, self.trusted()?.fingerprint);
        let mut known: Briefs = cache.read(0).unwrap_or_default();

        let mut listed = Vec::new();
        let mut ordinary = Vec::new();
        let mut stale = false;
        for session in sessions {
            let brief = match known.remove(&session.name) {
                Some((tip, brief)) if tip == session.tip => brief.map(Ok),
                _ => {
                    let brief = self.brief_unless_ordinary(&session);
                    // An error is not cached.
                    stale |= !matches!(brief, Some(Err(_)));
                    brief
                }
            };
            match brief {
                Some(brief) => listed.push(Listed { session, brief }),
                None => ordinary.push(session),
            }
        }

        if stale || !known.is_empty() {
            let sessions = listed
                .iter()
                .filter_map(|one| Some((&one.session, Some(one.brief.as_ref().ok()?))));
            let all = sessions.chain(ordinary.iter().map(|branch| (branch, None)));
            let all: HashMap<_, _> = all
                .map(|(session, brief)| (&session.name, (session.tip, brief)))
                .collect();
            cache.write(&[cache.section(&all)]);
        }
        Ok(listed)
    }

    fn brief_unless_ordinary(&self, session: &Located) -> Option<Result<Brief>> {
        match self.peek(session) {
            Ok(state) => Some(Ok(state.brief(&state.status(&session.name)))),
            Err(error) if matches!(error.as_a(), Some(StoreError::OrdinaryBranch(_))) => None,
            Err(error) => Some(Err(error)),
        }
    }
}

fn tracking_prefix(remote: &str) -> String {
    format!("refs/remotes/{remote}/plan/")
}
