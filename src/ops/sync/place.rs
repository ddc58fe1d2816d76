//! Where sessions are: in this clone, and on a remote as it was last fetched.

use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::git::Repo;
use crate::model::session::{ObjectId, SessionName};

/// Where a session is, on one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SessionPlace {
    pub tip: ObjectId,
    pub archived: bool,
}

impl SessionPlace {
    pub fn ref_name(self, session: &SessionName) -> String {
        if self.archived {
            session.archive()
        } else {
            session.branch()
        }
    }
}

pub(super) type Places = BTreeMap<SessionName, SessionPlace>;

/// Where one session is on each side.
#[derive(Clone, Copy)]
pub(super) struct Sides {
    pub ours: Option<SessionPlace>,
    pub theirs: Option<SessionPlace>,
    /// Where it was when both last agreed.
    pub agreed: Option<SessionPlace>,
}

/// What may be sessions in this clone.
pub(super) fn local_places(repo: &Repo) -> Result<Places> {
    places_under(repo, SessionName::BRANCHES, SessionName::ARCHIVE)
}

/// What may be sessions on `remote`, as last fetched.
pub(super) fn remote_places(repo: &Repo, remote: &str) -> Result<Places> {
    let branches = tracking(remote, SessionName::BRANCHES);
    let archive = tracking(remote, SessionName::ARCHIVE);

    places_under(repo, &branches, &archive)
}

/// Our copy of `remote`'s ref or prefix `name`.
pub(super) fn tracking(remote: &str, name: &str) -> String {
    if let Some(branch) = name.strip_prefix("refs/heads/") {
        return format!("refs/remotes/{remote}/{branch}");
    }

    let name = name.trim_start_matches("refs/plans/");
    format!("refs/plans/remotes/{remote}/{name}")
}

/// A branch hides an archived session of the same name.
fn places_under(repo: &Repo, branches: &str, archive: &str) -> Result<Places> {
    let mut places = Places::new();

    for (prefix, archived) in [(archive, true), (branches, false)] {
        for (name, tip) in repo.refs_under(prefix)? {
            if let Ok(session) = name.parse() {
                places.insert(session, SessionPlace { tip, archived });
            }
        }
    }
    Ok(places)
}
