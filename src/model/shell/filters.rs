//! The programs whose exit status says nothing about what was piped into them.

use brush_parser::unquote_str;

use super::script::{Script, SimpleCommand, Stage, StageKind};

const ALWAYS_SUCCEED: [&str; 7] = ["true", ":", "echo", "printf", "pwd", "sleep", "date"];
/// These pass on or reshape whatever they are given.
#[rustfmt::skip]
const FILTERS: [&str; 29] = [
    "cat", "column", "cut", "dd", "expand", "fmt", "fold", "head", "hexdump", "less", "more", "nl",
    "od", "paste", "pr", "pv", "read", "rev", "sed", "sponge", "strings", "tac", "tail", "tee", "tr",
    "ts", "uniq", "wc", "xxd",
];
/// These run the rest of their words as a command.
const WRAPPERS: [&str; 4] = ["command", "env", "stdbuf", "sudo"];

/// Whether `stage` shows or stores its input without judging it. A program that is not known is
/// taken for a test.
pub(super) fn is_filter(stage: &Stage) -> bool {
    let has_only_filters = |script: &Script| script.stages().all(is_filter);
    match &stage.kind {
        StageKind::Simple(command) => Call::of(command).is_some_and(|call| call.is_filter()),
        StageKind::Subshell(script) => has_only_filters(script),
        StageKind::Block(block) => {
            let mut scripts = block.conditions.iter().chain(&block.bodies);
            scripts.all(has_only_filters)
        }
        StageKind::Test(_) | StageKind::Function(_) => false,
    }
}

/// Whether `command` exits 0 whatever the state of the project.
pub(super) fn always_succeeds(command: &SimpleCommand) -> bool {
    Call::of(command).is_some_and(|call| ALWAYS_SUCCEED.contains(&call.program.as_str()))
}

/// A program and its arguments, without quotes, wrappers or a system folder.
struct Call {
    program: String,
    arguments: Vec<String>,
}

impl Call {
    fn of(command: &SimpleCommand) -> Option<Self> {
        let mut words = command.words.iter().map(|word| unquote_str(word));
        let mut path = words.next()?;
        while WRAPPERS.contains(&path.as_str()) {
            path = words.find(|word| !word.starts_with('-') && !word.contains('='))?;
        }

        let in_system = path
            .strip_prefix("/usr/bin/")
            .or(path.strip_prefix("/bin/"));
        Some(Self {
            program: in_system.unwrap_or(&path).to_owned(),
            arguments: words.collect(),
        })
    }

    fn is_filter(&self) -> bool {
        match self.program.as_str() {
            "sort" => !self.has_option(&['c', 'C'], "--check"),
            "jq" | "yq" => !self.has_option(&['e'], "--exit-status") && !self.mentions("error"),
            "awk" | "gawk" | "mawk" => !self.mentions("exit"),
            "grep" | "egrep" | "rg" => {
                self.has_option(&['v'], "--invert-match") && !self.has_option(&['q'], "--quiet")
            }
            program => FILTERS.contains(&program) || ALWAYS_SUCCEED.contains(&program),
        }
    }

    fn has_option(&self, letters: &[char], long: &str) -> bool {
        self.arguments.iter().any(|word| {
            let is_short = word.starts_with('-') && !word.starts_with("--");
            word.starts_with(long) || (is_short && word.contains(letters))
        })
    }

    fn mentions(&self, text: &str) -> bool {
        self.arguments.iter().any(|word| word.contains(text))
    }
}
