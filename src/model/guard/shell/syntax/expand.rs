//! Works out a word's value, and walks the commands that its expansions would run.

use brush_parser::ParserOptions;
use brush_parser::word::{
    self, Parameter, ParameterExpr, ParameterTransformOp, SpecialParameter, TildeExpr, WordPiece,
    WordPieceWithSource,
};

use super::Walker;
use super::word::{Unknown, Word};

/// Variables from the environment that hold a path or a name.
const INHERITED_NAMES: [&str; 5] = ["HOME", "PWD", "OLDPWD", "TMPDIR", "USER"];

impl Walker<'_> {
    pub(super) fn word(&mut self, source: &str) -> Word {
        let mut word = Word::default();
        if self.is_shallow(nesting(source))
            && let Some(pieces) = self.parse(|| word::parse(source, &ParserOptions::default()))
        {
            self.pieces(&pieces, source, false, &mut word);
        }
        if hides_command_in_subscript(word.start()) {
            self.opaque("an array subscript holds a command");
        }
        word
    }

    /// Walks text in which quotes mean nothing: a here-document, arithmetic, or the inside of `${}`.
    pub(super) fn text(&mut self, source: &str) {
        if self.is_shallow(nesting(source))
            && let Some(pieces) =
                self.parse(|| word::parse_heredoc(source, &ParserOptions::default()))
        {
            self.pieces(&pieces, source, true, &mut Word::default());
        }
    }

    fn pieces(
        &mut self,
        pieces: &[WordPieceWithSource],
        source: &str,
        quoted: bool,
        word: &mut Word,
    ) {
        for piece in pieces {
            let written = source
                .get(piece.start_index..piece.end_index)
                .unwrap_or_default();
            let rest = source.get(piece.end_index..).unwrap_or_default();
            match &piece.piece {
                // The parser falls back to a plain dollar sign for forms that newer shells run.
                WordPiece::Text(text) if text == "$" && rest.starts_with(['{', '(', '[']) => {
                    self.opaque("it holds an unknown kind of expansion");
                }
                WordPiece::Text(text) if !quoted => self.unquoted(text, rest, word),
                WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => word.push(text),
                WordPiece::EscapeSequence(text) => word.push(text[1..].trim_start_matches('\n')),
                WordPiece::AnsiCQuotedText(text) => match unescape(text) {
                    Some(text) => word.push(&text),
                    None => word.push_unknown(written, Unknown::Text),
                },
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    self.pieces(inner, source, true, word);
                }
                WordPiece::TildeExpansion(tilde) => match self.home {
                    Some(home) if matches!(tilde, TildeExpr::Home) => {
                        word.push(&home.to_string_lossy())
                    }
                    _ => word.push_unknown(written, Unknown::Names),
                },
                WordPiece::ArithmeticExpression(expression) => {
                    if expression.value.matches('(').count()
                        != expression.value.matches(')').count()
                    {
                        self.opaque("it holds double parentheses");
                    }
                    self.one_line(written);
                    self.text(&expression.value);
                    word.push_unknown(written, Unknown::Names);
                }
                WordPiece::ParameterExpansion(expression) => {
                    let names = self.parameter(expression, written);
                    substitute(word, written, names, quoted && !written.contains('@'));
                }
                WordPiece::CommandSubstitution(line)
                | WordPiece::BackquotedCommandSubstitution(line) => {
                    // Backquotes strip a layer of backslashes, which can bare a substitution.
                    if written.starts_with('`') && (line.contains("\\$") || line.contains("\\\\")) {
                        self.opaque("it holds escapes inside backquotes");
                    }
                    let names = self.subshell(|walker| walker.script(line));
                    substitute(word, written, names, quoted);
                }
            }
        }
    }

    /// Text outside quotes, where patterns and braces expand.
    fn unquoted(&mut self, text: &str, rest: &str, word: &mut Word) {
        // In zsh, parentheses after a pattern can run a command. Any other operator within a word
        // shows that the parser split the line differently from the shell.
        if text.contains(['(', ' ', '\t', '\n', ';', '|', '&', '<', '>']) {
            self.opaque("it holds an operator within a word");
        }
        let has_list = [text, rest]
            .iter()
            .any(|part| part.contains(',') || part.contains(".."));
        let braces = text.find('{').filter(|_| has_list);
        let is_option =
            word.text.starts_with('-') || (word.text.is_empty() && text.starts_with('-'));
        let pattern = text
            .find(['*', '?', '['])
            .filter(|_| text != "[" && !is_option);
        let Some(at) = braces.into_iter().chain(pattern).min() else {
            return word.push(text);
        };
        word.push(&text[..at]);
        word.many = true;
        let may_hold_dash = braces.is_some() && (text[at..].contains('-') || !rest.is_empty());
        word.push_unknown(
            &text[at..],
            if may_hold_dash {
                Unknown::Text
            } else {
                Unknown::Names
            },
        );
    }

    /// Walks a parameter expansion, and tells whether it yields only names.
    fn parameter(&mut self, expression: &ParameterExpr, written: &str) -> bool {
        let inside = written.strip_prefix("${").unwrap_or_default();
        self.one_line(written);
        self.text(inside);
        if inside.starts_with('!') || inside.contains("<(") || inside.contains(">(") {
            self.opaque("it holds an indirect expansion");
        }
        match expression {
            ParameterExpr::Parameter { parameter, .. }
            | ParameterExpr::RemoveSmallestSuffixPattern { parameter, .. }
            | ParameterExpr::RemoveLargestSuffixPattern { parameter, .. } => {
                self.holds_names(parameter)
            }
            ParameterExpr::ParameterLength { .. } => true,
            ParameterExpr::AssignDefaultValues { parameter, .. } => {
                let name = parameter.to_string();
                self.set(
                    name.trim_matches(['$', '{', '}']),
                    Word::supplied(false),
                    false,
                );
                false
            }
            ParameterExpr::Transform {
                op: ParameterTransformOp::PromptExpand,
                ..
            } => {
                self.opaque("it expands a variable as a prompt");
                false
            }
            _ => false,
        }
    }

    /// Within `${}` and arithmetic, the parser drops what follows a `#` on a line; the shell runs it.
    fn one_line(&mut self, expansion: &str) {
        if expansion.contains('\n') {
            self.opaque("an expansion spans lines");
        }
    }

    fn holds_names(&self, parameter: &Parameter) -> bool {
        match parameter {
            Parameter::Named(name) | Parameter::NamedWithAllIndices { name, .. } => self
                .names
                .get(name)
                .copied()
                .unwrap_or(INHERITED_NAMES.contains(&name.as_str())),
            Parameter::Special(special) => matches!(special, SpecialParameter::LastExitStatus),
            _ => false,
        }
    }
}

fn substitute(word: &mut Word, written: &str, names: bool, one_word: bool) {
    word.many |= !one_word;
    let unknown = match (names, one_word) {
        (true, _) => Unknown::Names,
        (false, true) => Unknown::Text,
        (false, false) => Unknown::Words,
    };
    word.push_unknown(written, unknown);
}

/// The value of `$'text'`, if it uses only the everyday escapes.
fn unescape(text: &str) -> Option<String> {
    let mut chars = text.chars();
    let mut value = String::new();
    while let Some(char) = chars.next() {
        value.push(match char {
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                quoted @ ('\\' | '\'' | '"') => quoted,
                _ => return None,
            },
            plain => plain,
        });
    }
    Some(value)
}

/// Bash evaluates `name[$(command)]` wherever it expects a number or a variable, quoted or not.
fn hides_command_in_subscript(text: &str) -> bool {
    let after_name =
        |at: usize| text[..at].ends_with(|char: char| char.is_alphanumeric() || char == '_');
    text.match_indices("[$(")
        .chain(text.match_indices("[`"))
        .any(|(at, _)| after_name(at))
}

/// How deep brackets nest inside the expansions of `source`.
fn nesting(source: &str) -> usize {
    let (mut depth, mut deepest, mut previous) = (0_usize, 0, ' ');
    for char in source.chars() {
        match char {
            '(' | '{' | '[' if depth > 0 || previous == '$' => depth += 1,
            ')' | '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
        previous = char;
    }
    deepest
}
