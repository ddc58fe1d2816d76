//! Writes a session, and its forks if asked, as a transcript with one entry for each commit.

use std::collections::HashMap;
use std::io::{self, Write};

use serde::Serialize;

use crate::base::error::{Result, Trying};
use crate::base::text;
use crate::git::{self, Repo, SessionRef};
use crate::model::session::{Commit, Mode, ObjectId, Phase, SessionName};
use crate::model::transcript::{
    EntryBody, Header, Object, Rebuild, TranscriptEntry, VERSION, shared_view,
};
use crate::ops::Workspace;

pub fn export(workspace: &Workspace, with_forks: bool, out: &mut dyn Write) -> Result<()> {
    let repo = &workspace.repo;
    let own = workspace.session()?;
    let history = git::session_state(repo, &own)?.history;

    let mut sessions = Vec::new();
    if with_forks {
        sessions = forks_of(repo, &own.name, history.start)?;
    }
    sessions.insert(0, own);

    let root = repo.root().map(|root| root.display().to_string());
    let header = Header {
        version: VERSION,
        id: history.session,
        timestamp: text::timestamp(repo.commit(history.start)?.time),
        cwd: root.unwrap_or_default(),
    };
    write_line(out, &header)?;

    let mut exporter = Exporter::new(repo, out, &sessions);
    for session in &sessions {
        exporter.write_session(session)?;
    }
    Ok(())
}

/// The other sessions that began at `start`, without any that cannot be read.
fn forks_of(repo: &Repo, own: &SessionName, start: ObjectId) -> Result<Vec<SessionRef>> {
    let mut forks = Vec::new();

    for entry in git::list_sessions(repo, false)? {
        if entry.session.name != *own
            && let Ok(state) = git::session_state(repo, &entry.session)
            && state.history.start == start
        {
            forks.push(entry.session);
        }
    }
    Ok(forks)
}

struct Exporter<'a> {
    repo: &'a Repo,
    out: &'a mut dyn Write,
    /// The sessions that end at each commit.
    tips: HashMap<ObjectId, Vec<SessionName>>,
    /// For each commit written, the id of its last entry, which its children follow.
    written: HashMap<ObjectId, String>,
}

impl<'a> Exporter<'a> {
    fn new(repo: &'a Repo, out: &'a mut dyn Write, sessions: &[SessionRef]) -> Self {
        let mut tips: HashMap<_, Vec<_>> = HashMap::new();
        for session in sessions {
            let names = tips.entry(session.tip).or_default();
            names.push(session.name.clone());
        }

        Self {
            repo,
            out,
            tips,
            written: HashMap::new(),
        }
    }

    /// Writes the commits that no earlier session shares.
    fn write_session(&mut self, session: &SessionRef) -> Result<()> {
        let repo = self.repo;
        let trusted = git::trusted(repo)?;

        let mut before = Phase::Idle;
        let mut outcome = Ok(());
        git::replay(repo, session.tip, trusted, &mut |commit, event, state| {
            if outcome.is_ok() && !self.written.contains_key(&commit.id) {
                outcome = self.write_commit(commit, &shared_view(event, before, state));
            }
            before = state.phase();
        })?;
        outcome
    }

    fn write_commit(&mut self, commit: &Commit, body: &EntryBody) -> Result<()> {
        let id = commit.id.to_string();
        let parent = commit.parent().and_then(|parent| self.written.get(&parent));
        let timestamp = &text::timestamp(commit.time);
        let sessions = self.tips.get(&commit.id).map_or(&[][..], Vec::as_slice);

        // To other agents a resolution does not leave plan mode, so a change of mode follows it.
        let is_resolution = matches!(body, EntryBody::PlanResolution { .. });
        let entry = TranscriptEntry {
            body,
            id: &id,
            parent: parent.map(String::as_str),
            timestamp,
            git: Some(objects_of(self.repo, commit)?),
            sessions: if is_resolution { &[] } else { sessions },
        };
        write_line(self.out, &entry)?;

        if !is_resolution {
            self.written.insert(commit.id, id);
            return Ok(());
        }

        let mode_id = format!("{id}-mode");
        let mode_change = TranscriptEntry {
            body: &EntryBody::CollaborationModeChange {
                mode: Mode::Default,
            },
            id: &mode_id,
            parent: Some(&id),
            timestamp,
            git: None,
            sessions,
        };
        write_line(self.out, &mode_change)?;

        self.written.insert(commit.id, mode_id);
        Ok(())
    }
}

/// What another clone needs to store `commit` as it is.
fn objects_of(repo: &Repo, commit: &Commit) -> Result<Rebuild> {
    let mut objects = Vec::new();
    for (id, path) in git::new_objects(repo, commit)? {
        objects.push(Object::new(path, git::object_bytes(repo, id)?));
    }

    Ok(Rebuild {
        commit: Object::new(None, git::object_bytes(repo, commit.id)?),
        objects,
    })
}

fn write_line(out: &mut dyn Write, value: &impl Serialize) -> Result<()> {
    let mut write = || -> io::Result<()> {
        serde_json::to_writer(&mut *out, value)?;
        out.write_all(b"\n")
    };
    write().trying(|| "write the transcript")
}
