//! Word-level differences between two revisions.

use std::time::{Duration, Instant};

use similar::{ChangeTag, DiffTag, TextDiff};

use super::{Ink, Look};
use crate::base::text::numbered;
use crate::model::plan::StepChanges;
use crate::ops::sessions::Comparison;

/// Past this the differences found are still right, but may not be the smallest.
const TIME_LIMIT: Duration = Duration::from_secs(1);
const CONTEXT_LINES: usize = 2;

/// A stretch of changed lines with the lines around it.
pub struct Hunk {
    /// Where it starts in the newer file.
    pub line: usize,
    pub pieces: Vec<(ChangeTag, String)>,
}

impl Hunk {
    fn push_word_changes(&mut self, old: &str, new: &str, deadline: Instant) {
        let words = TextDiff::configure()
            .deadline(deadline)
            .diff_words(old, new);
        for change in words.iter_all_changes() {
            match self.pieces.last_mut() {
                Some((tag, text)) if *tag == change.tag() => text.push_str(change.value()),
                _ => self.pieces.push((change.tag(), change.value().to_owned())),
            }
        }
    }
}

/// The lines that differ, and within them the words.
pub fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let deadline = Instant::now() + TIME_LIMIT;
    let old_lines: Vec<_> = old.split_inclusive('\n').collect();
    let new_lines: Vec<_> = new.split_inclusive('\n').collect();
    let groups = TextDiff::configure()
        .deadline(deadline)
        .diff_slices(&old_lines, &new_lines)
        .grouped_ops(CONTEXT_LINES);

    let mut hunks = Vec::new();
    for group in groups {
        let mut hunk = Hunk {
            line: group.first().map_or(0, |op| op.new_range().start) + 1,
            pieces: Vec::new(),
        };
        for op in group {
            let new = new_lines[op.new_range()].concat();
            if op.tag() == DiffTag::Equal {
                hunk.pieces.push((ChangeTag::Equal, new));
            } else {
                let old = old_lines[op.old_range()].concat();
                hunk.push_word_changes(&old, &new, deadline);
            }
        }
        hunks.push(hunk);
    }
    hunks
}

/// As `git diff --word-diff` shows it: `[-removed-]{+added+}`, in colour where there is colour.
pub fn words(look: &Look, old: &str, new: &str) -> String {
    let mut out = String::new();
    for hunk in hunks(old, new) {
        out += &look.line(Ink::Code, format!("@@ line {} @@", hunk.line));

        for (tag, text) in hunk.pieces {
            let text = text.replace('\r', "");
            let lines: Vec<_> = text
                .split('\n')
                .map(|line| marked(look, tag, line))
                .collect();
            out += &lines.join("\n");
        }
        if !out.ends_with('\n') {
            out.push('\n');
        }
    }
    out
}

fn marked(look: &Look, tag: ChangeTag, line: &str) -> String {
    if line.is_empty() {
        return String::new();
    }

    match tag {
        ChangeTag::Delete => look.paint(Ink::Bad, format!("[-{line}-]")),
        ChangeTag::Insert => look.paint(Ink::Good, format!("{{+{line}+}}")),
        ChangeTag::Equal => line.to_owned(),
    }
}

pub fn step_changes(look: &Look, changes: &StepChanges) -> String {
    let kinds = [
        ("Added", Ink::Good, &changes.added),
        ("Changed", Ink::Warning, &changes.changed),
        ("Removed", Ink::Bad, &changes.removed),
    ];

    let mut out = String::new();
    for (word, ink, steps) in kinds {
        if !steps.is_empty() {
            out += &format!("{} {}\n", look.paint(ink, word), numbered("step", steps));
        }
    }

    if out.is_empty() {
        return "No step changed\n".to_owned();
    }
    out
}

pub fn comparison(look: &Look, comparison: &Comparison) -> String {
    let older = match &comparison.from {
        Some(from) => format!("revision {} ({})", from.revision, from.digest.short()),
        None => "nothing".to_owned(),
    };
    let to = &comparison.to;
    let newer = format!("revision {} ({})", to.revision, to.digest.short());
    let heading = look.line(Ink::Strong, format!("From {older} to {newer}"));

    let (old, new) = sources(comparison);
    if old == new {
        return heading + "They are the same.\n";
    }
    heading + &step_changes(look, &comparison.steps) + "\n" + &words(look, old, new)
}

/// The older file and the newer one. A first revision is compared with an empty file.
pub fn sources(comparison: &Comparison) -> (&str, &str) {
    let old = comparison.old.as_ref().map_or("", |old| old.source());
    (old, comparison.new.source())
}
