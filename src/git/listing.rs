//! Every session at once. One cache holds them all, so a long list costs little more than its refs.

use std::collections::HashMap;

use super::{Located, Repo, StoreError};
use crate::base::error::{Error, Result};
use crate::model::session::{Brief, ObjectId, SessionName};

pub struct Listed {
    pub session: Located,
    /// One that does not replay is listed all the same.
    pub brief: Result<Brief, Error>,
}

impl Repo {
    /// The sessions that are branches, or those that are archived, by name.
    pub fn list(&self, archived: bool) -> Result<Vec<Listed>> {
        let prefix = if archived {
            SessionName::ARCHIVE
        } else {
            SessionName::BRANCHES
        };
        let cache = self.cache(prefix, self.trusted()?.fingerprint);
        // `None` is an ordinary branch, which can take a long walk to recognise.
        let mut known: HashMap<SessionName, (ObjectId, Option<Brief>)> =
            cache.read(0).unwrap_or_default();
        let (mut listed, mut ordinary, mut stale) = (Vec::new(), Vec::new(), false);
        for (name, tip) in self.refs_under(prefix)? {
            let Ok(name) = SessionName::try_from(name) else {
                continue;
            };
            let session = Located {
                name,
                tip,
                archived,
            };
            let brief = match known.remove(&session.name) {
                Some((at, brief)) if at == tip => brief.map(Ok),
                _ => {
                    let brief = self
                        .peek(&session)
                        .map(|state| state.brief(&state.status(&session.name)));
                    let is_ordinary =
                        |error: &Error| matches!(error.as_a(), Some(StoreError::OrdinaryBranch(_)));
                    stale |= brief.as_ref().err().is_none_or(is_ordinary);
                    Some(brief).filter(|brief| !brief.as_ref().is_err_and(is_ordinary))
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
}
