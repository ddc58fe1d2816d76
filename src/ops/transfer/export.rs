//! Writes a session, and its forks if asked, an entry a commit.

use std::collections::HashMap;
use std::io::Write;

use serde::Serialize;

use crate::base::error::{Result, Trying};
use crate::base::text;
use crate::git;
use crate::git::{Repo, SessionRef};
use crate::model::session::{Commit, Mode, ObjectId, Phase, SessionName};
use crate::model::transcript::{
    EntryBody, Header, Object, Rebuild, TranscriptEntry, VERSION, shared_view,
};
use crate::ops::Workspace;

pub fn export(workspace: &Workspace, with_forks: bool, out: &mut dyn Write) -> Result<()> {
    let own = workspace.session()?;
    let history = git::session_state(&workspace.repo, &own)?.history;
    let mut sessions = if with_forks {
        git::list_sessions(&workspace.repo, false)?
            .into_iter()
            .map(|one| one.session)
            .collect()
    } else {
        Vec::new()
    };
    sessions.retain(|other| {
        other.name != own.name
            && git::session_state(&workspace.repo, other)
                .is_ok_and(|state| state.history.start == history.start)
    });
    sessions.insert(0, own);
    let (cwd, timestamp) = (
        workspace.repo.root().map(|root| root.display().to_string()),
        text::timestamp(workspace.repo.commit(history.start)?.time),
    );
    line(
        out,
        &Header {
            version: VERSION,
            id: history.session,
            timestamp,
            cwd: cwd.unwrap_or_default(),
        },
    )?;
    let mut exporter = Exporter {
        repo: &workspace.repo,
        out,
        tips: HashMap::new(),
        written: HashMap::new(),
    };
    sessions.iter().for_each(|session| {
        exporter
            .tips
            .entry(session.tip)
            .or_default()
            .push(session.name.clone())
    });
    sessions
        .iter()
        .try_for_each(|session| exporter.session(session))
}

struct Exporter<'a> {
    repo: &'a Repo,
    out: &'a mut dyn Write,
    tips: HashMap<ObjectId, Vec<SessionName>>,
    /// For each commit written, whether a change of mode was written after it.
    written: HashMap<ObjectId, bool>,
}

impl Exporter<'_> {
    fn session(&mut self, session: &SessionRef) -> Result<()> {
        let (mut before, mut outcome) = (Phase::Idle, Ok(()));
        git::replay(
            self.repo,
            session.tip,
            git::trusted(self.repo)?,
            &mut |commit, event, state| {
                if outcome.is_ok() && !self.written.contains_key(&commit.id) {
                    outcome = self.commit(commit, &shared_view(event, before, state));
                }
                before = state.phase();
            },
        )?;
        outcome
    }

    fn commit(&mut self, commit: &Commit, body: &EntryBody) -> Result<()> {
        let after_mode = |commit: ObjectId| format!("{commit}-mode");
        let parent = commit.parent().and_then(|parent| {
            Some(if *self.written.get(&parent)? {
                after_mode(parent)
            } else {
                parent.to_string()
            })
        });
        let object = |(id, path)| Ok(Object::new(path, git::object_bytes(self.repo, id)?));
        let objects = git::new_objects(self.repo, commit)?
            .into_iter()
            .map(object)
            .collect::<Result<_>>()?;
        let git = Some(Rebuild {
            commit: object((commit.id, None))?,
            objects,
        });
        let (id, timestamp) = (&commit.id.to_string(), &text::timestamp(commit.time));
        let sessions = self.tips.get(&commit.id).map_or(&[][..], Vec::as_slice);
        // To other agents a resolution does not leave plan mode by itself.
        let resolves = matches!(body, EntryBody::PlanResolution { .. });
        self.written.insert(commit.id, resolves);
        line(
            self.out,
            &TranscriptEntry {
                body,
                id,
                parent: parent.as_deref(),
                timestamp,
                git,
                sessions: if resolves { &[] } else { sessions },
            },
        )?;
        let body = &EntryBody::CollaborationModeChange {
            mode: Mode::Default,
        };
        if resolves {
            line(
                self.out,
                &TranscriptEntry {
                    body,
                    id: &after_mode(commit.id),
                    parent: Some(id),
                    timestamp,
                    git: None,
                    sessions,
                },
            )
        } else {
            Ok(())
        }
    }
}

fn line(out: &mut dyn Write, value: &impl Serialize) -> Result<()> {
    serde_json::to_writer(&mut *out, value)
        .map_err(std::io::Error::from)
        .and_then(|()| out.write_all(b"\n"))
        .trying(|| "write the transcript")
}
