//! The shape of an entry in the tables, and how a command's arguments are held against one.
//!
//! Every list in a rule is one string of words, which keeps the tables short and free at start-up.

use super::Doubt;
use super::syntax::Word;

/// One read-only way to call some programs. A program may have several.
#[derive(Clone, Copy)]
pub struct Rule {
    names: &'static str,
    options: Options,
    valued: &'static str,
    needs: &'static str,
    max_operands: usize,
    pub operands: Operands,
}

#[derive(Clone, Copy)]
enum Options {
    Any,
    Except(&'static str),
    /// These and the ones that take a value.
    Only(&'static str),
}

/// What a program's operands are.
#[derive(Clone, Copy)]
pub enum Operands {
    /// Text, or files whose content is not read.
    Text,
    Files,
    /// Files that it writes.
    Outputs,
    /// A format, then values that may look like options.
    Format,
    /// Text that holds this, which tells it from an operand with an effect.
    Containing(&'static str),
    /// A pattern, then files. Directories are searched if one of these options is given, or none is listed.
    Search(&'static str),
    Subcommand(&'static [Rule]),
    /// This many operands, then another command.
    Command(usize),
    /// Assignments, then another command.
    Env,
    /// A command that takes further arguments from its input.
    Xargs,
    /// A command line.
    Shell,
    Find,
    Sed,
    Awk,
}

/// The programs called `names`, with any arguments.
pub const fn any(names: &'static str) -> Rule {
    Rule {
        names,
        options: Options::Any,
        valued: "",
        needs: "",
        max_operands: usize::MAX,
        operands: Operands::Text,
    }
}

/// The programs called `names`, whose operands are files that they read.
pub const fn reader(names: &'static str) -> Rule {
    any(names).takes(Operands::Files)
}

/// The programs called `names`, with one of `subcommands` and no option before it.
pub const fn group(names: &'static str, subcommands: &'static [Rule]) -> Rule {
    any(names).only("").takes(Operands::Subcommand(subcommands))
}

impl Rule {
    /// Without these options, or any abbreviation of them.
    pub const fn except(self, options: &'static str) -> Self {
        Self {
            options: Options::Except(options),
            ..self
        }
    }

    pub const fn only(self, options: &'static str) -> Self {
        Self {
            options: Options::Only(options),
            ..self
        }
    }

    /// These options take a value. `-o=text` allows only that value, and `-o=text*` only that start.
    pub const fn valued(self, valued: &'static str) -> Self {
        Self { valued, ..self }
    }

    /// Only with one of these options.
    pub const fn needs(self, needs: &'static str) -> Self {
        Self { needs, ..self }
    }

    pub const fn at_most(self, max_operands: usize) -> Self {
        Self {
            max_operands,
            ..self
        }
    }

    pub const fn takes(self, operands: Operands) -> Self {
        Self { operands, ..self }
    }

    pub fn is_for(&self, name: &str) -> bool {
        listed(self.names, name)
    }

    /// Sorts the arguments of `command` into options and operands, if this rule allows them.
    pub fn admit<'a>(&self, command: &str, arguments: &'a [Word]) -> Result<Call<'a>, Doubt> {
        let refuse = |word: &Word| Doubt::Argument {
            command: command.into(),
            argument: word.text.clone(),
        };
        let is_picky = !matches!(self.options, Options::Any);
        let mut call = Call::default();
        let mut rest = arguments;
        let mut after_option = false;
        while let [word, tail @ ..] = rest {
            if is_picky && word.may_hide_option() {
                return Err(Doubt::Expansion {
                    command: command.into(),
                    argument: word.text.clone(),
                });
            }
            let is_option = word.start().starts_with('-') && word.text != "-";
            if !is_option && self.ends_at_operand() {
                break;
            }
            rest = tail;
            match word.text.as_str() {
                // After an option, it may be that option's value.
                "--" if after_option && is_picky && !self.ends_at_operand() => {}
                "--" => break,
                _ if is_option => self
                    .option(word, &mut rest, &mut call)
                    .ok_or_else(|| refuse(word))?,
                _ => call.operands.push(word),
            }
            after_option = is_option
                && call
                    .options
                    .last()
                    .is_some_and(|(_, value)| value.is_none());
        }
        call.operands.extend(rest);
        let is_counted = self.max_operands < usize::MAX;
        let spare = call
            .operands
            .iter()
            .enumerate()
            .find(|(at, word)| *at >= self.max_operands || word.many);
        match spare {
            Some((_, word)) if is_counted => Err(refuse(word)),
            _ if !self.needs.is_empty() && !call.has(self.needs) => {
                Err(Doubt::Command(command.into()))
            }
            _ => Ok(call),
        }
    }

    /// Whether the options after the first operand belong to something else.
    fn ends_at_operand(&self) -> bool {
        use Operands::{Awk, Command, Env, Format, Shell, Subcommand, Xargs};
        matches!(
            self.operands,
            Subcommand(_) | Command(_) | Env | Xargs | Shell | Awk | Format
        )
    }

    /// Takes `--long`, `--long=value` or a cluster of short options, and the value that follows it.
    fn option(&self, word: &Word, rest: &mut &[Word], call: &mut Call) -> Option<()> {
        let text = word.start();
        if text.starts_with("--")
            || matches!(self.options, Options::Only(options) if listed(options, text))
        {
            let name = text.split('=').next()?;
            return self.named(
                name.into(),
                (name != text).then(|| word.after(name.len() + 1)),
                rest,
                call,
            );
        }
        for (at, letter) in text.char_indices().skip(1) {
            let name = format!("-{letter}");
            if self.values(&name).next().is_some() {
                let value =
                    Some(word.after(at + letter.len_utf8())).filter(|value| !value.text.is_empty());
                return self.named(name, value, rest, call);
            }
            self.named(name, None, rest, call)?;
        }
        Some(())
    }

    fn named(
        &self,
        name: String,
        mut value: Option<Word>,
        rest: &mut &[Word],
        call: &mut Call,
    ) -> Option<()> {
        let allowed = if self.values(&name).next().is_some() {
            if value.is_none() {
                value = Some(
                    rest.split_off_first()
                        .filter(|word| !(word.many && word.may_hide_option()))?
                        .clone(),
                );
            }
            self.values(&name)
                .any(|pattern| value.as_ref().is_some_and(|value| fits(value, pattern)))
        } else {
            match self.options {
                Options::Any => true,
                Options::Only(options) => listed(options, &name),
                Options::Except(options) => !options
                    .split_whitespace()
                    .any(|option| option.starts_with(&name)),
            }
        };
        call.options.push((name, value));
        allowed.then_some(())
    }

    /// The patterns that the value of option `name` may fit; none if it takes no value.
    fn values(&self, name: &str) -> impl Iterator<Item = &'static str> {
        let entries = self
            .valued
            .split_whitespace()
            .map(|entry| entry.split_once('=').unwrap_or((entry, "*")));
        entries
            .filter(move |(option, _)| *option == name)
            .map(|(_, pattern)| pattern)
    }
}

fn fits(value: &Word, pattern: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(start) => value.start().starts_with(start),
        None => value.exact() == Some(pattern),
    }
}

/// Whether `word` is one of the words in `list`.
pub fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}

/// Arguments that a rule allows.
#[derive(Default)]
pub struct Call<'a> {
    options: Vec<(String, Option<Word>)>,
    pub operands: Vec<&'a Word>,
}

impl Call<'_> {
    pub fn has(&self, options: &str) -> bool {
        self.options.iter().any(|(name, _)| listed(options, name))
    }

    /// The values given to any of `options`.
    pub fn values(&self, options: &str) -> Vec<&Word> {
        self.options
            .iter()
            .filter(|(name, _)| listed(options, name))
            .flat_map(|(_, value)| value)
            .collect()
    }
}
