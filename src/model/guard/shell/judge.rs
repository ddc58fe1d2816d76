//! Looks each operation of a command line up in the tables, and collects its effects.

use std::path::{Path, PathBuf};

use super::call::{Call, file_name};
use super::effect::{ChangeKind, PathChange, ShellDoubt, ShellEffect, Tampering};
use super::known::{cmdlets, writes};
use super::person::{self, CommandAccess, PlanCommand, Unlisted};
use super::powershell_command::{Argument, Command};
use super::usage::{Arguments, Operands, Usage, listed};
use super::{changes, known, powershell, sed, sql, tampering};
use crate::model::shell::{self, MAX_DEPTH, Operation, Stdin, SyntaxError, Word};

/// Room for the largest plan in a here-document.
const MAX_LINE: usize = 2 << 20;

/// Where a command line starts, and what the team and the person add to the tables.
#[derive(Clone, Copy, Debug)]
pub struct ShellContext<'a> {
    pub dir: &'a Path,
    pub home: Option<&'a Path>,
    /// The variables that mark a command as an agent's.
    pub markers: &'a [&'a str],
    /// Commands that count as read-only, each given by its first words.
    pub read_only: &'a [String],
}

/// Everything that `line` could do, on any path through it.
pub fn effects(line: &str, setting: ShellContext) -> Vec<ShellEffect> {
    judge(line, setting, Judge::script)
}

/// Whether `line`, run in `dir`, is known to change no working file. A line that would take longer
/// to follow than the files take to look at is not followed.
pub fn only_reads(line: &str, dir: &Path) -> bool {
    let setting = ShellContext {
        dir,
        home: None,
        markers: &[],
        read_only: &[],
    };
    !shell::may_be_slow(line) && effects(line, setting).iter().all(ShellEffect::only_reads)
}

/// As [`effects`], for a line of PowerShell.
pub fn powershell_effects(line: &str, setting: ShellContext) -> Vec<ShellEffect> {
    judge(line, setting, Judge::powershell)
}

fn judge<'a>(
    line: &'a str,
    setting: ShellContext<'a>,
    follow: fn(&mut Judge<'a>, &str),
) -> Vec<ShellEffect> {
    let mut judge = Judge {
        line,
        setting,
        dir: Some(setting.dir.to_owned()),
        depth: 0,
        effects: Vec::new(),
        plan_commands: Vec::new(),
        runs_text: false,
        drops_marker: false,
    };

    if line.len() > MAX_LINE {
        judge.cannot_follow(format!("it is over {} MiB", MAX_LINE >> 20));
    } else {
        follow(&mut judge, line);
    }
    if judge.runs_text {
        judge.scan(&person::words_of(line));
    }
    judge.finish()
}

struct Judge<'a> {
    line: &'a str,
    setting: ShellContext<'a>,
    /// Where the current command runs, unless a `cd` went somewhere unknown.
    dir: Option<PathBuf>,
    /// How many wrappers the current command is inside.
    depth: usize,
    effects: Vec<ShellEffect>,
    /// Judged last, since a marker may be dropped anywhere on the line.
    plan_commands: Vec<PlanCommand>,
    /// Whether the line may run text that was not followed.
    runs_text: bool,
    /// Whether the line may take an agent's marker out of the environment.
    drops_marker: bool,
}

// Operations.
impl Judge<'_> {
    fn script(&mut self, line: &str) {
        let operations = shell::operations(line, self.setting.home, known::prints_names);
        self.subshell(&operations);
    }

    fn subshell(&mut self, operations: &[Operation]) {
        let outer_dir = self.dir.clone();
        for operation in operations {
            self.operation(operation);
        }
        self.dir = outer_dir;
    }

    fn operation(&mut self, operation: &Operation) {
        match operation {
            Operation::Subshell(operations) => self.subshell(operations),
            Operation::Run {
                words,
                stdin,
                start,
            } => {
                let before = self.effects.len();
                self.run(words, *stdin);
                if let Some(start) = *start {
                    self.note_confinable(&words[0], start, before);
                }
            }
            Operation::Set {
                name,
                value,
                exported,
            } => self.set(name, value, *exported),
            Operation::ReadFrom(file) => {
                self.effects.extend(self.path(file).map(ShellEffect::Reads))
            }
            Operation::WriteTo(file) => self.write(file),
            Operation::Opaque(why) => {
                self.runs_text = true;
                self.cannot_follow(why.clone());
            }
        }
    }

    /// Records whether `program`, whose effects are those after the first `before`, could go to the
    /// sandbox alone.
    fn note_confinable(&mut self, program: &Word, start: usize, before: usize) {
        let own = &self.effects[before..];
        let is_unknown = own
            .iter()
            .any(|effect| matches!(effect, ShellEffect::MayWrite { .. }));

        if is_unknown
            && self.depth == 0
            && !own.contains(&ShellEffect::Unconfinable)
            && !listed(known::BUILTINS, &program.text)
            && let Some(dir) = self.dir.clone()
        {
            self.effects.push(ShellEffect::Confinable { start, dir });
        }
    }

    fn cannot_follow(&mut self, why: String) {
        self.may_write(ShellDoubt::Syntax(why), Vec::new());
        self.effects.push(ShellEffect::Unconfinable);
    }

    fn set(&mut self, name: &str, value: &Word, exported: bool) {
        self.drops_marker |= self.setting.markers.contains(&name);
        if known::is_harmless_variable(name, value, exported) {
            return;
        }

        // The value may be a command to run, as that of `EDITOR` is.
        self.scan(&person::words_of(&value.text));
        self.may_write(ShellDoubt::Variable(name.to_owned()), Vec::new());
    }

    fn write(&mut self, file: &Word) {
        if !file.exact().is_some_and(|name| listed(known::SINKS, name)) {
            self.create(file);
            self.change(file, ChangeKind::Write);
        }
    }

    /// Records that a file or a directory is made.
    fn create(&mut self, file: &Word) {
        match (file.exact(), self.path(file)) {
            (Some(name), Some(path)) => {
                // A `cd` before it may have failed, or not have run.
                let without_cd = self.setting.dir.join(name);
                let depends_on_cd = without_cd != path;

                self.effects.push(ShellEffect::Writes(path));
                if depends_on_cd {
                    self.effects.push(ShellEffect::MayWrite {
                        doubt: ShellDoubt::AfterCd(name.to_owned()),
                        places: vec![without_cd],
                    });
                }
            }
            (_, place) => {
                self.aim(None, file);
                let doubt = ShellDoubt::Redirection(file.text.clone());
                self.may_write(doubt, Vec::from_iter(place));
            }
        }
    }

    /// Judges one command, given as its words.
    fn run(&mut self, words: &[Word], stdin: Stdin) {
        let [program, arguments @ ..] = words else {
            return;
        };
        let name = file_name(&program.text);
        let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();

        self.depth += 1;
        let verdict = self.check_read_only(words, &texts, stdin);
        self.depth -= 1;

        self.note_plan_command(&texts);
        // A command that was not followed may be a wrapper, and `git plan exec` is one.
        let is_unfollowed = verdict.is_err() || texts.contains(&"exec");
        if is_unfollowed {
            self.scan(&texts);
            self.runs_text |= program.exact().is_none() || texts.iter().any(|word| runs_text(word));
        } else if name == "env" {
            self.drops_marker |= person::drops_marker(&texts, self.setting.markers);
        }

        // On a forge, a comment can approve. Its text may come from anywhere on the line.
        if verdict.is_err()
            && listed(known::FORGE_CLIENTS, name)
            && self.line.contains("/plan approve")
        {
            self.effects.push(ShellEffect::Decides("approve"));
        }
        if writes::is_client(&texts) {
            self.effects.push(ShellEffect::Unconfinable);
        }
        match verdict {
            Err(doubt) => {
                self.note_aims(words);
                self.may_write(doubt, self.targets(name, arguments));
            }
            Ok(()) if matches!(name, "cd" | "pushd" | "popd") => self.change_dir(arguments),
            Ok(()) => {}
        }
        if is_unfollowed && let Some(call) = Call::read(words, changes::PROGRAMS) {
            self.note_changes(&call);
        }
    }

    /// Records what the command `words` is there to change, if it is a known writer.
    fn note_aims(&mut self, words: &[Word]) {
        let Some(call) = Call::read(words, changes::PROGRAMS) else {
            return;
        };

        let (command, files) = match writes::writer(words) {
            Some(command) => {
                let dir = call
                    .dirs
                    .last()
                    .map_or(Word::literal("."), |&dir| dir.clone());
                (command, vec![dir])
            }
            None if call.is_git => return,
            None => {
                let changes = changes::changed_files(&call).into_iter();
                (
                    call.name.to_owned(),
                    changes.map(|(file, _)| file).collect(),
                )
            }
        };

        for file in &files {
            self.aim(Some(&command), file);
        }
    }

    /// Records that `file` is to be changed, by `command` or else by being written to.
    fn aim(&mut self, command: Option<&str>, file: &Word) {
        // A variable may well hold a temporary file.
        if !file.text.starts_with('$')
            && let Some(target) = self.path(&Word::literal(&file.text))
        {
            let command = command.map(str::to_owned);
            self.effects.push(ShellEffect::AimsAt { command, target });
        }
    }

    /// Records the files, refs and settings that `call` plainly changes.
    fn note_changes(&mut self, call: &Call) {
        let outer_dir = self.dir.clone();
        for dir in &call.dirs {
            self.dir = self.path(dir);
        }

        for (file, kind) in changes::changed_files(call) {
            self.change(&file, kind);
        }
        if let Some(how) = tampering::tampering(call, self.line) {
            // The user's settings reach the agent's own repository from anywhere.
            let dir = self
                .dir
                .as_deref()
                .filter(|_| !call.has("--global --system"));
            let dir = dir.unwrap_or(self.setting.dir).to_owned();
            self.effects.push(ShellEffect::Tampers { how, dir });
        }
        self.dir = outer_dir;
    }

    fn change(&mut self, file: &Word, kind: ChangeKind) {
        let (start, rest) = file.text.split_once('/').unwrap_or((&file.text, ""));
        let path = match start {
            "$HOME" | "${HOME}" => self.setting.home.map(|home| home.join(rest)),
            "$PWD" | "${PWD}" => self.dir.as_ref().map(|dir| dir.join(rest)),
            _ => self.path(&Word::literal(&file.text)),
        };

        if let Some(path) = path.filter(|_| !file.text.is_empty()) {
            self.effects.push(ShellEffect::Changes(PathChange {
                path,
                kind,
                is_pattern: file.exact().is_none(),
            }));
        }
    }

    fn change_dir(&mut self, arguments: &[Word]) {
        let target = arguments.iter().find(|word| !word.text.starts_with('-'));
        self.dir = match target {
            Some(word) if word.exact().is_some() => self.path(word),
            _ => None,
        };
    }

    /// The paths that a command which writes plainly aims at.
    fn targets(&self, name: &str, arguments: &[Word]) -> Vec<PathBuf> {
        let operands = arguments.iter().filter(|word| !word.text.starts_with('-'));
        let targets: Vec<&Word> = if listed(known::CHANGES_OPERANDS, name) {
            operands.collect()
        } else if listed(known::CHANGES_LAST_OPERAND, name) {
            operands.rev().take(1).collect()
        } else {
            let dir_options = arguments.windows(2).filter(|pair| pair[0].text == "-C");
            dir_options.map(|pair| &pair[1]).collect()
        };
        self.paths(&targets)
    }

    fn may_write(&mut self, doubt: ShellDoubt, mut places: Vec<PathBuf>) {
        places.extend(self.dir.clone());
        self.effects.push(ShellEffect::MayWrite { doubt, places });
    }

    fn path(&self, word: &Word) -> Option<PathBuf> {
        let path = Path::new(word.path()?);
        if path.has_root() {
            return Some(path.to_owned());
        }
        Some(self.dir.as_ref()?.join(path))
    }

    fn paths(&self, words: &[&Word]) -> Vec<PathBuf> {
        words.iter().filter_map(|word| self.path(word)).collect()
    }
}

// PowerShell.
impl Judge<'_> {
    fn powershell(&mut self, line: &str) {
        self.effects.push(ShellEffect::Unconfinable);
        let Some(commands) = powershell::commands(line) else {
            self.runs_text = true;
            self.cannot_follow("it uses more of PowerShell than is known to only read".into());
            return;
        };
        for command in &commands {
            self.cmdlet(command);
        }
    }

    fn cmdlet(&mut self, command: &Command) {
        let name = command.name.to_ascii_lowercase();
        let program = name.trim_end_matches(".exe").trim_end_matches(".cmd");

        let mut words = vec![Word::literal(&command.name)];
        words.extend(command.arguments.iter().map(|argument| match argument {
            Argument::Literal(text) => Word::literal(text),
            Argument::Computed(_) | Argument::Block => Word::computed(argument.text()),
        }));
        let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        let is_program = listed(cmdlets::PROGRAMS, program)
            || listed(cmdlets::PROGRAMS, &name)
            || self.is_allowed(&texts);

        if listed(cmdlets::READERS, &name) {
            let files = texts[1..].iter().flat_map(|list| list.split(','));
            let files: Vec<Word> = files
                .map(|file| Word::literal(file.trim_matches([' ', '\'', '"'])))
                .collect();
            self.read(&Vec::from_iter(&files));
        } else if listed(cmdlets::CHANGE_DIRECTORY, &name) {
            self.change_dir(&words[1..]);
        } else if is_program && !cmdlets::may_be_misread(program, &command.arguments) {
            if name != program {
                words[0] = Word::literal(program);
            }
            self.run(&words, Stdin::Other);
        } else if !cmdlets::only_prints(&name, &command.arguments) {
            self.runs_text = true;
            let operands = words[1..].iter().filter(|word| !word.text.starts_with('-'));
            let places = self.paths(&Vec::from_iter(operands));
            self.may_write(ShellDoubt::Command(command.name.clone()), places);
        }
    }
}

// `git plan` commands.
impl Judge<'_> {
    fn note_plan_command(&mut self, words: &[&str]) {
        let dir = self.dir.as_deref().unwrap_or(self.setting.dir);
        match person::command(words, dir) {
            Ok(command) => self.plan_commands.extend(command),
            Err(Unlisted(name)) => self.effects.push(ShellEffect::RunsUnknown(name)),
        }
    }

    /// Looks through words that are not followed, for `git plan` commands and a dropped marker.
    fn scan(&mut self, words: &[&str]) {
        let dir = self.dir.as_deref().unwrap_or(self.setting.dir);
        self.plan_commands.extend(person::within(words, dir));
        self.plan_commands.extend(person::aliased(words, dir));
        self.drops_marker |= person::drops_marker(words, self.setting.markers);
    }

    fn finish(self) -> Vec<ShellEffect> {
        let mut effects = self.effects;
        for PlanCommand { name, access, dir } in self.plan_commands {
            let leaves = ShellEffect::Leaves {
                verb: name,
                dir: dir.clone(),
            };
            let tampers = ShellEffect::Tampers {
                how: Tampering::Command(name),
                dir,
            };
            match access {
                CommandAccess::Anyone => continue,
                CommandAccess::SettingUp => {
                    effects.push(tampers);
                    continue;
                }
                CommandAccess::MarkedAgent => {}
                CommandAccess::Leaving => effects.push(leaves),
                CommandAccess::Removing => effects.extend([leaves, tampers]),
                CommandAccess::Deciding => effects.push(ShellEffect::Decides(name)),
                CommandAccess::Administering => effects.push(ShellEffect::Administers(name)),
                CommandAccess::Host => effects.push(ShellEffect::Serves(name)),
            }
            if self.drops_marker {
                effects.push(ShellEffect::RunsUnmarked(name));
            }
        }
        effects
    }
}

// Read-only commands, and the files, scripts and further commands that their operands name.
impl Judge<'_> {
    fn check_read_only(
        &mut self,
        words: &[Word],
        texts: &[&str],
        stdin: Stdin,
    ) -> Result<(), ShellDoubt> {
        if self.depth > MAX_DEPTH {
            return Err(ShellDoubt::Syntax(SyntaxError::TooDeep.to_string()));
        }

        if self.is_allowed(texts) {
            return Ok(());
        }

        let Some(program) = words[0].exact() else {
            return Err(ShellDoubt::Command(texts[0].to_owned()));
        };
        let name = known::table_name(program);
        self.follow_any(known::usages(name), name, &words[1..], stdin)
    }

    /// Whether the team or the person has listed the command as read-only.
    fn is_allowed(&self, texts: &[&str]) -> bool {
        self.setting.read_only.iter().any(|entry| {
            let first_words: Vec<&str> = entry.split_whitespace().collect();
            !first_words.is_empty() && texts.starts_with(&first_words)
        })
    }

    /// Passes if one of `usages` allows the call. Otherwise it gives the doubt of the first.
    fn follow_any<'u>(
        &mut self,
        usages: impl Iterator<Item = &'u Usage>,
        command: &str,
        words: &[Word],
        stdin: Stdin,
    ) -> Result<(), ShellDoubt> {
        let mut first_doubt = None;
        for usage in usages {
            match self.follow(usage, command, words, stdin) {
                Ok(()) => return Ok(()),
                Err(doubt) => first_doubt = first_doubt.or(Some(doubt)),
            }
        }
        Err(first_doubt.unwrap_or_else(|| ShellDoubt::Command(command.to_owned())))
    }

    /// Checks the `words` after `command` against one usage, and records what they read and run.
    fn follow(
        &mut self,
        usage: &Usage,
        command: &str,
        words: &[Word],
        stdin: Stdin,
    ) -> Result<(), ShellDoubt> {
        let arguments = usage.admit(command, words)?;
        let operands = arguments.operands.as_slice();
        // The operands as one slice, for the kinds whose options end at the first operand.
        let tail = &words[words.len() - operands.len()..];

        for file in arguments.values(usage.outputs) {
            if file.text != "-" {
                self.write(file);
            }
        }

        match usage.operands {
            Operands::Text | Operands::Format => {}
            Operands::Files => self.read(operands),
            Operands::Outputs => {
                for file in operands {
                    self.write(file);
                }
            }
            Operands::Folders => {
                // `mkdir -p new/../..` makes `new` on its way.
                if let Some(word) = operands.iter().find(|word| word.text.contains("..")) {
                    return Err(ShellDoubt::argument(command, word));
                }
                for folder in operands {
                    self.create(folder);
                }
            }
            Operands::Containing(part) => {
                if let Some(word) = operands.iter().find(|word| !word.start().contains(part)) {
                    return Err(ShellDoubt::argument(command, word));
                }
            }
            Operands::Search(recursive) => self.search(&arguments, recursive, stdin),
            Operands::Subcommand(usages) => self.subcommand(usages, command, &arguments, tail)?,
            Operands::Command(skipped) => {
                if let Some(word) = tail.iter().take(skipped).find(|word| word.may_split) {
                    return Err(ShellDoubt::argument(command, word));
                }
                self.run(tail.get(skipped..).unwrap_or_default(), stdin);
            }
            Operands::Env => self.env(tail, stdin)?,
            Operands::Xargs => {
                let placeholder = arguments.values("-I").first().copied();
                self.run_supplied(tail, placeholder, stdin == Stdin::Names);
            }
            Operands::Shell => self.inner_shell(command, tail, Self::script)?,
            Operands::PowerShell => {
                // Windows takes the quotes out on the way.
                if let Some(word) = tail.iter().find(|word| word.text.contains('"')) {
                    return Err(ShellDoubt::argument(command, word));
                }
                self.elsewhere(command, |judge| {
                    judge.inner_shell(command, tail, Self::powershell)
                })?;
            }
            Operands::Remote => {
                let line = tail.get(1..).unwrap_or_default();
                // ssh also takes options after the host.
                if let Some(word) = line.iter().find(|word| word.text.starts_with('-')) {
                    return Err(ShellDoubt::argument(command, word));
                }
                self.elsewhere(command, |judge| {
                    judge.inner_shell(command, line, Self::script)
                })?;
            }
            Operands::InPod => self.in_pod(command, tail)?,
            Operands::Sql(options) => {
                let is_query = |word: &&Word| word.exact().is_some_and(sql::only_queries);
                if let Some(word) = arguments
                    .values(options)
                    .into_iter()
                    .find(|word| !is_query(word))
                {
                    return Err(ShellDoubt::argument(command, word));
                }
            }
            Operands::Find => self.find(words)?,
            Operands::Sed => self.filter_program(command, &arguments, sed::only_prints)?,
            Operands::Awk => self.filter_program(command, &arguments, known::awk_only_prints)?,
        }
        Ok(())
    }

    fn read(&mut self, files: &[&Word]) {
        for file in files {
            let Some(name) = file.exact() else {
                self.effects.push(ShellEffect::Searches {
                    paths: self.paths(&[file]),
                    otherwise: None,
                });
                continue;
            };
            self.effects.extend(self.path(file).map(ShellEffect::Reads));

            // git names a file in a commit as `rev:path`.
            if let Some((_, in_commit)) = name.split_once(':') {
                let path = self.path(&Word::literal(in_commit));
                self.effects.extend(path.map(ShellEffect::Reads));
            }
        }
    }

    fn search(&mut self, arguments: &Arguments, recursive: &str, stdin: Stdin) {
        // This lists names, and reads no file.
        if arguments.has("--files") {
            return;
        }

        let mut files = arguments.operands.as_slice();
        if !arguments.has("-e -f --regexp --file") {
            let _pattern = files.split_off_first();
        }
        if !recursive.is_empty() && !arguments.has(recursive) {
            self.read(files);
            return;
        }

        let may_search_here =
            stdin == Stdin::Inherited && files.iter().all(|file| file.exact().is_some());
        self.effects.push(ShellEffect::Searches {
            paths: self.paths(files),
            otherwise: self.dir.clone().filter(|_| may_search_here),
        });
    }

    fn subcommand(
        &mut self,
        usages: &[Usage],
        command: &str,
        arguments: &Arguments,
        words: &[Word],
    ) -> Result<(), ShellDoubt> {
        let [name, rest @ ..] = words else {
            // Without a subcommand, most groups print their help or a list.
            if listed(
                known::ACT_ALONE,
                command.rsplit(' ').next().unwrap_or(command),
            ) {
                return Err(ShellDoubt::Command(command.to_owned()));
            }
            return Ok(());
        };

        if name.exact().is_none() {
            return Err(ShellDoubt::expansion(command, name));
        }

        let outer_dir = self.dir.clone();
        for dir in arguments.values("-C") {
            self.dir = self.path(dir);
        }

        let usages = usages.iter().filter(|usage| usage.is_for(&name.text));
        let command = format!("{command} {}", name.text);
        let verdict = self.follow_any(usages, &command, rest, Stdin::Inherited);
        self.dir = outer_dir;
        verdict
    }

    fn env(&mut self, mut words: &[Word], stdin: Stdin) -> Result<(), ShellDoubt> {
        while let [word, rest @ ..] = words
            && let Some((name, value)) = word.exact().and_then(|text| text.split_once('='))
        {
            if !known::is_harmless_variable(name, &Word::literal(value), true) {
                return Err(ShellDoubt::Variable(name.to_owned()));
            }
            words = rest;
        }

        self.run(words, stdin);
        Ok(())
    }

    fn inner_shell(
        &mut self,
        command: &str,
        operands: &[Word],
        follow: fn(&mut Self, &str),
    ) -> Result<(), ShellDoubt> {
        let Some(word) = operands.first() else {
            return Err(ShellDoubt::Command(command.to_owned()));
        };
        let line = word
            .exact()
            .ok_or_else(|| ShellDoubt::argument(command, word))?;
        follow(self, line);
        Ok(())
    }

    /// Follows what `command` runs on another machine or in another language. Its paths mean
    /// nothing here, so it may not even write scratch files.
    fn elsewhere(
        &mut self,
        command: &str,
        follow: impl FnOnce(&mut Self) -> Result<(), ShellDoubt>,
    ) -> Result<(), ShellDoubt> {
        let outer_dir = self.dir.clone();
        let before = self.effects.len();
        follow(self)?;
        self.dir = outer_dir;

        let inner = self.effects.split_off(before);
        if !inner.iter().all(ShellEffect::only_reads) {
            return Err(ShellDoubt::Command(command.to_owned()));
        }
        self.effects.extend(
            inner
                .into_iter()
                .filter(|effect| *effect == ShellEffect::Unconfinable),
        );
        Ok(())
    }

    /// Judges `POD [OPTIONS] -- COMMAND`.
    fn in_pod(&mut self, command: &str, words: &[Word]) -> Result<(), ShellDoubt> {
        let Some(dashes) = words.iter().position(|word| word.exact() == Some("--")) else {
            return Err(ShellDoubt::Command(command.to_owned()));
        };
        known::POD.admit(command, &words[..dashes])?;

        self.elsewhere(command, |judge| {
            judge.run(&words[dashes + 1..], Stdin::Other);
            Ok(())
        })
    }

    /// Runs `words` with supplied arguments in place of `placeholder`, or else at the end.
    fn run_supplied(&mut self, words: &[Word], placeholder: Option<&Word>, only_names: bool) {
        let mut words = words.to_vec();
        if let Some(placeholder) = placeholder {
            for word in &mut words {
                if word.text.contains(&placeholder.text) {
                    *word = Word::supplied(only_names && !word.text.starts_with('-'));
                }
            }
        } else if !words.is_empty() {
            words.push(Word::supplied(only_names));
        }

        self.run(&words, Stdin::Other);
    }

    fn find(&mut self, mut words: &[Word]) -> Result<(), ShellDoubt> {
        while let Some(word) = words.split_off_first() {
            if word.may_hide_option() {
                return Err(ShellDoubt::expansion("find", word));
            }
            if listed(known::FIND_WRITES, &word.text) {
                return Err(ShellDoubt::argument("find", word));
            }

            if listed(known::FIND_VALUED, &word.text) {
                // One unknown word is harmless as the value of a test.
                if let [value, rest @ ..] = words
                    && value.exact().is_none()
                    && !value.may_split
                {
                    words = rest;
                }
            } else if listed(known::FIND_RUNS, &word.text) {
                let (command, rest) = words.split_at(exec_length(words));
                if command.iter().any(Word::may_hide_option) {
                    return Err(ShellDoubt::expansion("find", word));
                }
                self.run_supplied(command, Some(&Word::literal("{}")), true);
                words = rest;
            }
        }
        Ok(())
    }

    /// Checks the program that sed or awk is given, and records the files that it reads.
    fn filter_program(
        &mut self,
        command: &str,
        arguments: &Arguments,
        only_prints: fn(&str) -> bool,
    ) -> Result<(), ShellDoubt> {
        let mut programs = arguments.values("-e --expression");
        let mut files = arguments.operands.as_slice();
        if programs.is_empty() {
            programs.extend(files.split_off_first());
        }

        for program in programs {
            if !program.exact().is_some_and(only_prints) {
                return Err(ShellDoubt::argument(command, program));
            }
        }
        self.read(files);
        Ok(())
    }
}

/// How many of the words after `find -exec` are its command, which ends at `;` or at `{} +`.
fn exec_length(words: &[Word]) -> usize {
    let end = words
        .windows(2)
        .position(|pair| pair[1].text == ";" || (pair[0].text == "{}" && pair[1].text == "+"));
    end.map_or(words.len(), |at| at + 1)
}

/// Whether `word` is an interpreter, or defines a git alias.
fn runs_text(word: &str) -> bool {
    listed(known::RUNS_TEXT, file_name(word)) || word.starts_with("alias.")
}
