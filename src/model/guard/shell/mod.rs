//! What a shell command line would do, worked out without running it.
//!
//! [`syntax`] flattens the line into the commands, redirections and assignments that it holds, and
//! [`judge`] holds each against the tables in [`known`]. Whatever neither understands may write.

mod awk;
mod judge;
mod known;
mod operands;
mod person;
mod rule;
mod sed;
mod syntax;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

/// One thing that a command line does. Paths are absolute, but not yet resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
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
    MayWrite { doubt: Doubt, places: Vec<PathBuf> },
    /// Runs a `git plan` command that is always a person's.
    Decides(&'static str),
    /// Runs a `git plan` command that is always the host's.
    Serves(&'static str),
    /// Runs a `git plan` command that is a person's while the worktree in `dir` is in plan mode.
    Leaves { verb: &'static str, dir: PathBuf },
    /// Runs a `git plan` command that may act as a person.
    MayDecide(Doubt),
}

/// Why a command is not known to be harmless.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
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

/// Where a command line starts, and what the team adds to the tables.
#[derive(Clone, Copy, Debug)]
pub struct Setting<'a> {
    pub dir: &'a Path,
    pub home: Option<&'a Path>,
    /// Commands that count as read-only, each given by its first words.
    pub read_only: &'a [String],
}

/// Room for the largest plan in a here-document.
const MAX_LINE: usize = 2 << 20;

/// Everything that `line` could do, on any path through it.
pub fn effects(line: &str, setting: Setting) -> Vec<Effect> {
    if line.len() > MAX_LINE {
        let doubt = Doubt::Syntax(format!("it is over {} MiB", MAX_LINE >> 20));
        return vec![Effect::MayWrite {
            doubt,
            places: vec![setting.dir.to_owned()],
        }];
    }
    judge::Judge::new(line, setting).effects()
}

/// Whether following `line` could take long or recurse deeply. Length, brackets and here-documents make it so.
pub fn may_be_slow(line: &str) -> bool {
    line.len() > 512
        || line.contains("<<")
        || line.matches(['(', ')', '{', '}', '[', ']']).count() > 12
}
