//! Follows a command's operands into the files, scripts and further commands that they name.

use super::judge::Judge;
use super::rule::{Call, Operands, Rule, listed};
use super::syntax::{Input, Word};
use super::{Doubt, Effect, awk, known, sed};

impl Judge<'_> {
    /// Checks a call against one rule, and records what it reads and runs.
    pub(super) fn follow(
        &mut self,
        rule: &Rule,
        command: &str,
        arguments: &[Word],
        input: Input,
    ) -> Result<(), Doubt> {
        let refuse = |word: &Word| Doubt::Argument {
            command: command.into(),
            argument: word.text.clone(),
        };
        let call = rule.admit(command, arguments)?;
        let operands = call.operands.as_slice();
        // For the kinds whose options end at the first operand.
        let tail = &arguments[arguments.len() - operands.len()..];
        match rule.operands {
            Operands::Text | Operands::Format => {}
            Operands::Files => self.reads(operands),
            Operands::Outputs => operands.iter().for_each(|file| self.write(file)),
            Operands::Containing(part) => {
                if let Some(word) = operands.iter().find(|word| !word.start().contains(part)) {
                    return Err(refuse(word));
                }
            }
            Operands::Search(recursive) => self.search(&call, recursive, input),
            Operands::Subcommand(rules) => self.subcommand(rules, command, &call, tail)?,
            Operands::Command(skip) => match tail.iter().take(skip).find(|word| word.many) {
                Some(word) => return Err(refuse(word)),
                None => self.run(tail.get(skip..).unwrap_or_default(), input),
            },
            Operands::Env => self.env(tail, input)?,
            Operands::Xargs => self.supply(
                tail,
                call.values("-I").first().copied(),
                input == Input::Names,
            ),
            Operands::Shell => match tail.first() {
                Some(line) => self.script(line.exact().ok_or_else(|| refuse(line))?),
                None => return Err(Doubt::Command(command.into())),
            },
            Operands::Find => self.find(arguments)?,
            Operands::Sed => self.program(&call, sed::only_prints).map_err(refuse)?,
            Operands::Awk => self.program(&call, awk::only_prints).map_err(refuse)?,
        }
        Ok(())
    }

    fn reads(&mut self, files: &[&Word]) {
        for file in files {
            // git names a file in a commit as `rev:path`.
            let in_commit = file
                .exact()
                .and_then(|text| text.split_once(':'))
                .map(|(_, path)| Word::literal(path));
            let paths = [Some(*file), in_commit.as_ref()]
                .into_iter()
                .flatten()
                .filter_map(|word| self.path(word));
            let effects: Vec<Effect> = match file.exact() {
                Some(_) => paths.map(Effect::Reads).collect(),
                None => vec![Effect::Searches {
                    paths: paths.collect(),
                    otherwise: None,
                }],
            };
            self.effects.extend(effects);
        }
    }

    fn search(&mut self, call: &Call, recursive: &str, input: Input) {
        let patterns = usize::from(!call.has("-e -f --regexp --file"));
        let files = call.operands.get(patterns..).unwrap_or_default();
        if call.has("--files") {
            return;
        }
        if !recursive.is_empty() && !call.has(recursive) {
            return self.reads(files);
        }
        let is_told_where =
            input != Input::Inherited || files.iter().any(|file| file.exact().is_none());
        let paths = files.iter().filter_map(|file| self.path(file)).collect();
        self.effects.push(Effect::Searches {
            paths,
            otherwise: self.dir.clone().filter(|_| !is_told_where),
        });
    }

    fn subcommand(
        &mut self,
        rules: &[Rule],
        command: &str,
        call: &Call,
        words: &[Word],
    ) -> Result<(), Doubt> {
        let [name, arguments @ ..] = words else {
            // Alone, a group prints its help or a list, except this one.
            return if command == "git stash" {
                Err(Doubt::Command(command.into()))
            } else {
                Ok(())
            };
        };
        let outer = self.dir.clone();
        for dir in call.values("-C") {
            self.dir = self.path(dir);
        }
        let rules = rules.iter().filter(|rule| rule.is_for(&name.text));
        let outcome = self.any_of(
            rules,
            &format!("{command} {}", name.text),
            arguments,
            Input::Inherited,
        );
        self.dir = outer;
        outcome
    }

    fn env(&mut self, mut words: &[Word], input: Input) -> Result<(), Doubt> {
        while let Some((name, value)) = words.first().and_then(|word| word.exact()?.split_once('='))
        {
            if !known::is_harmless_variable(name, &Word::literal(value), true) {
                return Err(Doubt::Variable(name.into()));
            }
            words = &words[1..];
        }
        self.run(words, input);
        Ok(())
    }

    /// Runs `words` with supplied arguments in place of `marker`, or at the end.
    fn supply(&mut self, words: &[Word], marker: Option<&Word>, names: bool) {
        let fill = |word: &Word| match marker {
            Some(marker) if word.text.contains(&marker.text) => {
                Word::supplied(names && !word.text.starts_with('-'))
            }
            _ => word.clone(),
        };
        let appended = (marker.is_none() && !words.is_empty()).then(|| Word::supplied(names));
        self.run(
            &words.iter().map(fill).chain(appended).collect::<Vec<_>>(),
            Input::Other,
        );
    }

    fn find(&mut self, mut words: &[Word]) -> Result<(), Doubt> {
        while let Some(word) = words.split_off_first() {
            let (command, argument) = ("find".to_owned(), word.text.clone());
            if word.may_hide_option() {
                return Err(Doubt::Expansion { command, argument });
            } else if listed(known::FIND_WRITES, &word.text) {
                return Err(Doubt::Argument { command, argument });
            } else if listed(known::FIND_VALUED, &word.text)
                && words.first().is_some_and(is_open_value)
            {
                words = &words[1..];
            } else if listed(known::FIND_RUNS, &word.text) {
                let ends = |at: &usize| {
                    words[*at].text == ";" || (words[*at].text == "+" && words[at - 1].text == "{}")
                };
                let end = (1..words.len()).find(ends).unwrap_or(words.len());
                if words[..end].iter().any(Word::may_hide_option) {
                    return Err(Doubt::Expansion { command, argument });
                }
                self.supply(&words[..end], Some(&Word::literal("{}")), true);
                words = &words[end..];
            }
        }
        Ok(())
    }

    /// Checks the program of sed or awk, and gives back the word that fails.
    fn program<'w>(
        &mut self,
        call: &'w Call,
        only_prints: fn(&str) -> bool,
    ) -> Result<(), &'w Word> {
        let mut parts = call.values("-e --expression");
        let mut files = call.operands.as_slice();
        if parts.is_empty() {
            parts.extend(files.split_off_first());
        }
        if let Some(part) = parts
            .into_iter()
            .find(|part| !part.exact().is_some_and(only_prints))
        {
            return Err(part);
        }
        self.reads(files);
        Ok(())
    }
}

/// One word that is not known, which is harmless as the value of a test.
fn is_open_value(word: &Word) -> bool {
    word.exact().is_none() && !word.many
}
