//! Reduces a file to its tests and helpers, with their skips and assertions.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::super::test_files::{is_collected, is_test_file};
use super::assertion::{Assertion, Helpers};
use super::item::{Item, ItemKind, dead_block_end};
use super::language::{
    Blocks, EXITS, Language, NAMED_TABLE_STARTS, SET_UPS, TABLE_STARTS, TABLE_WORDS,
};
use super::source::{Kind, REACH, Source, Token};

/// A file in a language that is known.
pub struct File<'a> {
    path: &'a str,
    text: &'a str,
    language: &'static Language,
    source: Source<'a>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Role {
    Test,
    Helper,
    /// Rust's `mod tests;`, without which the tests in that file do not run.
    Module,
    /// Whatever in a file is outside its functions.
    #[default]
    TopLevel,
}

#[derive(Default)]
pub struct Function<'a> {
    pub path: &'a str,
    pub group: &'a str,
    pub name: &'a str,
    pub role: Role,
    /// It is a test, and the runner finds it.
    pub is_collected: bool,
    /// Its class is not collected, but one that inherits from it may be.
    pub is_in_mixin: bool,
    /// The weight of its skips, with those of its groups if it is a test.
    pub skips: usize,
    /// The values in each row of its table that has a skip of its own.
    pub skipped_rows: Vec<Vec<&'a str>>,
    /// The values in each row of its tables.
    pub rows: Vec<Vec<&'a str>>,
    pub has_subtests: bool,
    pub is_focused: bool,
    /// It can return before one of its assertions.
    pub exits_early: bool,
    /// Those that can fail.
    pub assertions: Vec<Assertion<'a>>,
    pub words: BTreeSet<&'a str>,
    pub values: BTreeSet<&'a str>,
    pub calls: BTreeSet<&'a str>,
    pub body_hash: u64,
}

impl Function<'_> {
    pub fn has_table(&self) -> bool {
        self.role == Role::TopLevel || TABLE_WORDS.iter().any(|word| self.words.contains(word))
    }
}

impl<'a> File<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Option<Self> {
        let language = Language::of(path)?;
        let source = Source::new(text, &language.syntax);
        Some(Self {
            path,
            text,
            language,
            source,
        })
    }

    /// The top level, and then each function that is there for the tests.
    pub fn functions(&self, helpers: &Helpers) -> Vec<Function<'a>> {
        Reader::read(self, helpers).finish()
    }

    /// A source file's text without its inline tests and its white space.
    pub fn text_outside_tests(&self) -> String {
        let mut outside = String::new();
        let mut from = 0;
        for tokens in Reader::read(self, &Helpers::new()).inline_tests {
            let start = self.source.tokens[tokens.start].bytes.start;
            outside.push_str(&self.text[from..start.max(from)]);
            from = self.source.tokens[tokens.end - 1].bytes.end;
        }
        outside.push_str(&self.text[from..]);
        outside.split_whitespace().collect()
    }
}

/// The file, a class, a module or a `describe`.
#[derive(Default)]
struct Group<'a> {
    name: &'a str,
    parent: Option<usize>,
    skips: usize,
    is_mixin: bool,
}

/// What holds from a position up to `end`.
#[derive(Clone, Copy)]
struct Scope {
    end: usize,
    group: usize,
    function: usize,
    is_test_code: bool,
    is_dead: bool,
    /// Inside a function of the test's own, a `return` does not end the test.
    is_nested: bool,
}

#[derive(Default)]
struct Draft<'a> {
    function: Function<'a>,
    group: usize,
    hasher: DefaultHasher,
    has_exit: bool,
}

struct Reader<'a, 'r> {
    file: &'r File<'a>,
    helpers: &'r Helpers<'r>,
    groups: Vec<Group<'a>>,
    drafts: Vec<Draft<'a>>,
    scope: Scope,
    outer_scopes: Vec<Scope>,
    /// Where the attributes of the next item start.
    header_start: Option<usize>,
    assertion_end: usize,
    table_end: usize,
    /// Names that were given to a skip, as in `slow = pytest.mark.skip`.
    skip_aliases: HashSet<&'a str>,
    declared: HashMap<(usize, &'a str), usize>,
    inline_tests: Vec<Range<usize>>,
}

impl<'a, 'r> Reader<'a, 'r> {
    fn read(file: &'r File<'a>, helpers: &'r Helpers<'r>) -> Self {
        let is_marked = |mark: &&&str| file.text.lines().any(|line| line.starts_with(**mark));
        let skips = file.language.skip_comments.iter().filter(is_marked).count();

        let mut reader = Self {
            file,
            helpers,
            groups: vec![Group {
                skips,
                ..Group::default()
            }],
            drafts: vec![Draft::default()],
            scope: Scope {
                end: usize::MAX,
                group: 0,
                function: 0,
                is_test_code: is_test_file(file.path),
                is_dead: false,
                is_nested: false,
            },
            outer_scopes: Vec::new(),
            header_start: None,
            assertion_end: 0,
            table_end: 0,
            skip_aliases: HashSet::new(),
            declared: HashMap::new(),
            inline_tests: Vec::new(),
        };

        let mut at = 0;
        while at < file.source.len() {
            at = reader.step(at).max(at + 1);
        }
        reader
    }

    /// Reads what starts here, and gives the position to go on from.
    fn step(&mut self, at: usize) -> usize {
        let File {
            source, language, ..
        } = self.file;
        while at >= self.scope.end
            && let Some(outer) = self.outer_scopes.pop()
        {
            self.scope = outer;
        }

        let header_start = self.header_start.unwrap_or(at);
        if let Some(item) = Item::at(source, language, header_start, at) {
            self.header_start = None;
            self.enter(&item);
            return item.body.start;
        }

        let code = source.code(at);
        let may_be_attribute = code == "#" || (source.starts_line(at) && self.role() != Role::Test);
        if may_be_attribute && source.matches_any(at, language.attributes) {
            self.header_start = Some(header_start);
        }
        if matches!(code, ";" | "{" | "}" | "," | "=") || language.declares(code) {
            self.header_start = None;
        }
        if self.header_start.is_some() {
            return source.after(at);
        }

        if self.scope.is_test_code {
            self.note_token(at);
            self.note_skip(at);
            self.note_assertion(at);
        }
        at + 1
    }

    fn role(&self) -> Role {
        self.drafts[self.scope.function].function.role
    }

    fn push(&mut self, scope: Scope) {
        self.outer_scopes
            .push(std::mem::replace(&mut self.scope, scope));
    }

    fn enter(&mut self, item: &Item<'a>) {
        let File {
            source, language, ..
        } = self.file;
        let mut scope = Scope {
            end: item.body.end,
            ..self.scope
        };

        let is_subtest = self.role() == Role::Test && !item.is_declared;
        if self.role() != Role::TopLevel && item.is_declared {
            self.push(Scope {
                is_nested: true,
                ..scope
            });
            return;
        }
        if is_subtest && source.matches_any(item.header.start, language.skip_calls) {
            self.drafts[scope.function].function.skips += 1;
            return;
        }

        let test_only_marks = source.count(item.header.clone(), language.test_only_attributes);
        if !scope.is_test_code && (test_only_marks > 0 || item.kind == ItemKind::Test) {
            scope.is_test_code = true;
            self.inline_tests.push(item.header.start..item.body.end);
        }
        if !scope.is_test_code && item.kind != ItemKind::Group {
            return;
        }

        // `#[cfg(test)]` is the one condition that skips nothing.
        let mut skips = self
            .skips_in(item.header.clone())
            .saturating_sub(source.count(item.header.clone(), &["[cfg(test)"]));
        if is_subtest {
            let parent = &mut self.drafts[scope.function].function;
            parent.has_subtests = true;
            skips += parent.skips;
        }
        if source.count(item.header.clone(), language.focus_marks) > 0 {
            self.drafts[0].function.is_focused = true;
        }

        let role = match item.kind {
            ItemKind::Test => Role::Test,
            ItemKind::Helper => Role::Helper,
            ItemKind::ModuleDeclaration => Role::Module,
            ItemKind::Group => {
                self.groups.push(Group {
                    name: item.name,
                    parent: Some(scope.group),
                    skips,
                    is_mixin: self.is_mixin(item),
                });
                item.header.clone().for_each(|at| self.note_token(at));
                self.push(Scope {
                    group: self.groups.len() - 1,
                    ..scope
                });
                return;
            }
        };
        self.add_function(item, role, skips, scope);
    }

    fn is_mixin(&self, class: &Item) -> bool {
        let source = &self.file.source;
        let bases = class.body.start;
        let has_base = source.code(bases) == "(" && !source.matches_any(bases, &["()", "(object)"]);
        let prefix = self.file.language.class_prefix;
        prefix.is_some_and(|prefix| !class.name.starts_with(prefix) && !has_base)
    }

    fn add_function(&mut self, item: &Item<'a>, role: Role, skips: usize, scope: Scope) {
        let index = self.drafts.len();
        let skipped_rows = self.skipped_rows(item.header.clone());
        let function = Function {
            name: item.name,
            role,
            is_collected: role == Role::Test && !scope.is_dead,
            skips: skips.saturating_sub(skipped_rows.iter().map(|(skips, _)| skips).sum()),
            skipped_rows: skipped_rows.into_iter().map(|(_, values)| values).collect(),
            ..Function::default()
        };
        self.drafts.push(Draft {
            function,
            group: scope.group,
            ..Draft::default()
        });

        // In Python and Ruby a second definition replaces the first.
        if item.is_declared
            && self.file.language.syntax.blocks == Blocks::Indentation
            && let Some(earlier) = self.declared.insert((scope.group, item.name), index)
        {
            self.drafts[earlier].function.is_collected = false;
        }

        self.push(Scope {
            function: index,
            is_nested: false,
            ..scope
        });
        item.header.clone().for_each(|at| self.note_token(at));
        self.drafts[index].hasher = DefaultHasher::new();
    }

    fn skips_in(&self, range: Range<usize>) -> usize {
        let File {
            source, language, ..
        } = self.file;
        let aliases = range
            .clone()
            .filter(|&at| self.skip_aliases.contains(source.code(at)));
        aliases.count() + source.count(range, language.skip_marks)
    }

    /// The skips and values of each `pytest.param(…, marks=…)` that has a skip.
    fn skipped_rows(&self, header: Range<usize>) -> Vec<(usize, Vec<&'a str>)> {
        let source = &self.file.source;
        let mut rows = Vec::new();
        let mut at = header.start;

        while at < header.end {
            if !source.matches(at, "param(") {
                at += 1;
                continue;
            }
            let row = at..source.after(at + 1);
            at = row.end;

            let skips = self.skips_in(row.clone());
            let mut parts = source.tokens[row].split(|token| matches!(token.text, "marks" | "id"));
            if skips > 0 {
                rows.push((skips, values(parts.next().unwrap_or_default())));
            }
        }
        rows
    }

    /// The opening bracket of the table that starts here.
    fn table_opener(&self, at: usize) -> Option<usize> {
        let source = &self.file.source;
        if at < self.table_end.max(self.assertion_end) {
            return None;
        }

        let is_top_level = self.drafts[self.scope.function].function.role == Role::TopLevel;
        if is_top_level && source.matches_any(at, NAMED_TABLE_STARTS) {
            return Some(at + 1);
        }
        if !source.matches_any(at, TABLE_STARTS) {
            return None;
        }
        (at..source.len()).find(|&at| matches!(source.code(at), "[" | "{"))
    }

    fn note_table(&mut self, at: usize) {
        let source = &self.file.source;
        let Some(opener) = self.table_opener(at) else {
            return;
        };
        self.table_end = source.after(opener);

        let rows = &mut self.drafts[self.scope.function].function.rows;
        let mut start = opener + 1;
        let mut at = start;
        while at < self.table_end {
            let ends_row = source.code(at) == "," || at + 1 == self.table_end;
            if ends_row && at > start {
                rows.push(values(&source.tokens[start..at]));
                start = at + 1;
            }
            at = source.after(at);
        }
    }

    fn note_token(&mut self, at: usize) {
        self.note_table(at);

        let source = &self.file.source;
        let token = &source.tokens[at];
        if token.kind == Kind::Symbol {
            return;
        }

        let Draft {
            function, hasher, ..
        } = &mut self.drafts[self.scope.function];
        token.text.hash(hasher);
        function.words.insert(token.text);
        if token.is_value() {
            function.values.insert(token.text);
        } else if source.code(at + 1) == "(" {
            function.calls.insert(token.text);
        }
    }

    fn note_skip(&mut self, at: usize) {
        let File {
            source, language, ..
        } = self.file;
        let is_top_level = self.role() == Role::TopLevel;
        let mut skips = usize::from(source.matches_any(at, language.skip_calls));

        let is_assignment = source.starts_line(at) && source.code(at + 1) == "=";
        if is_top_level && is_assignment && language.class_prefix.is_some() {
            let assigned = at + 2..source.line_end(at).min(at + REACH);
            let marks = self.skips_in(assigned);
            if source.code(at) == "pytestmark" {
                skips += marks;
            } else if marks > 0 && source.matches(at + 2, "pytest.mark") {
                self.skip_aliases.insert(source.code(at));
            }
        }

        let function = &mut self.drafts[self.scope.function].function;
        if is_top_level || SET_UPS.contains(&function.name) {
            self.groups[self.scope.group].skips += skips;
        } else {
            function.skips += skips;
        }
    }

    fn note_assertion(&mut self, at: usize) {
        let File {
            source, language, ..
        } = self.file;
        if let Some(end) = dead_block_end(source, language, at) {
            self.push(Scope {
                end,
                is_dead: true,
                ..self.scope
            });
        }
        if at < self.assertion_end || self.scope.is_dead {
            return;
        }

        let draft = &mut self.drafts[self.scope.function];
        // A `return` straight after a failure only spares the checks that need it.
        let follows_assertion =
            at > 0 && at <= self.assertion_end + 1 && source.code(source.after(at)) == "}";
        if source.matches_any(at, EXITS) && !self.scope.is_nested && !follows_assertion {
            draft.has_exit = true;
        }

        let Some(assertion) = Assertion::at(source, language, self.helpers, at) else {
            return;
        };
        // A helper may be handed a callback with assertions of its own.
        self.assertion_end = if assertion.calls_helper {
            at + 1
        } else {
            assertion.end
        };
        if assertion.can_fail {
            draft.function.exits_early |= draft.has_exit;
            draft.function.assertions.push(assertion);
        }
    }

    fn finish(mut self) -> Vec<Function<'a>> {
        for index in 0..self.groups.len() {
            if let Some(parent) = self.groups[index].parent {
                self.groups[index].skips += self.groups[parent].skips;
            }
        }

        let path = self.file.path;
        let is_file_collected =
            is_collected(path) || !self.file.language.test_only_attributes.is_empty();
        let finish = |draft: Draft<'a>| {
            let group = &self.groups[draft.group];
            let mut function = draft.function;
            function.path = path;
            function.group = group.name;
            function.body_hash = draft.hasher.finish();
            function.is_in_mixin = group.is_mixin;
            function.is_collected &= is_file_collected && !group.is_mixin;
            if function.role == Role::Test {
                function.skips += group.skips;
            }
            function
        };
        self.drafts.into_iter().map(finish).collect()
    }
}

fn values<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    tokens
        .iter()
        .filter(|token| token.is_value())
        .map(|token| token.text)
        .collect()
}
