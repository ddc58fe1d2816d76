//! What the importer has to tell the person: its guesses, and what it did not take.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ImportNote {
    pub kind: NoteKind,
    /// The line of the source, unless the note is about all of it.
    pub line: Option<usize>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    /// The source could be read in more than one way.
    Guessed,
    /// Something that may be meant as a step, file, dependency or command stays text.
    Skipped,
}

impl fmt::Display for ImportNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.message)
    }
}

#[derive(Default)]
pub struct ImportNotes(Vec<ImportNote>);

impl ImportNotes {
    pub fn guessed(&mut self, line: impl Into<Option<usize>>, message: impl Into<String>) {
        self.0.push(ImportNote {
            kind: NoteKind::Guessed,
            line: line.into(),
            message: message.into(),
        });
    }

    pub fn skipped(&mut self, line: impl Into<Option<usize>>, message: impl Into<String>) {
        self.0.push(ImportNote {
            kind: NoteKind::Skipped,
            line: line.into(),
            message: message.into(),
        });
    }

    pub fn in_order(mut self) -> Vec<ImportNote> {
        self.0.sort_by_key(|note| note.line);
        self.0.dedup();
        self.0
    }
}
