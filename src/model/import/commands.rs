//! Finds the command that proves a task. Plans are full of commands that must fail, never exit or change
//! things, so one is taken only where the source says that it should pass.

use std::collections::HashSet;

use super::document::{Document, LineKind, SourceLine};
use super::note::ImportNotes;
use super::task::SourceTask;
use super::words::Words;
use crate::model::plan::blocks;

const RUNNERS: Words = Words(
    "cargo,go,npm,npx,pnpm,yarn,bun,bunx,deno,node,tsc,vitest,jest,eslint,python,python3,pytest,uv,poetry,tox,ruff,\
     mypy,bundle,rake,rspec,php,composer,phpunit,mvn,gradle,dotnet,swift,xcodebuild,flutter,dart,mix,zig,make,just,\
     ctest,cmake,bazel,bash,sh,cd,test,grep,rg,openspec,terraform,golangci-lint,shellcheck",
);
/// Commands that change something, or that keep running.
const NOT_CHECKS: Words = Words(
    "rm,mv,cp,mkdir,sudo,kill,git,install,i,add,init,update,upgrade,publish,deploy,release,apply,destroy,push,migrate,\
     migration,seed,reset,clean,generate,archive,dev,start,serve,server,runserver,preview,watch,up,write,fix",
);
const TAKE_NAMES: Words = Words("test,pytest,unittest,grep,rg");
const PASSES: Words = Words(
    "pass, passes, passed, passing, green, succeed*, success*, clean exit, cleanly, is clean, exit 0, exits 0, \
     exit code 0, 通过, 通過, 成功, パス, 통과",
);
const NO_FAILURES: Words = Words(
    "no error*, no type error*, no new error*, without error*, zero error*, 0 error*, no failure*, \
     zero failure*, 0 fail*, no warnings or errors, zero failures or errors",
);
const FAILS: Words = Words("fail*, red, error*, not, except, until, keeps, 失败, 失敗, 실패");
const MUST_FAIL: Words = Words("fail, fails, red, non-zero, nonzero, 失败, 失敗, 실패");
const CHECK_LABELS: Words = Words("verify, verification, validate, validation");
const SHELLS: Words = Words(",sh,bash,shell,zsh,console");

/// The commands that should pass when `task` is finished, as one.
pub fn verify(task: &SourceTask, document: &Document, notes: &mut ImportNotes) -> Option<String> {
    let mut taken = Vec::new();
    let mut passing = HashSet::new();
    for mention in task.read(document, mentions) {
        if let Some(why) = mention.objection() {
            notes.skipped(
                mention.line,
                format!("command not taken as `verify`: {why}"),
            );
            // A test is expected to fail and to pass in turn, and the last mention counts.
            if mention.expected == Expected::Failure {
                passing.remove(&mention.command);
            }
        } else if passing.insert(mention.command.clone()) {
            taken.push(mention);
        }
    }
    taken.retain(|mention| passing.remove(&mention.command));

    for mention in &taken {
        notes.guessed(mention.line, "this command became its step's `verify`");
    }
    all_of(taken.into_iter().map(|mention| mention.command).collect())
}

/// Names the commands in `lines` that should pass, but stand outside every task.
pub fn report_strays(lines: &[&SourceLine], document: &Document, notes: &mut ImportNotes) {
    for mention in mentions(lines, document) {
        if mention.objection().is_none() {
            let message = "command not taken as `verify`: it belongs to no step";
            notes.skipped(mention.line, message);
        }
    }
}

/// The commands in `lines`, which are a section of checks. There, one is meant to pass unless its
/// line says that it fails.
pub fn checks(lines: &[&SourceLine], document: &Document) -> Vec<String> {
    let lines: Vec<_> = lines
        .iter()
        .copied()
        .filter(|line| !line.is_blank())
        .collect();

    let mut found = Vec::new();
    for position in 0..lines.len() {
        let Some(code) = code_at(&lines, position, document) else {
            continue;
        };
        let said = NO_FAILURES.removed_from(&what_is_said(code.lead, code.after));
        if is_expectation(code.lead) || MUST_FAIL.occur_in(&said) {
            continue;
        }

        let commands = code
            .texts
            .into_iter()
            .filter(|text| code.is_shell || is_command(text));
        found.extend(commands.filter(|command| !command.is_empty()));
    }
    found
}

/// Joins commands so that each starts in the same folder, and any of them can fail the whole.
fn all_of(mut commands: Vec<String>) -> Option<String> {
    if commands.len() < 2 {
        return commands.pop();
    }

    for command in &mut commands {
        if command.contains(['&', ';', '|']) || command.starts_with("cd ") {
            *command = format!("({command})");
        }
    }
    Some(commands.join(" && "))
}

/// A command that the source names.
struct Mention {
    line: usize,
    command: String,
    expected: Expected,
}

impl Mention {
    /// Why it cannot be a step's `verify`.
    fn objection(&self) -> Option<&'static str> {
        match self.expected {
            Expected::Failure => Some("it is not expected to pass"),
            Expected::Unstated => Some("the source does not say that it should pass"),
            Expected::Success => unfit(&self.command),
        }
    }
}

/// Why `command` is no check, whatever the source says of it.
pub fn unfit(command: &str) -> Option<&'static str> {
    if command.split([';', '&', '|', '(']).any(has_effects) {
        return Some("it may change something, or never exit");
    }

    let has_placeholder = command.contains(['<', '#', '…']) || command.contains(" ...");
    has_placeholder.then_some("it is not ready to run as written")
}

fn has_effects(simple_command: &str) -> bool {
    let words = simple_command.split_whitespace();
    let mut flags = words.clone().filter_map(|word| word.strip_prefix("--"));

    // What follows `test` names tests, as in `cargo test add`.
    let before_names = words.take_while(|word| !TAKE_NAMES.include(word));
    let mut verbs = before_names.flat_map(|word| word.split(':'));
    flags.any(|flag| flag != "release" && NOT_CHECKS.include(flag))
        || verbs.any(|verb| NOT_CHECKS.include(verb))
}

/// What the source says will come of a command.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expected {
    Success,
    Failure,
    Unstated,
}

impl Expected {
    /// Reads the line that introduces the command, and the `Expected:` line that may start `after`.
    fn read(lead: &SourceLine, after: &[&SourceLine]) -> Self {
        let said = what_is_said(lead, after);
        if FAILS.occur_in(&NO_FAILURES.removed_from(&said)) {
            return Self::Failure;
        }

        // "Pass the flag" is not about the outcome.
        let has_object = |rest: &str| {
            [" the ", " a ", " an ", " it ", " through"]
                .iter()
                .any(|next| rest.starts_with(next))
        };
        let passes = label(lead).is_some_and(|name| CHECK_LABELS.include(&name))
            || NO_FAILURES.occur_in(&said)
            || PASSES.followers(&said).any(|rest| !has_object(rest));
        if passes {
            Self::Success
        } else {
            Self::Unstated
        }
    }
}

/// The words of `lead` and of the `Expected:` line that may start `after`, in lower case.
fn what_is_said(lead: &SourceLine, after: &[&SourceLine]) -> String {
    let lead_words = if lead.is_words() {
        lead.prose()
    } else {
        String::new()
    };
    format!("{lead_words}\n{}", expectation(after)).to_lowercase()
}

fn mentions(lines: &[&SourceLine], document: &Document) -> Vec<Mention> {
    let lines: Vec<_> = lines
        .iter()
        .copied()
        .filter(|line| !line.is_blank())
        .collect();

    let mut found = Vec::new();
    for (position, line) in lines.iter().enumerate() {
        let Some(FoundCode {
            lead,
            mut texts,
            after,
            ..
        }) = code_at(&lines, position, document)
        else {
            continue;
        };
        if line.is_words() && is_expectation(lead) {
            continue;
        }

        let is_told_to_run = texts.len() == 1 && label(lead).is_some_and(|name| name == "run");
        texts.retain(|text| !text.is_empty() && (is_told_to_run || is_command(text)));
        if texts.is_empty() {
            continue;
        }

        let expected = Expected::read(lead, after);
        for command in texts {
            found.push(Mention {
                line: line.number,
                command,
                expected,
            });
        }
    }
    found
}

/// A shell block, or a line's inline code, with the lines around it.
struct FoundCode<'a> {
    /// The line that introduces it.
    lead: &'a SourceLine<'a>,
    texts: Vec<String>,
    /// Whether it is a block that names a shell as its language.
    is_shell: bool,
    after: &'a [&'a SourceLine<'a>],
}

/// The code that starts on the line at `position`.
fn code_at<'a>(
    lines: &'a [&'a SourceLine<'a>],
    position: usize,
    document: &Document,
) -> Option<FoundCode<'a>> {
    let line = lines[position];

    if let LineKind::Code(block) = line.kind
        && position > 0
        && lines[position - 1].kind != line.kind
    {
        let block = &document.code[block];
        if !SHELLS.include(&block.language) {
            return None;
        }
        let length = lines[position..]
            .iter()
            .take_while(|later| later.kind == line.kind)
            .count();
        return Some(FoundCode {
            lead: lines[position - 1],
            texts: vec![script(&block.text)],
            is_shell: !block.language.is_empty(),
            after: &lines[position + length..],
        });
    }

    if line.spans.is_empty() {
        return None;
    }
    Some(FoundCode {
        lead: line,
        texts: line
            .spans
            .iter()
            .map(|(_, code)| code.trim().to_owned())
            .collect(),
        is_shell: false,
        after: &lines[position + 1..],
    })
}

fn is_expectation(line: &SourceLine) -> bool {
    label(line).is_some_and(|name| name.starts_with("expect"))
}

/// What an `Expected:` line at the start of `lines` says. It may say it on the line below.
fn expectation(lines: &[&SourceLine]) -> String {
    let Some(first) = lines.first().filter(|line| is_expectation(line)) else {
        return String::new();
    };

    let is_bare = first.text.trim_end_matches(['*', ' ']).ends_with(':');
    match lines.get(1) {
        Some(second) if is_bare => format!("{}\n{}", first.text, second.text),
        _ => first.text.to_owned(),
    }
}

/// The words before a line's first colon, in lower case.
fn label(line: &SourceLine) -> Option<String> {
    let text = match line.checkbox {
        Some(checkbox) => checkbox.text,
        None => blocks::after_marker(line.text),
    };

    let (name, _) = text.split_once([':', '：'])?;
    Some(name.trim_matches(['*', '_', ' ']).to_lowercase())
}

fn is_command(code: &str) -> bool {
    let mut words = code
        .split_whitespace()
        .skip_while(|word| word.contains('='));
    let program = words.next().unwrap_or_default();
    let has_arguments = words.next().is_some();

    if program.starts_with("./") || program.contains("bin/") {
        return has_arguments || program.ends_with(".sh");
    }
    RUNNERS.each().any(|runner| runner == program) && (has_arguments || program == "pytest")
}

/// A block's commands as one line, without prompts or comments.
fn script(block: &str) -> String {
    let joined = block.replace("\\\n", " ");
    let has_prompts = joined.trim_start().starts_with("$ ");
    let prompt = if has_prompts { "$ " } else { "" };

    let commands: Vec<_> = joined
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .filter_map(|line| line.strip_prefix(prompt))
        .collect();
    commands.join(" && ")
}
