//! Makes a session for each leaf of a transcript: all of them, or none.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Serialize;

use super::rebuild::{Leaf, ProgressCallback, rebuild};
use crate::base::error::{Result, Trying};
use crate::git::{self, RefUpdate, Repo, StoreError, Swap};
use crate::model::session::{ObjectId, Phase, SessionName};
use crate::model::transcript::{MAX_LINE, Transcript};
use crate::ops::Workspace;

#[derive(Serialize)]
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
    input: &mut dyn Read,
    progress: ProgressCallback<'_>,
) -> Result<ImportedTranscript> {
    let repo = &workspace.repo;
    let transcript = read_transcript(input)?;

    let default_name = match &workspace.chosen {
        Some(chosen) => chosen.clone(),
        None => SessionName::generate("imported", fastrand::u32(..)),
    };
    let mut stored = rebuild(repo, transcript, &default_name, progress)?;
    if workspace.chosen.is_some() {
        // The name that the user chose outranks the transcript's own.
        for leaf in &mut stored.leaves {
            leaf.name = default_name.clone();
        }
    }

    let _lock = git::lock_writers(repo)?;
    let sessions = create_sessions(repo, &stored.leaves)?;
    if may_switch(repo) {
        git::set_current_session(repo, sessions.last())?;
    }

    Ok(ImportedTranscript {
        sessions,
        entries: stored.entries,
        skipped: stored.skipped,
        rebuilt: stored.rewritten,
    })
}

/// Reads UTF-8, or UTF-16 with a byte-order mark, which is what `>` writes in Windows PowerShell.
fn read_transcript(input: &mut dyn Read) -> Result<Transcript> {
    let decoder = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input);
    let mut input = BufReader::new(decoder);

    let mut transcript = Transcript::default();
    let mut line = Vec::new();
    loop {
        // One byte past the limit shows that a line is too long.
        let mut limited = input.by_ref().take(MAX_LINE as u64 + 1);
        let read = limited.read_until(b'\n', &mut line);
        if read.trying(|| "read the transcript")? == 0 {
            return Ok(transcript.finish()?);
        }

        transcript.push(&line)?;
        line.clear();
    }
}

/// Gives every leaf a branch in one transaction, and returns their names.
fn create_sessions(repo: &Repo, leaves: &[Leaf]) -> Result<Vec<SessionName>> {
    let mut names = Vec::new();
    let mut taken = HashSet::new();
    let mut updates = Vec::new();

    for leaf in leaves {
        let (name, is_new) = free_name(repo, &leaf.name, leaf.tip, &mut taken)?;
        if is_new {
            updates.push(RefUpdate {
                name: name.branch(),
                old: None,
                new: Some(leaf.tip),
            });
        }
        names.push(name);
    }

    if git::swap_refs(repo, &updates)? == Swap::Lost {
        return Err(StoreError::Moved.into());
    }
    Ok(names)
}

/// `wanted` or a numbered variant of it, and whether it is new rather than this very session already.
fn free_name(
    repo: &Repo,
    wanted: &SessionName,
    tip: ObjectId,
    taken: &mut HashSet<SessionName>,
) -> Result<(SessionName, bool)> {
    let mut name = wanted.clone();
    // Starting past those taken keeps a transcript with many leaves linear.
    let mut number = taken.len().max(1);

    loop {
        let existing = git::locate_session(repo, &name)?;
        let is_new = existing.is_none();
        let is_usable = existing.is_none_or(|session| session.tip == tip);
        if is_usable && taken.insert(name.clone()) {
            return Ok((name, is_new));
        }

        number += 1;
        name = format!("{wanted}-{number}").parse()?;
    }
}

/// Whether no work is under way here. A current session that cannot be read may be in plan mode.
fn may_switch(repo: &Repo) -> bool {
    match git::current_session(repo) {
        Ok(None) => true,
        Ok(Some(current)) => {
            git::session_brief(repo, &current).is_ok_and(|brief| brief.phase == Phase::Idle)
        }
        Err(_) => false,
    }
}
