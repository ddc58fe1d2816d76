//! Makes a session for each leaf of a transcript: all of them, or none.

use std::collections::HashSet;
use std::io::{BufRead, Read};

use serde::Serialize;

use crate::base::error::{Error, Result, Trying};
use crate::base::text::Problem;
use crate::git;
use crate::git::{NewEvent, RefUpdate, Repo, StoreError, Swap};
use crate::model::plan::PlanId;
use crate::model::session::{Commit, Event, ObjectId, Phase, SessionName, State, message};
use crate::model::transcript::{
    EntryBody, ForeignSession, MAX_LINE, Rebuild, Transcript, TranscriptLine, Translation, at_line,
    shared_view,
};
use crate::ops::Workspace;

/// Told how many entries are done, and how many there are.
pub type ProgressCallback<'a> = &'a mut dyn FnMut(usize, usize);

#[derive(Default, Serialize)]
pub struct ImportedTranscript {
    pub sessions: Vec<SessionName>,
    pub entries: usize,
    /// Entries of types that are not ours.
    pub skipped: usize,
    /// Commits written anew, and so without their signatures, because their parents are not in this clone.
    pub rebuilt: usize,
}

/// The last session made becomes current, unless the current one has work under way.
pub fn import_transcript(
    workspace: &Workspace,
    input: &mut dyn BufRead,
    progress: ProgressCallback<'_>,
) -> Result<ImportedTranscript> {
    let transcript = read(input)?;
    let name = workspace
        .chosen
        .clone()
        .unwrap_or_else(|| SessionName::generate("imported", fastrand::u32(..)));
    let mut importer = Importer {
        repo: git::staging_repo(&workspace.repo)?,
        name,
        commits: Vec::new(),
        leaves: Vec::new(),
        tally: ImportedTranscript::default(),
    };
    importer.walk(transcript, progress)?;
    git::keep_commits(&importer.repo, &importer.commits)?;
    let _lock = git::lock_writers(&workspace.repo)?;
    let (mut updates, mut names) = (Vec::new(), HashSet::new());
    for (own_name, tip) in importer.leaves {
        let wanted = own_name
            .filter(|_| workspace.chosen.is_none())
            .unwrap_or_else(|| importer.name.clone());
        let (name, is_new) = free_name(workspace, &wanted, tip, &mut names)?;
        updates.extend(is_new.then(|| RefUpdate {
            name: name.branch(),
            old: None,
            new: Some(tip),
        }));
        importer.tally.sessions.push(name);
    }
    if git::swap_refs(&workspace.repo, &updates)? == Swap::Lost {
        return Err(StoreError::Moved.into());
    }
    // A current session that cannot be read may be in plan mode, so it stays current.
    let is_idle = |current| {
        git::session_brief(&workspace.repo, &current).is_ok_and(|brief| brief.phase == Phase::Idle)
    };
    if git::current_session(&workspace.repo).is_ok_and(|current| current.is_none_or(is_idle)) {
        git::set_current_session(&workspace.repo, importer.tally.sessions.last())?;
    }
    Ok(importer.tally)
}

/// `wanted` or a numbered variant of it, and whether it is new rather than this very session already.
fn free_name(
    workspace: &Workspace,
    wanted: &SessionName,
    tip: ObjectId,
    taken: &mut HashSet<SessionName>,
) -> Result<(SessionName, bool)> {
    let (mut name, mut number) = (wanted.clone(), taken.len().max(1));
    loop {
        let existing = git::locate_session(&workspace.repo, &name)?.map(|session| session.tip);
        if existing.is_none_or(|existing| existing == tip) && taken.insert(name.clone()) {
            return Ok((name, existing.is_none()));
        }
        number += 1;
        name = format!("{wanted}-{number}").parse()?;
    }
}

fn read(input: &mut dyn BufRead) -> Result<Transcript> {
    let (mut transcript, mut line) = (Transcript::default(), Vec::new());
    while input
        .take(MAX_LINE as u64 + 1)
        .read_until(b'\n', &mut line)
        .trying(|| "read the transcript")?
        > 0
    {
        transcript.push(&line)?;
        line.clear();
    }
    Ok(transcript.finish()?)
}

struct Importer {
    repo: Repo,
    /// For sessions that the transcript does not name.
    name: SessionName,
    commits: Vec<ObjectId>,
    leaves: Vec<(Option<SessionName>, ObjectId)>,
    tally: ImportedTranscript,
}

impl Importer {
    /// Depth first, so that a state is copied only where the transcript forks.
    fn walk(&mut self, transcript: Transcript, progress: ProgressCallback<'_>) -> Result<()> {
        let mut lines: Vec<_> = transcript.entries.into_iter().map(Some).collect();
        let mut stack: Vec<_> = transcript
            .roots
            .iter()
            .rev()
            .map(|&root| (root, None, ForeignSession::default()))
            .collect();
        while let Some((index, state, mut foreign)) = stack.pop() {
            let Some(line) = lines[index].take() else {
                continue;
            };
            let state = self
                .entry(&line, state, &mut foreign)
                .map_err(|error| about(line.number, error))?;
            let unnamed = (line.children.is_empty() && line.sessions.is_empty()).then_some(None);
            self.leaves.extend(
                line.sessions
                    .into_iter()
                    .map(Some)
                    .chain(unnamed)
                    .map(|name| (name, state.history.tip)),
            );
            let copies = std::iter::repeat_n((Some(state), foreign), line.children.len());
            stack.extend(
                line.children
                    .iter()
                    .rev()
                    .zip(copies)
                    .map(|(&child, (state, foreign))| (child, state, foreign)),
            );
            self.tally.entries += 1;
            progress(self.tally.entries, lines.len());
        }
        Ok(())
    }

    fn entry(
        &mut self,
        line: &TranscriptLine,
        state: Option<State>,
        foreign: &mut ForeignSession,
    ) -> Result<State> {
        if let Some(git) = &line.git {
            let state = self.ours(git, &line.body, state)?;
            *foreign = ForeignSession::after(&line.body, &state);
            return Ok(state);
        }
        let mut state = state.map_or_else(|| self.begin(), Ok)?;
        let is_free = |id: &PlanId| {
            !state.history.has_used(id)
                && !matches!(self.repo.entry(state.history.tree, &id.path()), Ok(Some(_)))
        };
        let Some(Translation { events, plan }) = foreign.translate(&line.body, &state, is_free)?
        else {
            self.tally.skipped += 1;
            return Ok(state);
        };

        for event in events {
            let plan = plan
                .clone()
                .filter(|_| matches!(event, Event::Submit { .. }));
            let change = NewEvent {
                event,
                plan,
                signing: None,
            };
            git::extend_session(&self.repo, &mut state, &change)?;
            self.commits.push(state.history.tip);
        }
        Ok(state)
    }

    fn begin(&mut self) -> Result<State> {
        git::begin_session(&self.repo, &self.name)
            .inspect(|state| self.commits.push(state.history.tip))
    }

    /// An entry that we wrote: the very commit if its parents are here, else one like it.
    fn ours(&mut self, git: &Rebuild, said: &EntryBody, state: Option<State>) -> Result<State> {
        let commit = git::commit_from_bytes(&self.repo, git.commit.bytes())?
            .ok_or_else(|| altered("its `git` key holds no commit"))?;
        let fits = self.can_store_as_it_is(&commit, state.as_ref())?;
        if fits {
            git::write_exported(&self.repo, git)?;
            // Reading each one shows that the entry carried all that its commit names.
            for (object, _) in git::new_objects(&self.repo, &commit)? {
                git::object_bytes(&self.repo, object)?;
            }
        }
        self.tally.rebuilt += usize::from(!fits);
        let Some(mut state) = state else {
            return if fits {
                git::state_at_start(&self.repo, &commit).inspect(|_| self.commits.push(commit.id))
            } else {
                self.begin()
            };
        };
        let commit = if fits {
            commit
        } else {
            self.rewrite(&commit, git, &state)?
        };
        let before = state.phase();
        let event = git::replay_commit(&self.repo, &mut state, &commit, git::trusted(&self.repo)?)?;
        self.commits.push(commit.id);
        agrees(said, event.as_ref(), before, &state).map(|()| state)
    }

    /// Whether `commit` is in our object format, has its parents here, and follows `state`.
    fn can_store_as_it_is(&self, commit: &Commit, state: Option<&State>) -> Result<bool> {
        if commit.tree.as_bytes().len() != commit.id.as_bytes().len() {
            return Ok(false);
        }
        for &parent in &commit.parents {
            if !self.repo.has_object(parent)? {
                return Ok(false);
            }
        }
        Ok(state.is_none_or(|state| commit.parent() == Some(state.history.tip)))
    }

    fn rewrite(&self, commit: &Commit, git: &Rebuild, state: &State) -> Result<Commit> {
        let event = message::read(&commit.message).ok().flatten();
        let plan = event
            .as_ref()
            .and_then(Event::target)
            .or(state.head().map(|head| &head.target))
            .map(|plan| plan.id.path());
        let tree = match git
            .objects
            .iter()
            .find(|object| object.path == plan)
            .zip(plan)
        {
            Some((file, path)) => {
                self.repo
                    .tree_with(Some(state.history.tree), &path, file.bytes())?
            }
            None => state.history.tree,
        };
        git::write_commit(
            &self.repo,
            tree,
            Some(state.history.tip),
            &commit.message,
            None,
        )
    }
}

/// Refuses an entry whose readable part was edited, since only its commit is imported.
fn agrees(said: &EntryBody, event: Option<&Event>, before: Phase, after: &State) -> Result<()> {
    let meant = shared_view(event, before, after);
    // Whether a commit counts as a plan or a resolution depends on whom each clone trusts.
    let comparable = std::mem::discriminant(said) == std::mem::discriminant(&meant);
    if comparable && *said != meant {
        Err(altered("what it says differs from the commit that it carries").into())
    } else {
        Ok(())
    }
}

fn altered(message: &str) -> Problem {
    Problem::new(
        message,
        "export it again, or remove every `git` key to import the text alone; nothing was imported",
    )
}

/// A fault of the transcript names its line. Any other error is not about a line.
fn about(line: usize, error: Error) -> Error {
    match (error.as_a::<Problem>(), error.as_a::<StoreError>()) {
        (Some(problem), _) => at_line(line, problem).into(),
        (_, Some(StoreError::Invalid { fault, .. })) => {
            at_line(line, &altered(&fault.to_string())).into()
        }
        (_, Some(StoreError::Missing(_))) => at_line(
            line,
            &altered("its files are not the ones that its commit names"),
        )
        .into(),
        _ => error,
    }
}
