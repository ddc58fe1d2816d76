//! What every view reads the repository through.

use std::cell::OnceCell;
use std::collections::HashMap;

use minijinja::Value;
use minijinja::value::Serde;
use serde::Serialize;

use super::reviewer::Reviewer;
use super::work::WorkFindings;
use crate::base::error::Result;
use crate::base::text::{self, Digest, Digester};
use crate::git;
use crate::git::{ListedSession, SessionRef};
use crate::model::session::{Commit, ObjectId, SessionName, StepEvidence};
use crate::ops::{Workspace, sync, work};
use crate::ui::web::address::{PageAddress, View};
use crate::ui::web::mode::PageMode;

/// One look at the repository: for a request, or for all the pages of an export.
pub(in crate::ui::web) struct RepoReader<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) mode: PageMode,
    pub hides_code: bool,
    pub(super) work: WorkFindings,
    reviewer: OnceCell<Reviewer>,
    sessions: OnceCell<Vec<ListedSession>>,
    families: OnceCell<HashMap<ObjectId, Vec<SessionRef>>>,
}

impl<'a> RepoReader<'a> {
    pub fn new(workspace: &'a Workspace, mode: PageMode) -> Self {
        Self {
            workspace,
            mode,
            hides_code: false,
            work: WorkFindings::default(),
            reviewer: OnceCell::new(),
            sessions: OnceCell::new(),
            families: OnceCell::new(),
        }
    }

    /// An export has none, since it is read far from these working files.
    pub fn with_work(self, work: WorkFindings) -> Self {
        Self { work, ..self }
    }

    /// An entity tag that changes whenever the page at `address` may have, and costs far less than the page.
    pub fn stamp(&self, address: &PageAddress) -> Result<String> {
        let repo = &self.workspace.repo;
        let refs = match (&address.session, address.view) {
            (_, View::Board) => {
                let mut tips = Digester::default();
                for ListedSession { session, .. } in self.sessions()? {
                    tips.update(session.name.as_str().as_bytes());
                    tips.update(&[0, u8::from(session.archived)]);
                    tips.update(session.tip.as_bytes());
                }
                format!("{} {}", tips.finish(), address.link())
            }
            (
                Some(name),
                View::Plan | View::Source | View::Edit | View::Changes | View::Work | View::Log,
            ) => {
                let session = git::locate_session(repo, name)?;
                let place = session.map(|session| (session.archived, session.tip));
                let unsent = sync::sharing_of(repo, name)?.map(|sharing| sharing.unsent);
                format!("{place:?} {unsent:?}")
            }
            _ => {
                let branches = git::refs_under(repo, SessionName::BRANCHES)?;
                let others = git::refs_under(repo, "refs/plans/")?;
                format!("{branches:?} {others:?}")
            }
        };
        let trust = git::trusted(repo)?.trust();
        let key = git::approver_key(repo).ok().map(|key| key.handle);
        let current = git::current_session_name(repo).ok();
        let work = &self.work;

        let digest = Digest::of(format!("{refs} {trust:?} {key:?} {current:?} {work:?}"));
        Ok(format!("\"{}\"", &digest.hex()[..32]))
    }

    /// The name of the repository's folder.
    pub fn repository_name(&self) -> String {
        let repo = &self.workspace.repo;
        let folder = repo.root().unwrap_or(repo.git_dir());
        let name = folder.file_name().unwrap_or_default();
        text::printable(&name.to_string_lossy()).into_owned()
    }

    /// The one session that an export is limited to.
    pub fn only_session(&self) -> Option<&SessionName> {
        self.workspace.chosen.as_ref().filter(|_| self.is_export())
    }

    pub(super) fn is_export(&self) -> bool {
        self.mode == PageMode::Export
    }

    /// The sessions that have pages, archived ones included.
    pub(super) fn sessions(&self) -> Result<&[ListedSession]> {
        if let Some(sessions) = self.sessions.get() {
            return Ok(sessions);
        }

        let mut sessions = git::list_sessions(&self.workspace.repo, false)?;
        sessions.extend(git::list_sessions(&self.workspace.repo, true)?);

        if let Some(only) = self.only_session() {
            sessions.retain(|listed| listed.session.name == *only);
        }
        Ok(self.sessions.get_or_init(|| sessions))
    }

    /// Whether the page can show what the command printed when it passed.
    pub(super) fn has_log(&self, evidence: &StepEvidence) -> bool {
        let is_kept = |output| work::log_path(self.workspace, output).exists();
        !self.is_export() && evidence.output.is_some_and(is_kept)
    }

    /// Whether the pages take each signature at its word, for want of anything to check it by.
    pub fn cannot_check_signatures(&self) -> Result<bool> {
        Ok(git::trusted(&self.workspace.repo)?.takes_any_signature)
    }

    pub(super) fn reviewer(&self) -> &Reviewer {
        self.reviewer
            .get_or_init(|| Reviewer::of(&self.workspace.repo))
    }

    /// The sessions that grew from each `start` event.
    pub(super) fn families(&self) -> Result<&HashMap<ObjectId, Vec<SessionRef>>> {
        if let Some(families) = self.families.get() {
            return Ok(families);
        }

        let valid = self.sessions()?.iter().filter(|one| one.brief.is_ok());
        let sessions: Vec<_> = valid.map(|one| &one.session).collect();
        let starts = git::survey_sessions(
            &self.workspace.repo,
            "starts",
            sessions.iter().copied(),
            |position| Ok(self.commits(sessions[position])?.first().map(|one| one.id)),
            |_, start| start,
        )?;

        let mut families: HashMap<_, Vec<_>> = HashMap::new();
        for (session, start) in sessions.into_iter().zip(starts) {
            if let Some(start) = start? {
                families.entry(start).or_default().push(session.clone());
            }
        }
        Ok(self.families.get_or_init(|| families))
    }

    /// Oldest first.
    pub(super) fn commits(&self, session: &SessionRef) -> Result<Vec<Commit>> {
        Ok(git::session_chain(&self.workspace.repo, session.tip, None)?.commits)
    }
}

/// A view's facts, as a template takes them.
pub(super) fn facts(view: impl Serialize) -> Value {
    Value::from(Serde(view))
}
