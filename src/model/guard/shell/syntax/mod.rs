//! Flattens a command line into the actions that it holds, however deeply they are nested.

mod expand;
mod walk;
mod word;

use std::collections::HashMap;
use std::panic::{UnwindSafe, catch_unwind};
use std::path::Path;

use brush_parser::ast::Program;
use brush_parser::{ParserOptions, Token, parse_tokens, uncached_tokenize_str};
pub use word::Word;

/// How deep substitutions and inner shells may nest. The parser's time grows exponentially with it.
pub const MAX_DEPTH: usize = 8;

/// The parser recurses before depth can be known, and no more deeply than this lets it.
const MAX_OPENINGS: usize = 4000;

/// Where a command's standard input comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Inherited,
    /// A pipe that carries only names of files or commits.
    Names,
    Other,
}

#[derive(Debug)]
pub enum Action {
    Run {
        words: Vec<Word>,
        input: Input,
    },
    Set {
        name: String,
        value: Word,
        exported: bool,
    },
    ReadFrom(Word),
    WriteTo(Word),
    /// Actions in a shell of their own, whose `cd` does not outlast them.
    Subshell(Vec<Action>),
    /// Something that cannot be followed, and why.
    Opaque(String),
}

/// The actions of `line`, in the order written.
pub fn actions(line: &str, home: Option<&Path>) -> Vec<Action> {
    let mut walker = Walker {
        home,
        actions: Vec::new(),
        names: HashMap::new(),
        spoiled: false,
        depth: 0,
    };
    walker.script(line);
    // In a loop, an assignment reaches the commands written before it.
    while std::mem::take(&mut walker.spoiled) {
        walker.actions.clear();
        walker.script(line);
    }
    walker.actions
}

struct Walker<'a> {
    home: Option<&'a Path>,
    actions: Vec<Action>,
    /// For each variable that the line sets, whether it only ever holds names, never options.
    names: HashMap<String, bool>,
    /// Whether a variable that held names was given something else.
    spoiled: bool,
    depth: usize,
}

impl Walker<'_> {
    /// Walks a command line, and tells whether it prints only names.
    fn script(&mut self, line: &str) -> bool {
        // Here the parser would see a comment where the shell does not.
        if line.contains(")#") && (line.contains("<(") || line.contains(">(")) {
            self.opaque("it holds a `#` after a process substitution");
        }
        let Some(program) = self.program(line) else {
            return false;
        };
        self.depth += 1;
        let mut names = true;
        for list in &program.complete_commands {
            names &= self.list(list, Input::Inherited);
        }
        self.depth -= 1;
        names
    }

    fn program(&mut self, line: &str) -> Option<Program> {
        if openings(line) > MAX_OPENINGS {
            self.opaque(format!("it has over {MAX_OPENINGS} brackets and blocks"));
            return None;
        }
        if has_odd_delimiter(line) {
            self.opaque("a here-document's delimiter is not a plain word");
            return None;
        }
        let options = ParserOptions::default();
        let tokens = self.parse(|| tokens(line, &options).ok_or(()))?;
        let depth = self.depth + nesting(&tokens, "(", ")") + nesting(&tokens, "case", "esac");
        self.is_shallow(depth)
            .then(|| self.parse(|| parse_tokens(&tokens, &options)))?
    }

    fn is_shallow(&mut self, depth: usize) -> bool {
        if depth > MAX_DEPTH {
            self.opaque(format!("it nests more than {MAX_DEPTH} deep"));
        }
        depth <= MAX_DEPTH
    }

    fn set(&mut self, name: &str, value: Word, exported: bool) {
        let holds_names = self
            .names
            .entry(name.to_owned())
            .or_insert(value.is_names());
        if *holds_names && !value.is_names() {
            *holds_names = false;
            self.spoiled = true;
        }
        self.actions.push(Action::Set {
            name: name.to_owned(),
            value,
            exported,
        });
    }

    fn opaque(&mut self, why: impl Into<String>) {
        self.actions.push(Action::Opaque(why.into()));
    }

    fn subshell<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.actions);
        let result = walk(self);
        let inner = std::mem::replace(&mut self.actions, outer);
        self.actions.push(Action::Subshell(inner));
        result
    }

    /// Runs one of the parser's entry points, which panic on some numbers that overflow.
    fn parse<T, E>(&mut self, parse: impl FnOnce() -> Result<T, E> + UnwindSafe) -> Option<T> {
        let parsed = catch_unwind(parse).ok().and_then(Result::ok);
        if parsed.is_none() {
            self.opaque("it does not parse as Bash");
        }
        parsed
    }
}

/// The tokenizer never returns if the input ends between words while a here-document with an empty
/// delimiter is open. So such input ends in a word of ours, which is taken off again.
fn tokens(line: &str, options: &ParserOptions) -> Option<Vec<Token>> {
    let tokenize = |text: &str| uncached_tokenize_str(text, &options.tokenizer_options()).ok();
    if !line.contains("<<") && !line.contains("<\\\n") {
        return tokenize(line);
    }
    let mut tokens = tokenize(&format!("{line}\n\n:"))?;
    tokens.pop_if(|last| last.to_str() == ":").map(|_| tokens)
}

/// Whether the tokenizer could take a here-document's delimiter for empty, and so end it elsewhere than Bash.
fn has_odd_delimiter(line: &str) -> bool {
    let joined = line.replace("\\\n", "");
    let substitutes = |text: &str| {
        ["$(", "${", "$["]
            .iter()
            .any(|opening| text.contains(opening))
    };
    let may_be_nested = substitutes(&joined);
    joined
        .match_indices('<')
        .filter_map(|(at, _)| Some((&joined[..at], joined[at..].strip_prefix("<<")?)))
        .any(|(before, after)| {
            let is_here_string = before
                .strip_suffix('<')
                .is_some_and(|before| !before.ends_with('<'));
            let after = after.strip_prefix('-').unwrap_or(after);
            let rest = after.trim_start_matches([' ', '\t']);
            // Inside a substitution, it takes a second blank, or one before an operator, for the delimiter.
            let blanks = after.len() - rest.len();
            let is_blank = blanks > 1
                || (blanks == 1
                    && (rest.is_empty()
                        || rest.starts_with(['&', '|', ';', '<', '>', '(', ')', '\n', '#'])));
            let word = rest
                .split([' ', '\t', '\n', '<'])
                .next()
                .unwrap_or_default();
            let unquoted = word.trim_start_matches(['\'', '"', '\\', '$']);
            let is_empty =
                word.len() - unquoted.len() > 1 && !unquoted.starts_with(char::is_alphanumeric);
            !is_here_string
                && (is_empty
                    || word.starts_with(char::is_whitespace)
                    || substitutes(word)
                    || (may_be_nested && is_blank))
        })
}

/// Everything in `line` that could open a level, whether or not it is quoted.
fn openings(line: &str) -> usize {
    let is_keyword = |word: &&str| {
        matches!(
            *word,
            "if" | "while" | "until" | "for" | "case" | "select" | "coproc" | "function"
        )
    };
    line.matches(['(', '{', '[', '!']).count()
        + line
            .split(|c: char| !c.is_ascii_lowercase())
            .filter(is_keyword)
            .count()
}

fn nesting(tokens: &[Token], open: &str, close: &str) -> usize {
    let depths = tokens
        .iter()
        .map(Token::to_str)
        .scan(0_usize, |depth, token| {
            *depth =
                (*depth + usize::from(token == open)).saturating_sub(usize::from(token == close));
            Some(*depth)
        });
    depths.max().unwrap_or(0)
}
