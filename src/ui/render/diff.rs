//! Word-level differences between two revisions.

use std::time::Duration;

use similar::{ChangeTag, DiffTag, TextDiff};

use super::{Ink, Look};
use crate::base::text::numbered;
use crate::model::plan::StepChanges;
use crate::ops::sessions::Comparison;

/// Past this the differences found are still right, but may not be the smallest.
const PATIENCE: Duration = Duration::from_secs(1);
const CONTEXT_LINES: usize = 2;

/// A stretch of changed lines with the lines around it.
pub struct Hunk {
    /// Where it starts in the newer file.
    pub line: usize,
    pub pieces: Vec<(ChangeTag, String)>,
}

/// The lines that differ, and within them the words.
pub fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let deadline = std::time::Instant::now() + PATIENCE;
    let (before, after): (Vec<_>, Vec<_>) = (
        old.split_inclusive('\n').collect(),
        new.split_inclusive('\n').collect(),
    );
    let groups = TextDiff::configure()
        .deadline(deadline)
        .diff_slices(&before, &after)
        .grouped_ops(CONTEXT_LINES);
    let hunk = |group: &Vec<similar::DiffOp>| {
        let mut pieces: Vec<(ChangeTag, String)> = Vec::new();
        for op in group {
            let (old, new) = (
                before[op.old_range()].concat(),
                after[op.new_range()].concat(),
            );
            if op.tag() == DiffTag::Equal {
                pieces.push((ChangeTag::Equal, new));
                continue;
            }
            for change in TextDiff::configure()
                .deadline(deadline)
                .diff_words(&old, &new)
                .iter_all_changes()
            {
                match pieces.last_mut() {
                    Some((tag, text)) if *tag == change.tag() => text.push_str(change.value()),
                    _ => pieces.push((change.tag(), change.value().to_owned())),
                }
            }
        }
        Hunk {
            line: group.first().map_or(0, |op| op.new_range().start) + 1,
            pieces,
        }
    };
    groups.iter().map(hunk).collect()
}

/// As `git diff --word-diff` shows it: `[-removed-]{+added+}`, in colour where there is colour.
pub fn words(look: &Look, old: &str, new: &str) -> String {
    let mut out = String::new();
    for Hunk { line, pieces } in hunks(old, new) {
        out += &format!("{}\n", look.paint(Ink::Code, format!("@@ line {line} @@")));
        for (tag, text) in pieces {
            let mark = |line: &str| match tag {
                ChangeTag::Delete if !line.is_empty() => {
                    look.paint(Ink::Bad, format!("[-{line}-]"))
                }
                ChangeTag::Insert if !line.is_empty() => {
                    look.paint(Ink::Good, format!("{{+{line}+}}"))
                }
                _ => line.to_owned(),
            };
            out += &text
                .replace('\r', "")
                .split('\n')
                .map(mark)
                .collect::<Vec<_>>()
                .join("\n");
        }
        if !out.ends_with('\n') {
            out.push('\n');
        }
    }
    out
}

pub fn step_changes(look: &Look, changes: &StepChanges) -> String {
    let kinds = [
        ("Added", Ink::Good, &changes.added),
        ("Changed", Ink::Warning, &changes.changed),
        ("Removed", Ink::Bad, &changes.removed),
    ];
    let lines = kinds.iter().filter(|(.., steps)| !steps.is_empty());
    let lines: String = lines
        .map(|(word, ink, steps)| {
            format!("{} {}\n", look.paint(*ink, word), numbered("step", steps))
        })
        .collect();
    if lines.is_empty() {
        "No step changed\n".to_owned()
    } else {
        lines
    }
}

pub fn comparison(
    look: &Look,
    Comparison {
        from,
        to,
        steps,
        old,
        new,
    }: &Comparison,
) -> String {
    let older = from.as_ref().map_or("nothing".to_owned(), |from| {
        format!("revision {} ({})", from.revision, from.digest.short())
    });
    let heading = look.paint(
        Ink::Strong,
        format!(
            "From {older} to revision {} ({})",
            to.revision,
            to.digest.short()
        ),
    );
    match old.as_ref().map_or("", |old| old.source()) {
        old if old == new.source() => format!("{heading}\nThey are the same.\n"),
        old => format!(
            "{heading}\n{}\n{}",
            step_changes(look, steps),
            words(look, old, new.source())
        ),
    }
}
