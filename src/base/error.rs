//! What every failure has in common: a cause, a stable code, an exit status and a way out.
//!
//! Each layer defines its own error enum and implements [`Explain`] for it, so the wording of a
//! failure sits beside the rule that raises it, and every surface presents it the same way.

use std::any::Any;
use std::{fmt, io};

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kind of a failure, which is also the process's exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// The request was understood and refused, or a check failed.
    Refused = 1,
    /// Bad usage or input.
    Input = 2,
    /// The history is invalid, or the answer cannot be known.
    Unknown = 3,
}

/// What a surface needs beyond the message.
#[derive(Debug)]
pub struct Advice {
    pub class: Class,
    /// A stable name for programs, in snake case.
    pub code: &'static str,
    /// What to do next.
    pub hint: String,
}

impl Class {
    pub fn advise(self, code: &'static str, hint: impl Into<String>) -> Advice {
        Advice {
            class: self,
            code,
            hint: hint.into(),
        }
    }
}

/// A typed error that knows its way out.
pub trait Explain: std::error::Error + Any + Send + Sync {
    fn advice(&self) -> Advice;
}

/// Any of this library's typed errors.
#[derive(Debug)]
pub struct Error(Box<dyn Explain>);

impl Error {
    pub fn advice(&self) -> Advice {
        self.0.advice()
    }

    /// The typed error inside, if it is an `E`.
    pub fn as_a<E: Explain>(&self) -> Option<&E> {
        (self.0.as_ref() as &dyn Any).downcast_ref()
    }

    /// The error as programs get it: `{"error": {"code", "message", "hint"}}`.
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!(Failure {
            error: self.explained()
        })
    }

    pub fn explained(&self) -> Explained {
        let Advice { code, hint, .. } = self.advice();
        Explained {
            code,
            message: self.to_string(),
            hint,
        }
    }
}

/// What a command prints with `--json` when it fails.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Failure {
    error: Explained,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Explained {
    code: &'static str,
    message: String,
    hint: String,
}

impl<E: Explain> From<E> for Error {
    fn from(error: E) -> Self {
        Self(Box::new(error))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl std::error::Error for Error {}

/// The operating system refused something.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action}: {source}")]
pub struct IoError {
    action: String,
    pub source: io::Error,
}

impl Explain for IoError {
    fn advice(&self) -> Advice {
        Class::Unknown.advise(
            "io",
            "check the path, its permissions and the free space, then try again",
        )
    }
}

/// Says what an I/O call was for: `.trying(|| format!("read {path}"))`.
pub trait Trying<T> {
    fn trying<S: Into<String>>(self, action: impl FnOnce() -> S) -> Result<T>;
}

impl<T> Trying<T> for io::Result<T> {
    fn trying<S: Into<String>>(self, action: impl FnOnce() -> S) -> Result<T> {
        self.map_err(|source| {
            IoError {
                action: action().into(),
                source,
            }
            .into()
        })
    }
}
