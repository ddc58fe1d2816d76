//! What an import took, or would take: another tool's plan, or exported sessions.

use std::collections::HashMap;

use super::{Ink, Look, diff, outcome};
use crate::base::text::{self, counted};
use crate::model::import::{Dialect, ImportNote};
use crate::model::plan::StepChanges;
use crate::model::session::{Phase, Progress};
use crate::ops::planning::{Preview, StoredImport};
use crate::ops::transfer::ImportedTranscript;

pub fn imported(look: &Look, import: &StoredImport) -> String {
    let status = &import.status;
    let Some(plan) = outcome::latest_revision(status) else {
        return String::new();
    };
    let title = look.paint(Ink::Strong, &plan.title);
    if !import.changed {
        return outcome::said(look, &format!("Nothing changed in \"{title}\"."), status);
    }

    let tally = tally(import.dialect, status.progress);
    let sentence = if import.changes.is_none() {
        format!("Imported \"{title}\" {tally}.")
    } else if status.phase == Phase::Executing {
        outcome::amendment_proposed(&title, plan.revision)
    } else {
        format!(
            "Submitted revision {} of \"{title}\" {tally}.",
            plan.revision
        )
    };
    remarks(look, &import.notes, import.changes.as_ref()) + &outcome::said(look, &sentence, status)
}

pub fn previewed(look: &Look, preview: &Preview) -> String {
    let tally = tally(preview.dialect, preview.progress);
    let sentence = format!("Would import \"{}\" {tally}.", preview.title);
    remarks(look, &preview.notes, preview.changes.as_ref()) + &look.paragraph(&sentence)
}

fn tally(dialect: Dialect, progress: Progress) -> String {
    let steps = counted(progress.total, "step");
    format!("({}): {steps}, {} done", dialect.name(), progress.done)
}

/// Each message once, with every line that it is about, and then what an update changed.
fn remarks(look: &Look, notes: &[ImportNote], changes: Option<&StepChanges>) -> String {
    let mut lines_by_message: HashMap<&str, Vec<String>> = HashMap::new();
    for note in notes {
        let lines = lines_by_message.entry(&note.message).or_default();
        if let Some(line) = note.line {
            lines.push(line.to_string());
        }
    }

    let mut out = String::new();
    for note in notes {
        let Some(lines) = lines_by_message.remove(note.message.as_str()) else {
            continue;
        };
        let place = match lines.as_slice() {
            [] => String::new(),
            [line] => format!("line {line}: "),
            several => format!("lines {}: ", several.join(", ")),
        };
        out += &look.hang("note: ", &(place + &text::printable(&note.message)));
    }

    if let Some(changes) = changes {
        out += &diff::step_changes(look, changes);
    }
    out
}

/// The sessions that were rebuilt from an export.
pub fn restored(look: &Look, imported: &ImportedTranscript) -> String {
    let lines = counted(imported.entries, "line");
    let sessions = counted(imported.sessions.len(), "session");
    let names = text::listed(&imported.sessions);
    let mut out = look.paragraph(&format!("Imported {lines} as {sessions}: {names}."));

    if imported.skipped > 0 {
        let skipped = counted(imported.skipped, "line");
        out += &format!("Passed over {skipped} of other types.\n");
    }
    if imported.rebuilt > 0 {
        out += &look.warning(
            "this clone lacks commits that the session builds on, so its approvals lost their \
             signatures; fetch those and import it again to keep them",
        );
    }
    out + &look.next("git plan list")
}
