//! A loose reading of a command that is not read-only: its name, options and operands.
//!
//! The tables in `known` must account for every word. This only has to find what a command
//! plainly aims at.

use super::usage::listed;
use crate::model::shell::Word;

/// Programs that run the command after their own arguments.
const WRAPPERS: &str = "sudo doas env nohup setsid exec command time timeout nice xargs";

/// The options of git, before its subcommand, whose value is the next word.
const GIT_VALUED: &str = "-c --config-env --attr-source --git-dir --work-tree --namespace";

pub struct Call<'a> {
    /// The program or, for git, the subcommand.
    pub name: &'a str,
    pub is_git: bool,
    /// The values of `git -C`.
    pub dirs: Vec<&'a Word>,
    arguments: &'a [Word],
}

impl<'a> Call<'a> {
    /// Reads `words`. Behind a wrapper, the command starts at git or at one of `programs`.
    pub fn read(mut words: &'a [Word], programs: &str) -> Option<Self> {
        if let Some(wrapped) = after_wrapper(words) {
            let is_program = |word: &Word| {
                let name = file_name(&word.text);
                name == "git" || listed(programs, name)
            };
            words = &wrapped[wrapped.iter().position(is_program)?..];
        }

        let mut name = file_name(&words.split_off_first()?.text);
        let is_git = name == "git";
        let mut dirs = Vec::new();
        if is_git {
            name = loop {
                match words.split_off_first()?.text.as_str() {
                    "-C" => dirs.push(words.split_off_first()?),
                    option if listed(GIT_VALUED, option) => _ = words.split_off_first(),
                    option if option.starts_with('-') => {}
                    subcommand => break subcommand,
                }
            };
        }

        Some(Self {
            name,
            is_git,
            dirs,
            arguments: words,
        })
    }

    /// Whether it has one of `options`. A short one may be among others, as `-f` is in `-rf`.
    pub fn has(&self, options: &str) -> bool {
        self.arguments.iter().any(|word| {
            let given = word.text.split('=').next().unwrap_or_default();
            let is_cluster = given.starts_with('-') && !given.starts_with("--");

            options.split(' ').any(|option| {
                let is_short = option.len() == 2 && option != "--";
                given == option || (is_cluster && is_short && given.contains(&option[1..]))
            })
        })
    }

    /// The words that are neither options nor the values of those in `valued`.
    pub fn operands(&self, valued: &str) -> Vec<&'a Word> {
        let mut operands = Vec::new();
        let mut words = self.arguments.iter();
        while let Some(word) = words.next() {
            if listed(valued, &word.text) {
                words.next();
            } else if !word.text.starts_with('-') {
                operands.push(word);
            }
        }
        operands
    }

    /// The word after one of `options`.
    pub fn value(&self, options: &str) -> Option<&'a Word> {
        let mut pairs = self.arguments.windows(2);
        let pair = pairs.find(|pair| listed(options, &pair[0].text))?;
        Some(&pair[1])
    }
}

/// What follows the wrapper that `words` start with, if they do.
fn after_wrapper(words: &[Word]) -> Option<&[Word]> {
    let is = |word: &Word, name| file_name(&word.text) == name;
    match words {
        [program, rest @ ..] if listed(WRAPPERS, file_name(&program.text)) => Some(rest),
        [git, plan, exec, rest @ ..] if is(git, "git") && is(plan, "plan") && is(exec, "exec") => {
            Some(rest)
        }
        [program, exec, rest @ ..] if is(program, "git-plan") && is(exec, "exec") => Some(rest),
        _ => None,
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
