//! Why a command should not be left to run as a check. Import takes no such command, and lint
//! warns of it.
//!
//! This reads what a line plainly says. It cannot see into a script or a `make` target, and it is
//! no defence against a command that is written to deceive.

mod call;
#[cfg(test)]
mod tests;

use call::Call;

use super::operation::Operation;
use super::script::{Script, SimpleCommand, Stage, StageKind};
use super::walk::operations;
use crate::base::text::shorten;

/// Where people keep their checkouts.
const HOMES: [&str; 11] = [
    "~/",
    "$HOME/",
    "${HOME}/",
    "/home/",
    "/Users/",
    "/root/",
    "/workspace",
    "/mnt/",
    "/Volumes/",
    "/srv/",
    "/var/www/",
];

/// From the least to the most serious, worded to follow "the command". Each names its cause.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Hazard {
    /// It installs, commits, deploys or starts something. A plan's author may well mean that.
    #[error("may change something or keep running (`{0}`)")]
    HasEffects(String),
    #[error("works outside this checkout (`{0}`)")]
    OtherTree(String),
    #[error("keeps running (`{0}`)")]
    NeverExits(String),
    #[error("destroys data (`{0}`)")]
    DestroysData(String),
}

/// The most serious hazard of `script`, which starts at the repository's root.
pub fn hazard(script: &Script) -> Option<Hazard> {
    let mut search = Search::default();
    search.script(script);
    search.worst
}

/// Whether a command of `script` is by its name a test, a linter or a build.
pub fn is_named_as_check(script: &Script) -> bool {
    let commands = script.simple_commands().unwrap_or_default();
    commands.into_iter().any(|command| {
        let words = unquoted(command);
        Call::read(&words).is_some_and(|call| call.is_check())
    })
}

/// Whether `command` is by its name a test, a linter or a build, and no watcher.
pub(super) fn is_check_that_ends(command: &SimpleCommand) -> bool {
    let words = unquoted(command);
    Call::read(&words).is_some_and(|call| call.is_check() && !call.never_exits())
}

/// Whether `path` is absolute, and in a place where people keep their checkouts.
pub fn is_in_a_home(path: &str) -> bool {
    let has_drive = matches!(
        path.as_bytes(),
        [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..]
    );
    has_drive || HOMES.iter().any(|home| path.starts_with(home))
}

#[derive(Default)]
struct Search {
    worst: Option<Hazard>,
    /// How many folders below the root the shell is.
    depth: Depth,
    /// Whether the line goes on without waiting for the current command.
    in_background: bool,
}

#[derive(Clone, Copy)]
enum Depth {
    Known(usize),
    Unknown,
}

impl Default for Depth {
    fn default() -> Self {
        Self::Known(0)
    }
}

impl Search {
    fn found(&mut self, hazard: Hazard) {
        self.worst = self.worst.take().max(Some(hazard));
    }

    fn script(&mut self, script: &Script) {
        let was_in_background = self.in_background;
        for list in &script.lists {
            self.in_background = was_in_background || list.in_background;
            for pipeline in &list.pipelines {
                for Stage { kind, .. } in &pipeline.stages {
                    self.stage(kind);
                }
            }
        }
        self.in_background = was_in_background;
    }

    fn subshell(&mut self, script: &Script) {
        let depth = self.depth;
        self.script(script);
        self.depth = depth;
    }

    fn stage(&mut self, kind: &StageKind) {
        match kind {
            StageKind::Simple(command) => {
                for word in command.assignments.iter().chain(&command.words) {
                    if word.contains("$(") || word.contains('`') {
                        self.substitutions(&operations(&format!(": {word}"), None, |_, _| false));
                    }
                }
                self.command(&unquoted(command));
            }
            StageKind::Subshell(script) => self.subshell(script),
            StageKind::Block(block) => {
                for script in block.conditions.iter().chain(&block.bodies) {
                    self.script(script);
                }
            }
            StageKind::Function(body) => self.stage(body),
            StageKind::Test(_) => {}
        }
    }

    fn substitutions(&mut self, operations: &[Operation]) {
        let depth = self.depth;
        for operation in operations {
            if let Operation::Subshell(inner) = operation {
                self.substitutions(inner);
            } else if let Operation::Run { words, .. } = operation {
                let words: Vec<_> = words.iter().map(|word| word.text.clone()).collect();
                self.command(&words);
            }
        }
        self.depth = depth;
    }

    fn command(&mut self, words: &[String]) {
        let Some(call) = Call::read(words) else {
            return;
        };
        if matches!(call.program, "cd" | "pushd") {
            return self.change_folder(call.operands.first().copied().unwrap_or("~"));
        }
        if let Some(Ok(inner)) = call.inner_line().map(Script::parse) {
            return self.subshell(&inner);
        }

        let text = call.text_operand();
        for word in words.iter().filter(|word| text != Some(word.as_str())) {
            let path = word.rsplit('=').next().unwrap_or(word);
            // A file beside the checkout may be looked at, but not tested.
            let is_only_read = path.starts_with("..") && !call.is_check();
            if !is_only_read && self.is_in_another_tree(path) {
                self.found(Hazard::OtherTree(path.to_owned()));
            }
        }
        if let Some(folder) = call
            .folder_option()
            .filter(|folder| is_absolute(folder) || self.is_in_another_tree(folder))
        {
            self.found(Hazard::OtherTree(folder.to_owned()));
        }

        let shown = || shorten(&words.join(" "), 40).into_owned();
        if call.only_tells() {
            return;
        }
        if call.destroys_data() {
            self.found(Hazard::DestroysData(shown()));
        } else if call.never_exits() {
            let is_ended = self.in_background || call.has_time_limit;
            let kind = if is_ended {
                Hazard::HasEffects
            } else {
                Hazard::NeverExits
            };
            self.found(kind(shown()));
        } else if call.has_effects() {
            self.found(Hazard::HasEffects(shown()));
        }
    }

    fn change_folder(&mut self, folder: &str) {
        if is_absolute(folder) || self.is_in_another_tree(folder) {
            self.found(Hazard::OtherTree(folder.to_owned()));
        }

        self.depth = match self.depth {
            Depth::Known(depth) if !folder.contains(['$', '`']) => {
                depth_of(folder, depth).map_or(Depth::Unknown, Depth::Known)
            }
            _ => Depth::Unknown,
        };
    }

    fn is_in_another_tree(&self, path: &str) -> bool {
        if path.contains("worktrees/") {
            return true;
        }
        // A hidden folder in a home, such as `~/.cargo`, holds tools and settings.
        if is_in_a_home(path) {
            return !path.contains("/.");
        }

        let leaves = |depth| path.starts_with("..") && depth_of(path, depth).is_none();
        matches!(self.depth, Depth::Known(depth) if leaves(depth))
    }
}

/// How far below the root `path` leads from `depth`. `None` if it leads out.
fn depth_of(path: &str, depth: usize) -> Option<usize> {
    path.split('/').try_fold(depth, |depth, part| match part {
        "" | "." => Some(depth),
        ".." => depth.checked_sub(1),
        _ => Some(depth + 1),
    })
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '~']) || path == "$HOME" || is_in_a_home(path)
}

fn unquoted(command: &SimpleCommand) -> Vec<String> {
    let unquote = |word: &String| {
        // Without its backslashes, a Windows path would look like a plain name.
        if is_in_a_home(word) {
            word.clone()
        } else {
            brush_parser::unquote_str(word)
        }
    };
    command.words.iter().map(unquote).collect()
}
