//! Holds each action of a command line against the tables, and collects its effects.

use std::path::{Path, PathBuf};

use super::person::{Access, PlanCommand, Unlisted};
use super::rule::{Rule, listed};
use super::syntax::{self, Action, Input, MAX_DEPTH, Word};
use super::{Doubt, Effect, Setting, known, person};
use crate::model::guard::AGENT_MARKERS;

pub struct Judge<'a> {
    line: &'a str,
    setting: Setting<'a>,
    /// Where the current command runs, unless a `cd` went somewhere unknown.
    pub(super) dir: Option<PathBuf>,
    pub(super) effects: Vec<Effect>,
    /// Whether the line may run text that was not followed.
    runs_text: bool,
    /// Whether the line may take an agent's marker out of the environment.
    drops_marker: bool,
    plan_commands: Vec<PlanCommand>,
    depth: usize,
}

impl<'a> Judge<'a> {
    pub fn new(line: &'a str, setting: Setting<'a>) -> Self {
        Self {
            line,
            setting,
            dir: Some(setting.dir.to_owned()),
            effects: Vec::new(),
            runs_text: false,
            drops_marker: false,
            plan_commands: Vec::new(),
            depth: 0,
        }
    }

    pub fn effects(mut self) -> Vec<Effect> {
        self.script(self.line);
        if self.runs_text {
            self.scan(&person::words_of(self.line));
        }

        for PlanCommand { name, access, dir } in self.plan_commands {
            match access {
                Access::Anyone => continue,
                Access::MarkedAgent => {}
                Access::PersonInPlanMode => self.effects.push(Effect::Leaves { verb: name, dir }),
                Access::Person => self.effects.push(Effect::Decides(name)),
                Access::Host => self.effects.push(Effect::Serves(name)),
            }
            if self.drops_marker {
                self.effects.push(Effect::MayDecide(Doubt::Unmarked(name)));
            }
        }
        self.effects
    }

    /// Looks through words that are not followed, for `git plan` commands and a dropped marker.
    fn scan(&mut self, words: &[&str]) {
        let dir = self.dir.as_deref().unwrap_or(self.setting.dir);
        self.plan_commands.extend(person::within(words, dir));
        self.plan_commands.extend(person::aliased(words, dir));
        self.drops_marker |= person::drops_marker(words);
    }

    pub(super) fn script(&mut self, line: &str) {
        self.act(&Action::Subshell(syntax::actions(line, self.setting.home)));
    }

    fn act(&mut self, action: &Action) {
        match action {
            Action::Subshell(actions) => {
                let dir = self.dir.clone();
                actions.iter().for_each(|action| self.act(action));
                self.dir = dir;
            }
            Action::Run { words, input } => self.run(words, *input),
            Action::Set {
                name,
                value,
                exported,
            } => {
                self.drops_marker |= AGENT_MARKERS.contains(&name.as_str());
                if !known::is_harmless_variable(name, value, *exported) {
                    // It may name a program to run, as `EDITOR` does.
                    self.scan(&person::words_of(&value.text));
                    self.doubt(Doubt::Variable(name.clone()), Vec::new());
                }
            }
            Action::ReadFrom(file) => self.effects.extend(self.path(file).map(Effect::Reads)),
            Action::WriteTo(file) => self.write(file),
            Action::Opaque(why) => {
                self.runs_text = true;
                self.doubt(Doubt::Syntax(why.clone()), Vec::new());
            }
        }
    }

    pub(super) fn write(&mut self, file: &Word) {
        match (file.exact(), self.path(file)) {
            (Some(sink), _) if listed(known::SINKS, sink) => {}
            // The `cd` before it may have failed, or not have run.
            (Some(name), Some(path)) => self
                .effects
                .extend([path, self.setting.dir.join(name)].map(Effect::Writes)),
            (_, place) => self.doubt(
                Doubt::Redirection(file.text.clone()),
                place.into_iter().collect(),
            ),
        }
    }

    /// Judges one command, given as its words.
    pub(super) fn run(&mut self, words: &[Word], input: Input) {
        let Some(program) = words.first() else { return };
        let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        self.depth += 1;
        let outcome = self.read_only(words, &texts, input);
        self.depth -= 1;

        let dir = self.dir.as_deref().unwrap_or(self.setting.dir);
        let name = program.text.rsplit('/').next().unwrap_or_default();
        match person::command(&texts, dir) {
            Ok(command) => self.plan_commands.extend(command),
            Err(Unlisted(name)) => self
                .effects
                .push(Effect::MayDecide(Doubt::PlanCommand(name))),
        }
        if outcome.is_err() || texts.contains(&"exec") {
            self.scan(&texts);
            self.runs_text |= program.exact().is_none() || texts.iter().any(|word| runs_text(word));
        } else if name == "env" {
            self.drops_marker |= person::drops_marker(&texts);
        }

        match outcome {
            Err(doubt) => self.doubt(doubt, self.changed_by(name, &words[1..])),
            Ok(()) if matches!(name, "cd" | "pushd" | "popd") => {
                let target = words[1..].iter().find(|word| !word.text.starts_with('-'));
                self.dir = target
                    .filter(|word| word.exact().is_some())
                    .and_then(|word| self.path(word));
            }
            Ok(()) => {}
        }
    }

    fn read_only(&mut self, words: &[Word], texts: &[&str], input: Input) -> Result<(), Doubt> {
        if self.depth > MAX_DEPTH {
            return Err(Doubt::Syntax(format!(
                "it nests more than {MAX_DEPTH} deep"
            )));
        }
        let starts_with = |entry: &String| {
            let entry: Vec<&str> = entry.split_whitespace().collect();
            !entry.is_empty() && texts.starts_with(&entry)
        };
        if self.setting.read_only.iter().any(starts_with) {
            return Ok(());
        }
        let name = words[0]
            .exact()
            .map(trusted_name)
            .ok_or_else(|| Doubt::Command(texts[0].into()))?;
        self.any_of(known::rules(name), name, &words[1..], input)
    }

    /// Passes if one of `rules` allows the call; otherwise gives the objection of the first.
    pub(super) fn any_of<'r>(
        &mut self,
        rules: impl Iterator<Item = &'r Rule>,
        command: &str,
        arguments: &[Word],
        input: Input,
    ) -> Result<(), Doubt> {
        let mut objection = None;
        for rule in rules {
            match self.follow(rule, command, arguments, input) {
                Ok(()) => return Ok(()),
                Err(doubt) => _ = objection.get_or_insert(doubt),
            }
        }
        Err(objection.unwrap_or_else(|| Doubt::Command(command.into())))
    }

    /// The paths that a command which writes plainly aims at.
    fn changed_by(&self, name: &str, arguments: &[Word]) -> Vec<PathBuf> {
        let operands = arguments.iter().filter(|word| !word.text.starts_with('-'));
        let targets: Vec<&Word> = if listed(known::CHANGES_OPERANDS, name) {
            operands.collect()
        } else if listed(known::CHANGES_LAST_OPERAND, name) {
            operands.rev().take(1).collect()
        } else {
            arguments
                .windows(2)
                .filter(|pair| pair[0].text == "-C")
                .map(|pair| &pair[1])
                .collect()
        };
        targets
            .into_iter()
            .filter_map(|word| self.path(word))
            .collect()
    }

    fn doubt(&mut self, doubt: Doubt, mut places: Vec<PathBuf>) {
        places.extend(self.dir.clone());
        self.effects.push(Effect::MayWrite { doubt, places });
    }

    pub(super) fn path(&self, word: &Word) -> Option<PathBuf> {
        let path = Path::new(word.path()?);
        if path.has_root() {
            Some(path.to_owned())
        } else {
            Some(self.dir.as_ref()?.join(path))
        }
    }
}

/// A program's name without its directory, where the directory vouches for it.
fn trusted_name(program: &str) -> &str {
    match program.rsplit_once('/') {
        Some((dir, name)) if listed(known::SYSTEM_DIRS, dir) => name,
        _ => program,
    }
}

fn runs_text(word: &str) -> bool {
    word.starts_with("alias.")
        || word
            .rsplit('/')
            .next()
            .is_some_and(|name| listed(known::RUNS_TEXT, name))
}
