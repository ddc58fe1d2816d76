//! Why a plan could not be imported or edited.

use std::path::PathBuf;

use crate::base::error::{Advice, Class, Error, Explain};
use crate::base::text;
use crate::model::session::SessionName;

#[derive(Debug, thiserror::Error)]
pub enum AuthoringError {
    #[error("{folder} has no tasks.md{}", if .below.is_empty() { "" } else { " of its own" })]
    NoTasks { folder: PathBuf, below: Vec<String> },
    #[error("cannot import a new plan while the session is in plan mode")]
    InPlanMode,
    #[error("no plan is under way, so there is nothing to {0}")]
    NoPlan(&'static str),
    #[error("there is no template `{name}`")]
    UnknownTemplate { name: String, known: Vec<String> },
    #[error("the editor `{0}` needs a terminal")]
    NeedsTerminal(String),
    #[error("the session has moved on since this text was begun")]
    MovedOn,
    #[error("the current session is no longer `{0}`, which this text was begun in")]
    OtherSession(SessionName),
    /// Whatever went wrong after a person had typed something.
    #[error("{cause}")]
    Kept { cause: Error, path: PathBuf },
}

impl Explain for AuthoringError {
    fn advice(&self) -> Advice {
        match self {
            Self::NoTasks { below, .. } if below.is_empty() => Class::Input.advise(
                "no_tasks",
                "give a spec-kit, OpenSpec or Kiro folder, or the plan's own file",
            ),
            Self::NoTasks { below, .. } => {
                Class::Input.advise("no_tasks", format!("give one of {}", text::listed(below)))
            }
            Self::InPlanMode => Class::Refused.advise(
                "wrong_phase",
                "`--update` makes this the session's next revision; \
                 `git plan cancel` closes what is under way",
            ),
            Self::NoPlan(_) => Class::Refused.advise(
                "no_plan",
                "`git plan new GOAL` or `git plan import FILE` starts one",
            ),
            Self::UnknownTemplate { name, known } => Class::Input.advise(
                "unknown_template",
                format!(
                    "there are {}; .plans/templates/{name}.md would add it",
                    text::listed(known)
                ),
            ),
            Self::NeedsTerminal(_) => Class::Input.advise(
                "no_terminal",
                "write the plan to a file, and use `git plan submit FILE`",
            ),
            Self::MovedOn => Class::Refused.advise(
                "stale_digest",
                "`git plan status` shows what is under way now",
            ),
            Self::OtherSession(name) => Class::Refused.advise(
                "stale_digest",
                format!("`git plan edit --session {name}` goes on there"),
            ),
            Self::Kept { cause, path } => {
                let mut advice = cause.advice();
                advice.hint += &format!(". Your text is kept in {}", path.display());
                if advice.class != Class::Refused {
                    advice.hint += ", and `git plan edit` reopens it";
                }
                advice
            }
        }
    }
}
