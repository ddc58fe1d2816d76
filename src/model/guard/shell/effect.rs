//! What a command line does, as far as the guard cares.

use std::path::PathBuf;

use crate::model::shell::Word;

/// One thing that a command line does. Paths are absolute, but not yet resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ShellEffect {
    /// Reads this path, if it is a file.
    Reads(PathBuf),
    /// Reads every file under those of `paths` that exist or, if none does, under `otherwise`.
    Searches {
        paths: Vec<PathBuf>,
        otherwise: Option<PathBuf>,
    },
    /// Redirects output to this file.
    Writes(PathBuf),
    /// Is not known to be read-only. `places` are where it plainly acts.
    MayWrite {
        doubt: ShellDoubt,
        places: Vec<PathBuf>,
    },
    /// Runs a `git plan` command that is always a person's.
    Decides(&'static str),
    /// Runs a `git plan` command that is always the host's.
    Serves(&'static str),
    /// Runs a `git plan` command that is a person's while the worktree in `dir` is in plan mode.
    Leaves { verb: &'static str, dir: PathBuf },
    /// Runs a `git plan` command that may act as a person.
    MayDecide(ShellDoubt),
}

/// Why a command is not known to be harmless.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShellDoubt {
    #[error("`{0}` is not known to be read-only")]
    Command(String),
    #[error("`{command}` is not known to be read-only with `{argument}`")]
    Argument { command: String, argument: String },
    #[error("`{argument}` could expand to an option that makes `{command}` write")]
    Expansion { command: String, argument: String },
    #[error("setting `{0}` can change what a command runs")]
    Variable(String),
    #[error("output is redirected to `{0}`")]
    Redirection(String),
    #[error("the command line cannot be followed ({0})")]
    Syntax(String),
    #[error("`git plan {0}` is not a command that an agent may run")]
    PlanCommand(String),
    #[error("only a person may run `git plan {0}` on a line that can unset an agent's variables")]
    Unmarked(&'static str),
}

impl ShellEffect {
    pub(in crate::model::guard) fn is_plan_command(&self) -> bool {
        matches!(
            self,
            Self::Decides(_) | Self::MayDecide(_) | Self::Serves(_) | Self::Leaves { .. }
        )
    }
}

impl ShellDoubt {
    pub(super) fn argument(command: &str, argument: &Word) -> Self {
        Self::Argument {
            command: command.to_owned(),
            argument: argument.text.clone(),
        }
    }

    pub(super) fn expansion(command: &str, argument: &Word) -> Self {
        Self::Expansion {
            command: command.to_owned(),
            argument: argument.text.clone(),
        }
    }
}
