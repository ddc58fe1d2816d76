//! Calls the Bash parser, and keeps from it the input on which it would hang, panic or misread.

use std::panic::{UnwindSafe, catch_unwind};

use brush_parser::ast::Program;
use brush_parser::word::{self, WordPieceWithSource};
use brush_parser::{ParserOptions, Token, parse_tokens, uncached_tokenize_str};

/// How deep substitutions and inner shells may nest. The parser's time grows exponentially with it.
pub const MAX_DEPTH: usize = 8;

/// Why a command line was not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    /// A quote, a bracket or a here-document is left open.
    #[error("it does not parse as Bash")]
    Unclosed,
    #[error("it does not parse as Bash")]
    Invalid,
    #[error("it has over {0} brackets and blocks")]
    TooManyOpenings(usize),
    #[error("it nests more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("a here-document's delimiter is not a plain word")]
    OddDelimiter,
    #[error("it has a form that the parser cannot follow")]
    Unsupported,
}

/// Whether following `line` could take long or recurse deeply.
pub fn may_be_slow(line: &str) -> bool {
    line.len() > 512
        || line.contains("<<")
        || line.matches(['(', ')', '{', '}', '[', ']']).count() > 12
}

/// Parses a line that is itself nested `depth` deep.
///
/// The parser recurses before the line's own depth is known, so `max_openings` bounds its stack.
pub fn program(line: &str, depth: usize, max_openings: usize) -> Result<Program, SyntaxError> {
    program_of(&tokens(line, depth, max_openings)?)
}

/// The first half of [`program`]: tokens that are safe to give to the parser.
pub fn tokens(line: &str, depth: usize, max_openings: usize) -> Result<Vec<Token>, SyntaxError> {
    if count_openings(line) > max_openings {
        return Err(SyntaxError::TooManyOpenings(max_openings));
    }
    if has_odd_delimiter(line) {
        return Err(SyntaxError::OddDelimiter);
    }

    let options = ParserOptions::default();
    let tokens = caught(|| tokenize(line, &options)).ok_or(SyntaxError::Unclosed)?;
    let own_depth = token_depth(&tokens, "(", ")") + token_depth(&tokens, "case", "esac");
    if depth + own_depth > MAX_DEPTH {
        return Err(SyntaxError::TooDeep);
    }
    if tokens.windows(2).any(is_overflowing_descriptor) {
        return Err(SyntaxError::Invalid);
    }
    Ok(tokens)
}

/// The second half of [`program`].
pub fn program_of(tokens: &[Token]) -> Result<Program, SyntaxError> {
    caught(|| parse_tokens(tokens, &ParserOptions::default()).ok()).ok_or_else(|| {
        let count = |text| tokens.iter().filter(|token| token.to_str() == text).count();
        if count("(") == count(")") {
            SyntaxError::Invalid
        } else {
            SyntaxError::Unclosed
        }
    })
}

/// Splits a word into its quoted parts, expansions and plain text.
pub fn word(source: &str) -> Result<Vec<WordPieceWithSource>, SyntaxError> {
    check_expansion_depth(source)?;
    caught(|| word::parse(source, &ParserOptions::default()).ok()).ok_or(SyntaxError::Invalid)
}

/// Splits text in which quotes mean nothing: a here-document, arithmetic, or the inside of `${}`.
pub fn text(source: &str) -> Result<Vec<WordPieceWithSource>, SyntaxError> {
    check_expansion_depth(source)?;
    caught(|| word::parse_heredoc(source, &ParserOptions::default()).ok())
        .ok_or(SyntaxError::Invalid)
}

/// The parser panics on some numbers that overflow.
fn caught<T>(parse: impl FnOnce() -> Option<T> + UnwindSafe) -> Option<T> {
    catch_unwind(parse).ok().flatten()
}

/// Whether this is a redirection such as `99999999999>`, on which the parser would panic.
fn is_overflowing_descriptor(pair: &[Token]) -> bool {
    let number = pair[0].to_str();
    pair[1].to_str().starts_with(['<', '>'])
        && pair[0].location().end.index == pair[1].location().start.index
        && number.bytes().all(|byte| byte.is_ascii_digit())
        && number.parse::<i32>().is_err()
}

fn tokenize(line: &str, options: &ParserOptions) -> Option<Vec<Token>> {
    let tokenize = |text: &str| uncached_tokenize_str(text, &options.tokenizer_options()).ok();
    if !line.contains("<<") && !line.contains("<\\\n") {
        return tokenize(line);
    }

    // The tokenizer never returns if the input ends between words while a here-document with an
    // empty delimiter is open. So the input gets a last word, which is taken off again.
    let mut tokens = tokenize(&format!("{line}\n\n:"))?;
    tokens.pop_if(|last| last.to_str() == ":")?;
    Some(tokens)
}

/// Whether the tokenizer could take a here-document's delimiter for empty, and so end the
/// document elsewhere than Bash does.
fn has_odd_delimiter(line: &str) -> bool {
    let line = line.replace("\\\n", "");
    let may_be_nested = has_substitution(&line);

    line.match_indices('<').any(|(at, _)| {
        let Some(after) = line[at..].strip_prefix("<<") else {
            return false;
        };
        let before = &line[..at];
        let is_here_string = before.ends_with('<') && !before.ends_with("<<");
        !is_here_string && is_odd_delimiter(after, may_be_nested)
    })
}

/// `after` is what follows the `<<`.
fn is_odd_delimiter(after: &str, may_be_nested: bool) -> bool {
    let after = after.strip_prefix('-').unwrap_or(after);
    let rest = after.trim_start_matches([' ', '\t']);

    // Inside a substitution, a second blank or a blank before an operator is read as the delimiter.
    let is_blank = match after.len() - rest.len() {
        0 => false,
        1 => rest.is_empty() || rest.starts_with(['&', '|', ';', '<', '>', '(', ')', '\n', '#']),
        _ => true,
    };

    let word = rest.split([' ', '\t', '\n', '<']).next().unwrap_or("");
    let unquoted = word.trim_start_matches(['\'', '"', '\\', '$']);
    let is_empty = word.len() - unquoted.len() > 1 && !unquoted.starts_with(char::is_alphanumeric);

    is_empty
        || word.starts_with(char::is_whitespace)
        || has_substitution(word)
        || (may_be_nested && is_blank)
}

fn has_substitution(text: &str) -> bool {
    text.contains("$(") || text.contains("${") || text.contains("$[")
}

/// Counts everything in `line` that could open a level, whether or not it is quoted.
fn count_openings(line: &str) -> usize {
    #[rustfmt::skip]
    const KEYWORDS: [&str; 8] = ["if", "while", "until", "for", "case", "select", "coproc", "function"];

    let words = line.split(|char: char| !char.is_ascii_lowercase());
    let keywords = words.filter(|word| KEYWORDS.contains(word)).count();
    keywords + line.matches(['(', '{', '[', '!']).count()
}

/// How deep the tokens `open` and `close` nest.
fn token_depth(tokens: &[Token], open: &str, close: &str) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
    for token in tokens.iter().map(Token::to_str) {
        if token == open {
            depth += 1;
        } else if token == close {
            depth = depth.saturating_sub(1);
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// Fails if brackets nest too deep inside the expansions of `source`.
fn check_expansion_depth(source: &str) -> Result<(), SyntaxError> {
    let mut depth = 0_usize;
    let mut previous = ' ';
    for char in source.chars() {
        match char {
            '(' | '{' | '[' if depth > 0 || previous == '$' => depth += 1,
            ')' | '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(SyntaxError::TooDeep);
        }
        previous = char;
    }
    Ok(())
}
