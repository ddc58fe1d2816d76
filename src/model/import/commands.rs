//! Finds the command that proves a task. Plans are full of commands that must fail, never exit or change
//! things, so one is taken only where the source says that it should pass.

use std::collections::HashSet;

use super::document::{Document, Kind, Line};
use super::note::Notes;
use super::task::Task;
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
const PASSES: Words = Words(
    "pass, passes, passed, passing, green, succeed*, success*, clean exit, cleanly, is clean, exit 0, exits 0, \
     exit code 0, 通过, 通過, 成功, パス, 통과",
);
const NO_FAILURES: Words = Words(
    "no error*, no type error*, no new error*, without error*, zero error*, 0 error*, no failure*, \
     zero failure*, 0 fail*, no warnings or errors, zero failures or errors",
);
const FAILS: Words = Words("fail*, red, error*, not, except, until, keeps, 失败, 失敗, 실패");
const CHECK_LABELS: Words = Words("verify, verification, validate, validation");
const SHELLS: Words = Words(",sh,bash,shell,zsh,console");

/// The commands that should pass when `task` is finished, as one.
pub fn verify(task: &Task, document: &Document, notes: &mut Notes) -> Option<String> {
    let (mut mentioned, mut standing) = (Vec::new(), HashSet::new());
    for Mention {
        line,
        command,
        claim,
    } in task.read(document, mentions)
    {
        if let Some(why) = objection(&command, claim) {
            notes.skipped(line, format!("command not taken as `verify`: {why}"));
            // A test is seen to fail and to pass in turn: the last word on it counts.
            if claim == Claim::Fails {
                standing.remove(&command);
            }
        } else if standing.insert(command.clone()) {
            mentioned.push((line, command));
        }
    }
    mentioned.retain(|(_, command)| standing.remove(command));
    for (line, _) in &mentioned {
        notes.guessed(*line, "this command became its step's `verify`");
    }
    all_of(mentioned.into_iter().map(|(_, command)| command).collect())
}

/// Names the commands that should pass but stand outside every task, on the lines that are `left`.
pub fn report_strays(document: &Document, left: &[bool], notes: &mut Notes) {
    let lines: Vec<_> = document
        .lines
        .iter()
        .zip(left)
        .filter(|(_, left)| **left)
        .map(|(line, _)| line)
        .collect();
    for mention in mentions(&lines, document)
        .iter()
        .filter(|mention| objection(&mention.command, mention.claim).is_none())
    {
        notes.skipped(
            mention.line,
            "command not taken as `verify`: it belongs to no step",
        );
    }
}

/// Joins commands so that each starts in the same folder, and any of them can fail the whole.
fn all_of(mut commands: Vec<String>) -> Option<String> {
    if commands.len() < 2 {
        return commands.pop();
    }
    let apart = |command: String| {
        if command.contains(['&', ';', '|']) || command.starts_with("cd ") {
            format!("({command})")
        } else {
            command
        }
    };
    Some(
        commands
            .into_iter()
            .map(apart)
            .collect::<Vec<_>>()
            .join(" && "),
    )
}

struct Mention {
    line: usize,
    command: String,
    claim: Claim,
}

/// What the source says will come of a command.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Claim {
    Passes,
    Fails,
    Nothing,
}

impl Claim {
    /// Reads the line that introduces the command, and the `Expected:` line after it.
    fn of(lead: &Line, expected: &str) -> Self {
        let own = if lead.is_words() {
            lead.prose()
        } else {
            String::new()
        };
        let said = format!("{own}\n{expected}").to_lowercase();
        // One can also pass a flag.
        let has_object = |rest: &str| {
            [" the ", " a ", " an ", " it ", " through"]
                .iter()
                .any(|next| rest.starts_with(next))
        };
        let passes = label(lead).is_some_and(|name| CHECK_LABELS.include(&name))
            || NO_FAILURES.occur_in(&said)
            || PASSES.followers(&said).any(|rest| !has_object(rest));
        if FAILS.occur_in(&NO_FAILURES.removed_from(&said)) {
            Self::Fails
        } else if passes {
            Self::Passes
        } else {
            Self::Nothing
        }
    }
}

fn objection(command: &str, claim: Claim) -> Option<&'static str> {
    let mut words = command
        .split([' ', ':', ';', '&', '('])
        .map(|word| word.strip_prefix("--").unwrap_or(word));
    match claim {
        Claim::Fails => Some("it is not expected to pass"),
        Claim::Nothing => Some("the source does not say that it should pass"),
        Claim::Passes if words.any(|word| NOT_CHECKS.include(word)) => {
            Some("it may change something, or never exit")
        }
        Claim::Passes if command.contains(['<', '#', '…']) || command.contains(" ...") => {
            Some("it is not ready to run as written")
        }
        Claim::Passes => None,
    }
}

fn mentions(lines: &[&Line], document: &Document) -> Vec<Mention> {
    let lines: Vec<_> = lines
        .iter()
        .copied()
        .filter(|line| !line.is_blank())
        .collect();
    let mut found = Vec::new();
    for (position, line) in lines.iter().enumerate() {
        let (lead, commands, after) = match line.kind {
            Kind::Code(block) if position > 0 && lines[position - 1].kind != line.kind => {
                let (block, lead) = (&document.code[block], lines[position - 1]);
                let after = lines[position..]
                    .iter()
                    .position(|later| later.kind != line.kind);
                let script = Some(script(&block.text)).filter(|_| SHELLS.include(&block.language));
                (
                    lead,
                    Vec::from_iter(script),
                    after.map(|after| position + after),
                )
            }
            _ if line.spans.is_empty() => continue,
            _ => (
                *line,
                line.spans
                    .iter()
                    .map(|(_, code)| code.trim().to_owned())
                    .collect(),
                Some(position + 1),
            ),
        };
        let is_run = label(lead).is_some_and(|name| name == "run") && commands.len() == 1;
        let commands: Vec<_> = commands
            .into_iter()
            .filter(|code| !code.is_empty() && (is_run || is_command(code)))
            .collect();
        if commands.is_empty()
            || label(lead).is_some_and(|name| name.starts_with("expect")) && line.is_words()
        {
            continue;
        }
        let expected = after
            .map(|after| expectation(&lines[after..]))
            .unwrap_or_default();
        let claim = Claim::of(lead, &expected);
        found.extend(commands.into_iter().map(|command| Mention {
            line: line.number,
            command,
            claim,
        }));
    }
    found
}

/// What an `Expected:` line at the start of `lines` says. It may say it on the line below.
fn expectation(lines: &[&Line]) -> String {
    let Some(first) = lines
        .first()
        .filter(|line| label(line).is_some_and(|name| name.starts_with("expect")))
    else {
        return String::new();
    };
    let is_bare = first.text.trim_end_matches(['*', ' ']).ends_with(':');
    lines
        .iter()
        .take(if is_bare { 2 } else { 1 })
        .map(|line| line.text)
        .collect::<Vec<_>>()
        .join("\n")
}

/// The words before a line's first colon, in lower case.
fn label(line: &Line) -> Option<String> {
    let text = line
        .checkbox
        .map_or_else(|| blocks::after_marker(line.text), |checkbox| checkbox.text);
    Some(
        text.split_once([':', '：'])?
            .0
            .trim_matches(['*', '_', ' '])
            .to_lowercase(),
    )
}

fn is_command(code: &str) -> bool {
    let mut words = code
        .split_whitespace()
        .skip_while(|word| word.contains('='));
    let program = words.next().unwrap_or_default();
    let has_arguments = words.next().is_some();
    let is_script = program.starts_with("./") || program.contains("bin/");
    is_script && (has_arguments || program.ends_with(".sh"))
        || RUNNERS.each().any(|runner| runner == program) && (has_arguments || program == "pytest")
}

/// A block's commands as one line, without prompts or comments.
fn script(block: &str) -> String {
    let joined = block.replace("\\\n", " ");
    let prompted = joined.trim_start().starts_with("$ ");
    let lines = joined
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let commands = lines.filter_map(|line| {
        if prompted {
            line.strip_prefix("$ ")
        } else {
            Some(line)
        }
    });
    commands.collect::<Vec<_>>().join(" && ")
}
