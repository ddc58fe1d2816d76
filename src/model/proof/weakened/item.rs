//! Recognises where a test, a function or a group of tests starts and ends.

use std::ops::Range;

use super::language::{Blocks, Language};
use super::source::{Kind, REACH, Source};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    Test,
    Helper,
    Group,
    /// Rust's `mod name;`.
    ModuleDeclaration,
}

pub struct Item<'a> {
    pub kind: ItemKind,
    pub name: &'a str,
    /// Attributes, modifiers and options: where a skip is written.
    pub header: Range<usize>,
    pub body: Range<usize>,
    /// It is introduced by a keyword, and not by a call.
    pub is_declared: bool,
}

impl<'a> Item<'a> {
    /// The item that starts here. Its attributes start at `header_start`.
    pub fn at(
        source: &Source<'a>,
        language: &Language,
        header_start: usize,
        at: usize,
    ) -> Option<Self> {
        let word = source.code(at);
        if language.declares(word) {
            declared(source, language, header_start, at)
        } else if language.test_calls.contains(&word) || language.group_calls.contains(&word) {
            called(source, language, at)
        } else {
            None
        }
    }
}

/// `def test_a():`, `fn a() {`, `class A {`, `const check = (a) => {`.
fn declared<'a>(
    source: &Source<'a>,
    language: &Language,
    header_start: usize,
    at: usize,
) -> Option<Item<'a>> {
    let keyword = source.code(at);
    let has_receiver = keyword == "func" && source.starts_line(at) && source.code(at + 1) == "(";
    let name_at = if has_receiver {
        source.after(at + 1)
    } else {
        at + 1
    };
    let name = source.code(name_at);
    if source.kind(name_at) != Some(Kind::Word) || source.code_before(at) == "." {
        return None;
    }
    if keyword == "const" && !is_arrow_function(source, name_at + 1) {
        return None;
    }

    let header = header_start..at;
    let is_module_declaration = keyword == "mod" && source.code(name_at + 1) == ";";
    let kind = if is_module_declaration {
        ItemKind::ModuleDeclaration
    } else if language.groups.contains(&keyword) {
        ItemKind::Group
    } else if language
        .test_prefixes
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || source.count(header.clone(), language.test_attributes) > 0
    {
        ItemKind::Test
    } else {
        ItemKind::Helper
    };

    let end = if is_module_declaration {
        name_at + 2
    } else {
        block_end(source, language, name_at)?
    };
    Some(Item {
        kind,
        name,
        header,
        body: name_at + 1..end,
        is_declared: true,
    })
}

fn is_arrow_function(source: &Source, equals: usize) -> bool {
    let parameters = equals + 1 + usize::from(source.code(equals + 1) == "async");
    source.code(equals) == "=" && source.matches(source.after(parameters), "=>{")
}

/// `it("adds", () => {`, `describe.skip("sums", …`, `it "adds" do`, `@test "adds" {`.
fn called<'a>(source: &Source<'a>, language: &Language, at: usize) -> Option<Item<'a>> {
    let is_method = matches!(source.code_before(at), "." | ">");
    let receiver = source.code_before(at.saturating_sub(1));
    // `t.test("adds", …)` defines a test, and `pattern.test("text")` does not.
    let has_name_and_body = source.matches(at + 1, "(\",");
    if is_method && !has_name_and_body && !matches!(receiver, "t" | "Deno" | "RSpec") {
        return None;
    }

    let (name_at, header_end, end) = match language.syntax.blocks {
        Blocks::Braces => {
            let arguments = last_call_of_chain(source, at)?;
            let has_options = source.matches(arguments + 2, ",{");
            let header_end = if has_options {
                source.after(arguments + 3)
            } else {
                arguments + 1
            };
            (arguments + 1, header_end, source.after(arguments))
        }
        Blocks::Indentation if source.starts_line(at) || is_method => {
            let name_at = at + 1 + usize::from(matches!(source.code(at + 1), "(" | "test"));
            let opener = source.siblings(at).find(|&next| {
                matches!(source.code(next), "do" | "{") || (next > at && source.starts_line(next))
            })?;
            if source.starts_line(opener) {
                return None;
            }
            (name_at, opener, source.indented_block_end(at))
        }
        Blocks::Indentation => return None,
    };

    let is_group = [at, at + 2]
        .iter()
        .any(|&word| language.group_calls.contains(&source.code(word)));
    Some(Item {
        kind: if is_group {
            ItemKind::Group
        } else {
            ItemKind::Test
        },
        name: source.tokens.get(name_at)?.text,
        header: at..header_end,
        body: header_end.max(name_at + 1)..end,
        is_declared: false,
    })
}

/// The opening bracket of the last call in `test.each(rows)("name", …)`.
fn last_call_of_chain(source: &Source, at: usize) -> Option<usize> {
    source
        .siblings(at + 1)
        .take_while(|&next| {
            let is_link =
                matches!(source.code(next), "." | "(") || source.kind(next) == Some(Kind::Text);
            is_link || source.code_before(next) == "."
        })
        .filter(|&next| source.code(next) == "(")
        .last()
}

/// The end of the block that the statement at this position opens.
pub fn block_end(source: &Source, language: &Language, at: usize) -> Option<usize> {
    if language.syntax.blocks == Blocks::Indentation {
        return Some(source.indented_block_end(at));
    }
    let stop = source
        .siblings(at)
        .find(|&next| matches!(source.code(next), "{" | "}" | ";"))?;
    (source.code(stop) == "{").then(|| source.after(stop))
}

/// The end of the block that starts here, if no assertion in it can fail.
pub fn dead_block_end(source: &Source, language: &Language, at: usize) -> Option<usize> {
    if source.matches_any(at, language.dead_blocks) {
        return Some(block_end(source, language, at).unwrap_or_else(|| source.line_end(at)));
    }
    if source.code(at) != "try" {
        return None;
    }

    let end = block_end(source, language, at)?;
    if !source.matches_any(end, language.catch_alls) {
        return None;
    }
    let mut handler = (end..block_end(source, language, end)?).take(REACH);
    let passes_the_failure_on = handler.any(|next| {
        source.matches_any(next, &["raise", "throw", "done(", "reject("])
            || source.matches_any(next, language.failures)
    });
    (!passes_the_failure_on).then_some(end)
}
