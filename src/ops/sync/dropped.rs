//! The sessions that keep alive commits which the trusted branch no longer has, as after a scrub.

use std::collections::HashMap;

use super::remote::{places, tracking};
use crate::base::error::Result;
use crate::git;
use crate::git::Repo;
use crate::model::session::{ObjectId, SessionName, message};

pub struct KeepsDropped {
    pub session: SessionName,
    /// The remote that has this copy, as last fetched. `None` for this clone's.
    pub remote: Option<String>,
    pub archived: bool,
    /// A commit that the session starts from or has merged.
    pub commit: ObjectId,
}

impl KeepsDropped {
    pub fn way_out(&self) -> String {
        let session = &self.session;
        let name = if self.archived {
            session.archive()
        } else {
            session.branch()
        };

        match &self.remote {
            Some(remote) => format!("`git push {remote} --delete {name}` removes it there"),
            None => format!(
                "once no remote has it, `git plan sync --restore --session {session}` moves it to code \
                 that is pushed and shares it; `git update-ref -d {name}` deletes it"
            ),
        }
    }
}

/// Looks at this clone's sessions and archives, and at each remote's as last fetched. It uses no network.
pub fn sessions_keeping_dropped_commits(repo: &Repo) -> Result<Vec<KeepsDropped>> {
    let Some((_, trusted)) = git::trusted(repo)?.branch else {
        return Ok(Vec::new());
    };

    let mut sides = vec![(
        None,
        places(repo, SessionName::BRANCHES, SessionName::ARCHIVE)?,
    )];
    for remote in repo.config()?.remotes() {
        let branches = tracking(remote, SessionName::BRANCHES);
        let archive = tracking(remote, SessionName::ARCHIVE);
        sides.push((Some(remote), places(repo, &branches, &archive)?));
    }

    let mut is_trusted = HashMap::new();
    let mut found = Vec::new();
    for (remote, sessions) in sides {
        for (session, place) in sessions {
            for commit in code_in(repo, place.tip)? {
                let trusted = match is_trusted.get(&commit) {
                    Some(&known) => known,
                    None => !git::has_commit(repo, commit)? || git::reaches(repo, trusted, commit)?,
                };
                is_trusted.insert(commit, trusted);

                if !trusted {
                    found.push(KeepsDropped {
                        session,
                        remote: remote.map(str::to_owned),
                        archived: place.archived,
                        commit,
                    });
                    break;
                }
            }
        }
    }
    Ok(found)
}

/// The commit that the session at `tip` starts from, and those that it merged from other branches.
fn code_in(repo: &Repo, tip: ObjectId) -> Result<Vec<ObjectId>> {
    let commits = git::session_chain(repo, tip, None)?.commits;
    let Some(start) = commits
        .first()
        .filter(|first| message::kind(&first.message) == Some("start"))
    else {
        return Ok(Vec::new());
    };

    let mut code = Vec::from_iter(start.parent());
    for &merged in commits
        .iter()
        .flat_map(|commit| commit.parents.iter().skip(1))
    {
        if !git::have_one_start(repo, tip, merged)? {
            code.push(merged);
        }
    }
    Ok(code)
}
