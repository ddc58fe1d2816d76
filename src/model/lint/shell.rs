//! Just enough of a command's shape to say which programs it runs and whether it can fail.

use brush_parser::{Token, TokenizerOptions};

/// The tokenizer recurses on brackets. A command with more is a script, and is left alone.
const MAX_BRACKETS: usize = 64;
const KEYWORDS: [&str; 9] = [
    "if", "for", "while", "until", "case", "select", "function", "{", "[[",
];
const ALWAYS_SUCCEED: [&str; 7] = ["true", ":", "echo", "printf", "pwd", "sleep", "date"];
/// At the end of a pipe, these hide the status of what feeds them.
const FILTERS: [&str; 7] = ["tee", "cat", "head", "tail", "sort", "wc", "uniq"];

pub enum Shape {
    /// Simple commands, and the operators between them.
    Plain(Vec<Part>),
    /// It has loops or conditions.
    Script,
    /// It leaves a quote or a bracket open.
    Broken,
}

#[derive(Default)]
pub struct Part {
    /// The operator before it, or nothing.
    joint: String,
    /// Whether it is inside parentheses, after their first command.
    nested: bool,
    grouped: bool,
    words: Vec<String>,
}

impl Shape {
    pub fn of(command: &str) -> Self {
        if command.matches(['(', '{', '[']).count() > MAX_BRACKETS || command.contains("<<") {
            return Self::Script;
        }
        let Ok(tokens) = brush_parser::uncached_tokenize_str(command, &TokenizerOptions::default())
        else {
            return Self::Broken;
        };
        let (mut parts, mut part, mut depth) = (Vec::new(), Part::default(), 0);
        let mut tokens = tokens.into_iter();
        while let Some(token) = tokens.next() {
            match (&token, token.to_str()) {
                (Token::Word(..), word) if part.words.is_empty() && KEYWORDS.contains(&word) => {
                    return Self::Script;
                }
                (Token::Word(..), word) if part.words.is_empty() && is_assignment(word) => {}
                (Token::Word(..), word) => part.words.push(word.to_owned()),
                (_, "(") => (depth, part.grouped) = (depth + 1, true),
                (_, ")") => depth -= 1,
                (_, operator) if operator.contains(['<', '>']) => drop(tokens.next()),
                (_, "\n") if part.words.is_empty() => {}
                (_, joint) => {
                    let next = Part {
                        joint: joint.to_owned(),
                        nested: depth > 0,
                        ..Part::default()
                    };
                    parts.push(std::mem::replace(&mut part, next));
                }
            }
        }
        parts.push(part);
        parts.retain(|part| !part.words.is_empty());
        if depth == 0 {
            Self::Plain(parts)
        } else {
            Self::Broken
        }
    }
}

impl Part {
    /// The program's name without quotes, unless it takes running something to know it.
    pub fn program(&self) -> Option<String> {
        let name = self.words.iter().find(|word| *word != "!")?;
        (!name.contains(['$', '`', '*', '~'])).then(|| brush_parser::unquote_str(name))
    }

    fn can_fail(&self) -> bool {
        let name = self.words[0]
            .trim_start_matches("/usr")
            .trim_start_matches("/bin/");
        let succeeds = ALWAYS_SUCCEED.contains(&name)
            || self.joint == "|" && FILTERS.contains(&name)
            || self.words == ["exit", "0"];
        self.grouped || !succeeds
    }
}

/// Whether the exit status can be anything but 0.
pub fn can_fail(parts: &[Part]) -> bool {
    let stops_early =
        |part: &Part| part.words[0] == "set" || part.words[0] == "exit" && part.can_fail();
    if parts.iter().any(stops_early) {
        return true;
    }
    let outer: Vec<_> = parts.iter().filter(|part| !part.nested).collect();
    outer
        .chunk_by(|_, next| next.joint == "|")
        .fold(false, |so_far, pipeline| {
            let last = pipeline[pipeline.len() - 1].can_fail() || pipeline[0].words[0] == "!";
            match pipeline[0].joint.as_str() {
                "&&" => so_far || last,
                "||" => so_far && last,
                _ => last,
            }
        })
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}
