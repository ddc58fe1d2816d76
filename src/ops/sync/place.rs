//! Where sessions are: in this clone, and on a remote as it was last fetched.

use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::git::{self, Repo};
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

/// What may be sessions in this clone, among the names that start with `prefix`.
pub(super) fn local_places(repo: &Repo, prefix: &str) -> Result<Places> {
    let mut places = places_under(repo, SessionName::ARCHIVE, prefix, true)?;

    // A branch hides an archived session of the same name.
    places.extend(places_under(repo, SessionName::BRANCHES, prefix, false)?);
    Ok(places)
}

/// What may be sessions on `remote` as last fetched, among the names that start with `prefix`.
pub(super) fn remote_places(repo: &Repo, remote: &str, prefix: &str) -> Result<Places> {
    let archive = tracking(remote, SessionName::ARCHIVE);
    let branches = tracking(remote, SessionName::BRANCHES);
    let mut places = places_under(repo, &archive, prefix, true)?;

    // A remote that lets nobody delete a branch keeps that of an archived session. It counts again
    // once it has an event that the archive lacks.
    for (session, branch) in places_under(repo, &branches, prefix, false)? {
        let is_left_over = match places.get(&session) {
            Some(archived) => git::reaches(repo, archived.tip, branch.tip)?,
            None => false,
        };
        if !is_left_over {
            places.insert(session, branch);
        }
    }
    Ok(places)
}

/// Our copy of `remote`'s ref or prefix `name`.
pub(super) fn tracking(remote: &str, name: &str) -> String {
    if let Some(branch) = name.strip_prefix("refs/heads/") {
        return format!("refs/remotes/{remote}/{branch}");
    }

    let name = name.trim_start_matches("refs/plans/");
    format!("refs/plans/remotes/{remote}/{name}")
}

fn places_under(repo: &Repo, folder: &str, prefix: &str, archived: bool) -> Result<Places> {
    let mut places = Places::new();

    for (rest, tip) in git::refs_under(repo, &format!("{folder}{prefix}"))? {
        if let Ok(session) = format!("{prefix}{rest}").parse() {
            places.insert(session, SessionPlace { tip, archived });
        }
    }
    Ok(places)
}
