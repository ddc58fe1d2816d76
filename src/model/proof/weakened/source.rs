//! Source text as tokens, so that layout, comments and the insides of strings
//! are never mistaken for code. Any text can be read, valid or not.

use std::ops::Range;

use super::language::{Blocks, Quote, Syntax, Words};

/// No statement is followed for more tokens than this, which keeps the time
/// linear however deeply the text is nested.
pub const REACH: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Text,
    Symbol,
}

#[derive(Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// For a string, what is between its quotes.
    pub text: &'a str,
    pub bytes: Range<usize>,
    /// Set on the first token of a line.
    pub indent: Option<usize>,
}

impl Token<'_> {
    pub fn is_value(&self) -> bool {
        matches!(self.kind, Kind::Number | Kind::Text)
    }
}

pub struct Source<'a> {
    pub tokens: Vec<Token<'a>>,
    /// For each token, the position after it, or after the bracket it opens.
    next: Vec<usize>,
    /// For each token, the end of the lines that are indented under its own.
    block_ends: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, syntax: &Syntax) -> Self {
        let mut tokens = tokenize(text, syntax);
        let next = pair_brackets(&tokens);
        if syntax.blocks == Blocks::Indentation {
            join_continued_lines(&mut tokens, &next);
        }
        let block_ends = block_ends(&tokens);
        Self {
            tokens,
            next,
            block_ends,
        }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn kind(&self, at: usize) -> Option<Kind> {
        self.tokens.get(at).map(|token| token.kind)
    }

    /// The token's text, or nothing for a string or past the end.
    pub fn code(&self, at: usize) -> &'a str {
        match self.tokens.get(at) {
            Some(token) if token.kind != Kind::Text => token.text,
            _ => "",
        }
    }

    pub fn code_before(&self, at: usize) -> &'a str {
        at.checked_sub(1).map_or("", |before| self.code(before))
    }

    pub fn starts_line(&self, at: usize) -> bool {
        self.tokens
            .get(at)
            .is_none_or(|token| token.indent.is_some())
    }

    /// The position after this token, or after the bracket that it opens.
    pub fn after(&self, at: usize) -> usize {
        self.next.get(at).copied().unwrap_or(self.len())
    }

    /// The positions from here on, passing over what is in brackets.
    pub fn siblings(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&at| Some(self.after(at)))
            .take_while(|&at| at < self.len())
            .take(REACH)
    }

    pub fn line_start(&self, at: usize) -> usize {
        let start = (0..=at).rev().take(REACH).find(|&at| self.starts_line(at));
        start.unwrap_or(at)
    }

    pub fn line_end(&self, at: usize) -> usize {
        let last = self
            .siblings(at)
            .find(|&at| self.starts_line(self.after(at)));
        self.after(last.unwrap_or(at))
    }

    pub fn indented_block_end(&self, at: usize) -> usize {
        self.block_ends.get(at).copied().unwrap_or(self.len())
    }

    pub fn matches_any(&self, at: usize, patterns: Words) -> bool {
        patterns.iter().any(|pattern| self.matches(at, pattern))
    }

    /// How often the patterns match in the range.
    pub fn count(&self, range: Range<usize>, patterns: Words) -> usize {
        range
            .map(|at| {
                patterns
                    .iter()
                    .filter(|pattern| self.matches(at, pattern))
                    .count()
            })
            .sum()
    }

    /// Whether the tokens from here spell the pattern.
    pub fn matches(&self, mut at: usize, pattern: &str) -> bool {
        if self.code(at).as_bytes().first() != pattern.as_bytes().first() {
            return false;
        }

        let mut rest = pattern;
        while !rest.is_empty() {
            let (piece, tail) = rest.split_at(word_length(rest).max(1));
            let is_match = match piece {
                "\n" => self.starts_line(at),
                "\"" => self.kind(at) == Some(Kind::Text),
                _ if tail.starts_with('*') => self.code(at).starts_with(piece),
                _ => self.code(at) == piece,
            };
            if !is_match {
                return false;
            }
            rest = tail.trim_start_matches(['*', ' ']);
            at += 1;
        }
        true
    }
}

fn tokenize<'a>(text: &'a str, syntax: &Syntax) -> Vec<Token<'a>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut indent = Some(0);
    let mut at = 0;

    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        if first.is_whitespace() {
            indent = if first == '\n' {
                Some(0)
            } else {
                indent.map(|width| width + 1)
            };
            at += first.len_utf8();
        } else if let Some(length) = ignored_length(rest, syntax, tokens.last()) {
            at += length;
        } else {
            let (kind, inside, length) = match string(rest, syntax, tokens.last()) {
                Some((inside, length)) => (Kind::Text, inside, length),
                None => word_or_symbol(rest, first),
            };
            tokens.push(Token {
                kind,
                text: inside,
                bytes: at..at + length,
                indent: indent.take(),
            });
            at += length;
        }
    }
    tokens
}

/// The length of the comment or the escaped line break that starts here.
fn ignored_length(rest: &str, syntax: &Syntax, previous: Option<&Token>) -> Option<usize> {
    let is_shell_length = rest.starts_with('#') && previous.is_some_and(|token| token.text == "$");
    if rest.starts_with(syntax.line_comment) && !is_shell_length {
        return Some(rest.find('\n').unwrap_or(rest.len()));
    }
    if let Some(line_break) = ["\\\n", "\\\r\n"]
        .iter()
        .find(|text| rest.starts_with(**text))
    {
        return Some(line_break.len());
    }

    let (open, close) = syntax.block_comment?;
    let inside = rest.strip_prefix(open)?;
    Some(
        inside
            .find(close)
            .map_or(rest.len(), |end| open.len() + end + close.len()),
    )
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_')
        .unwrap_or(text.len())
}

fn word_or_symbol(rest: &str, first: char) -> (Kind, &str, usize) {
    let (kind, length) = match word_length(rest) {
        0 => (Kind::Symbol, first.len_utf8()),
        length if first.is_ascii_digit() => (Kind::Number, length),
        length => (Kind::Word, length),
    };
    (kind, &rest[..length], length)
}

/// The inside and the whole length of the string that starts here.
fn string<'a>(
    rest: &'a str,
    syntax: &Syntax,
    previous: Option<&Token>,
) -> Option<(&'a str, usize)> {
    if syntax.has_lifetimes {
        if let Some(raw) = raw_string(rest) {
            return Some(raw);
        }
        if let Some(name) = rest.strip_prefix('\'')
            && let length @ 1.. = word_length(name)
            && !name[length..].starts_with('\'')
        {
            return None;
        }
    }
    if syntax.has_regex_literals && rest.starts_with('/') {
        return regex_literal(rest, previous?);
    }

    syntax.quotes.iter().find_map(|quote| {
        let (Quote::Line(mark) | Quote::Long(mark) | Quote::Raw(mark)) = *quote;
        let inside = rest.strip_prefix(mark)?;

        let mut chars = inside.char_indices();
        while let Some((at, c)) = chars.next() {
            if inside[at..].starts_with(mark) {
                return Some((&inside[..at], at + 2 * mark.len()));
            }
            match (c, quote) {
                ('\n', Quote::Line(_)) => return Some((&inside[..at], at + mark.len())),
                ('\\', Quote::Line(_) | Quote::Long(_)) => _ = chars.next(),
                _ => {}
            }
        }
        Some((inside, rest.len()))
    })
}

fn raw_string(rest: &str) -> Option<(&str, usize)> {
    let fenced = rest.strip_prefix('r').or_else(|| rest.strip_prefix("br"))?;
    let hashes = fenced
        .bytes()
        .take(255)
        .take_while(|&byte| byte == b'#')
        .count();
    let inside = fenced[hashes..].strip_prefix('"')?;

    let close = format!("\"{}", &fenced[..hashes]);
    Some(match inside.find(&close) {
        Some(end) => (
            &inside[..end],
            rest.len() - inside.len() + end + close.len(),
        ),
        None => (inside, rest.len()),
    })
}

/// A slash opens a regular expression where a value is due.
fn regex_literal<'a>(rest: &'a str, previous: &Token) -> Option<(&'a str, usize)> {
    const BEFORE_A_VALUE: Words = &["(", ",", "=", ":", "[", "!", "&", "|", "?", "~", "return"];
    if previous.kind == Kind::Text || !BEFORE_A_VALUE.contains(&previous.text) {
        return None;
    }

    let mut in_class = false;
    let mut chars = rest.char_indices().skip(1).take(REACH);
    while let Some((at, c)) = chars.next() {
        match c {
            '\n' => break,
            '\\' => _ = chars.next(),
            '[' | ']' => in_class = c == '[',
            '/' if !in_class => return Some((&rest[1..at], at + 1)),
            _ => {}
        }
    }
    None
}

fn pair_brackets(tokens: &[Token]) -> Vec<usize> {
    let mut next: Vec<usize> = (1..=tokens.len()).collect();
    let mut open = Vec::new();

    for (at, token) in tokens.iter().enumerate() {
        if token.kind != Kind::Symbol {
            continue;
        }
        match token.text {
            "(" => open.push((at, ")")),
            "[" => open.push((at, "]")),
            "{" => open.push((at, "}")),
            text => {
                if let Some((opener, _)) = open.pop_if(|(_, closer)| *closer == text) {
                    next[opener] = at + 1;
                }
            }
        }
    }
    next
}

/// A line break inside round or square brackets starts no statement.
fn join_continued_lines(tokens: &mut [Token], next: &[usize]) {
    let mut joined_until = 0;
    for (at, token) in tokens.iter_mut().enumerate() {
        if at < joined_until {
            token.indent = None;
        } else if token.text != "{" {
            joined_until = next[at];
        }
    }
}

fn block_ends(tokens: &[Token]) -> Vec<usize> {
    let mut ends = vec![tokens.len(); tokens.len()];
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let Some(indent) = token.indent else { continue };
        while let Some((line, _)) = open.pop_if(|(_, outer)| *outer >= indent) {
            ends[line] = at;
        }
        open.push((at, indent));
    }

    for at in 1..tokens.len() {
        if tokens[at].indent.is_none() {
            ends[at] = ends[at - 1];
        }
    }
    ends
}
