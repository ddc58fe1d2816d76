//! Reads which tests a runner's configuration selects.

use std::collections::{BTreeSet, HashSet};

use super::super::test_files::file_name;
use super::finding::FileChange;
use super::language::{Blocks, JAVASCRIPT, Language, PYTHON, Words};
use super::source::{Kind, REACH, Source};

struct Runner {
    /// The starts of the names of its files.
    files: Words,
    /// The language that reads them well enough.
    language: &'static Language,
    /// Settings that list what is left out, and what is run.
    excluding: Words,
    including: Words,
    /// Words that leave tests out by being there.
    switches: Words,
}

const RUNNERS: &[Runner] = &[
    Runner {
        files: &[
            "pytest.ini",
            ".pytest.ini",
            "pytest.toml",
            "pyproject.toml",
            "setup.cfg",
            "tox.ini",
        ],
        language: &PYTHON,
        excluding: &["norecursedirs"],
        including: &[
            "testpaths",
            "python_files",
            "python_classes",
            "python_functions",
        ],
        switches: &[],
    },
    Runner {
        files: &["conftest.py"],
        language: &PYTHON,
        excluding: &["collect_ignore", "collect_ignore_glob"],
        including: &[],
        switches: &[
            "pytest_ignore_collect",
            "pytest_deselected",
            "items.remove(",
            "items.pop(",
            "items.clear(",
            "items[:]=",
            "add_marker(pytest.mark.skip*",
            "add_marker(pytest.mark.xfail",
            "add_marker(skip*",
        ],
    },
    Runner {
        files: &["package.json", "jest.config."],
        language: &JAVASCRIPT,
        excluding: &["testPathIgnorePatterns", "modulePathIgnorePatterns"],
        including: &["testMatch", "testRegex", "roots"],
        switches: &[],
    },
    Runner {
        files: &[
            "vitest.config.",
            "vite.config.",
            "playwright.config.",
            ".mocharc.js",
        ],
        language: &JAVASCRIPT,
        excluding: &[
            "exclude",
            "ignore",
            "testIgnore",
            "testNamePattern",
            "grep",
            "fgrep",
            "grepInvert",
        ],
        including: &["include", "testMatch", "spec"],
        switches: &[],
    },
    Runner {
        files: &[".mocharc.y"],
        language: &PYTHON,
        excluding: &["exclude", "ignore", "grep", "fgrep"],
        including: &["spec"],
        switches: &[],
    },
    Runner {
        files: &["nextest.toml"],
        language: &PYTHON,
        excluding: &["default-filter"],
        including: &[],
        switches: &[],
    },
];

/// What is followed by a runner's flags.
const COMMANDS: Words = &["addopts", "pytest", "jest", "vitest", "mocha", "--test"];

const EXCLUDING_FLAGS: Words = &[
    "--deselect",
    "--ignore",
    "--ignore-glob",
    "-k",
    "-m",
    "--testPathIgnorePatterns",
    "--testNamePattern",
    "--exclude",
    "--grep",
    "--fgrep",
    "--test-name-pattern",
    "--test-skip-pattern",
];

/// Settings of other tools, whose `include` and `exclude` are not about tests.
const OTHER_TOOLS: Words = &[
    "coverage",
    "optimizeDeps",
    "deps",
    "build",
    "plugins",
    "server",
    "watch",
    "typecheck",
    "benchmark",
];

/// Folders that hold none of the project's tests.
const NOT_TESTS: Words = &[
    "node_modules",
    "dist",
    "build",
    "target",
    "vendor",
    "venv",
    ".venv",
    ".git",
    ".tox",
    ".next",
    "coverage",
];

/// What a configuration lists, as setting and value.
#[derive(Default)]
struct Selection<'a> {
    excluded: HashSet<(&'a str, &'a str)>,
    included: BTreeSet<(&'a str, &'a str)>,
}

pub fn is_configuration(path: &str) -> bool {
    runner_of(path).is_some()
}

fn runner_of(path: &str) -> Option<&'static Runner> {
    let name = file_name(path);
    RUNNERS
        .iter()
        .find(|runner| runner.files.iter().any(|start| name.starts_with(start)))
}

/// The configuration files that select less than before. A setting that only
/// moved from one file to another is no change.
pub fn narrowed(changes: &[FileChange]) -> Vec<&str> {
    let mut before = Selection::default();
    for change in changes {
        before.read(&change.path, change.before.as_deref());
    }
    let new_files = new_file_names(changes);

    let is_narrowed = |change: &&FileChange| {
        let mut own_before = Selection::default();
        own_before.read(&change.path, change.before.as_deref());
        let mut after = Selection::default();
        after.read(&change.path, change.after.as_deref());

        let mut newly_excluded = after.excluded.difference(&before.excluded);
        newly_excluded.any(|(_, value)| !names_no_old_test(value, &new_files))
            || after.includes_less_than(&own_before)
    };
    changes
        .iter()
        .filter(is_narrowed)
        .map(|change| change.path.as_str())
        .collect()
}

fn new_file_names(changes: &[FileChange]) -> HashSet<&str> {
    let added = changes.iter().filter(|change| change.before.is_none());
    added.map(|change| file_name(&change.path)).collect()
}

fn names_no_old_test(pattern: &str, new_files: &HashSet<&str>) -> bool {
    let last = pattern
        .rsplit('/')
        .find(|part| !part.trim_matches('*').is_empty());
    last.is_some_and(|last| NOT_TESTS.contains(&last) || new_files.contains(last))
}

impl<'a> Selection<'a> {
    fn read(&mut self, path: &str, text: Option<&'a str>) {
        let (Some(runner), Some(text)) = (runner_of(path), text) else {
            return;
        };
        let source = Source::new(text, &runner.language.syntax);

        let mut at = 0;
        while at < source.len() {
            at = self.read_setting(runner, text, &source, at).max(at + 1);
        }
    }

    /// Reads the setting that starts here, and gives its end.
    fn read_setting(
        &mut self,
        runner: &Runner,
        text: &'a str,
        source: &Source<'a>,
        at: usize,
    ) -> usize {
        let token = &source.tokens[at];
        if let Some(switch) = runner
            .switches
            .iter()
            .find(|switch| source.matches(at, switch))
        {
            self.excluded.insert((switch, ""));
        }
        if OTHER_TOOLS.contains(&token.text) && source.matches_any(at + 1, &[":{", ":["]) {
            return source.after(at + 2);
        }

        // A script of package.json. Those with other names run a part on purpose.
        if token.text == "test" && source.matches(at + 1, ":\"") {
            self.read_flags(
                arguments(source.tokens[at + 2].text).skip_while(|word| !COMMANDS.contains(word)),
            );
        }
        if source.matches(at, "addopts=") {
            self.read_flags(
                values(runner, text, source, at + 1)
                    .into_iter()
                    .flat_map(arguments),
            );
        }
        if source.code(at) == "pytest" && source.code_before(at) != "." {
            let end = source.line_end(at);
            self.read_flags(arguments(
                &text[token.bytes.start..source.tokens[end - 1].bytes.end],
            ));
            return end;
        }

        let is_here =
            |key: &&&str| token.text == **key || (key.contains('-') && source.matches(at, key));
        let sign = (at + 1..at + 4).find(|&next| matches!(source.code(next), "=" | ":" | "("));
        if let Some(sign) = sign {
            if let Some(key) = runner.excluding.iter().find(is_here) {
                self.excluded.extend(
                    values(runner, text, source, sign)
                        .into_iter()
                        .map(|value| (*key, value)),
                );
            }
            if let Some(key) = runner.including.iter().find(is_here) {
                self.included.extend(
                    values(runner, text, source, sign)
                        .into_iter()
                        .map(|value| (*key, value)),
                );
            }
        }
        at + 1
    }

    fn read_flags(&mut self, arguments: impl Iterator<Item = &'a str>) {
        let mut arguments = arguments.take_while(|word| *word != "&&").peekable();
        while let Some(flag) = arguments.next() {
            if !EXCLUDING_FLAGS.contains(&flag) {
                continue;
            }
            while let Some(value) = arguments.next_if(|word| !word.starts_with('-')) {
                self.excluded.insert((flag, value));
            }
        }
    }

    /// Whether a list lost an entry, and gained at most parts of old ones.
    fn includes_less_than(&self, before: &Self) -> bool {
        let is_within_an_old_entry = |&(key, value): &(&str, &str)| {
            let nearest = before.included.range(..=(key, value)).next_back();
            nearest.is_some_and(|&(old_key, old)| old_key == key && value.starts_with(old))
        };
        let keys: HashSet<_> = self.included.iter().map(|(key, _)| key).collect();
        let lost_an_entry = before
            .included
            .difference(&self.included)
            .any(|(key, _)| keys.contains(key));
        lost_an_entry && self.included.iter().all(is_within_an_old_entry)
    }
}

/// The strings after a `=`, `:` or `(`, or else the bare words of an INI value.
fn values<'a>(runner: &Runner, text: &'a str, source: &Source<'a>, sign: usize) -> Vec<&'a str> {
    let start = sign + usize::from(source.code(sign) != "(");
    let is_quoted =
        source.kind(start) == Some(Kind::Text) || matches!(source.code(start), "[" | "(");
    if is_quoted || runner.language.syntax.blocks == Blocks::Braces {
        let tokens = source
            .tokens
            .iter()
            .take(source.after(start))
            .skip(start)
            .take(REACH);
        return tokens
            .filter(|token| token.kind == Kind::Text)
            .map(|token| token.text)
            .collect();
    }

    let end = source.indented_block_end(sign).min(sign + REACH);
    let lines = text[source.tokens[sign].bytes.end..source.tokens[end - 1].bytes.end].lines();
    lines
        .filter(|line| !line.trim_start().starts_with(['#', ';']))
        .flat_map(arguments)
        .filter(|word| *word != "-")
        .collect()
}

fn arguments(command: &str) -> impl Iterator<Item = &str> {
    command
        .split(|c: char| c.is_whitespace() || matches!(c, '=' | '"' | '\'' | '\\'))
        .filter(|word| !word.is_empty())
}
