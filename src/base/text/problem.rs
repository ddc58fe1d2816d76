//! What is wrong with a piece of input, and where.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Advice, Class, Explain};

/// A line and a column, counted from 1, in characters.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

/// Turns byte offsets into places.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    first: usize,
}

impl<'a> Lines<'a> {
    /// For `text` that starts on line `first` of its file.
    pub fn new(text: &'a str, first: usize) -> Self {
        let starts = std::iter::once(0)
            .chain(text.match_indices('\n').map(|(at, _)| at + 1))
            .collect();
        Self {
            text,
            starts,
            first,
        }
    }

    pub fn place(&self, offset: usize) -> Place {
        let index = self.starts.partition_point(|&start| start <= offset) - 1;
        let before = self
            .text
            .get(self.starts[index]..offset)
            .unwrap_or_default();
        Place {
            line: self.first + index,
            column: before.chars().count() + 1,
        }
    }
}

/// Input that cannot be taken as it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// The file or argument, once a caller knows it.
    pub subject: Option<String>,
    pub place: Option<Place>,
    pub message: String,
    pub hint: String,
}

impl Problem {
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            subject: None,
            place: None,
            message: message.into(),
            hint: hint.into(),
        }
    }

    pub fn at(self, place: Place) -> Self {
        Self {
            place: Some(place),
            ..self
        }
    }

    /// Places it at the start of `line`.
    pub fn at_line(self, line: usize) -> Self {
        self.at(Place { line, column: 1 })
    }

    /// Names what the problem is in, unless something nearer already has.
    pub fn within(self, subject: impl Into<String>) -> Self {
        Self {
            subject: self.subject.or_else(|| Some(subject.into())),
            ..self
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(subject) = &self.subject {
            write!(f, "{subject}: ")?;
        }
        if let Some(Place { line, column }) = self.place {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

impl Explain for Problem {
    fn advice(&self) -> Advice {
        Class::Input.advise("invalid_input", &self.hint)
    }
}

impl From<serde_json::Error> for Problem {
    fn from(error: serde_json::Error) -> Self {
        Self::new(
            error.to_string(),
            "correct the JSON; `git plan schema NAME` prints the shape that is accepted",
        )
    }
}
