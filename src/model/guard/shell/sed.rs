//! Whether a sed script only prints. Its `w` and `e`, as commands or as flags of `s`, do more.
//!
//! Each function skips one construct, and gives `None` if that is unfinished or not harmless.

use std::iter::Peekable;
use std::str::Chars;

const ADDRESSES_AND_SEPARATORS: &str = "0123456789$,~+!IM;{} \t\n";
const COMMANDS_WITHOUT_TEXT: &str = "pPdDnNgGhHxlqQzF=";
const HARMLESS_FLAGS: &str = "gpiImM0123456789";

pub fn only_prints(script: &str) -> bool {
    skip_commands(&mut script.chars().peekable()).is_some()
}

fn skip_commands(script: &mut Peekable<Chars>) -> Option<()> {
    while let Some(char) = script.next() {
        match char {
            _ if ADDRESSES_AND_SEPARATORS.contains(char) => {}
            _ if COMMANDS_WITHOUT_TEXT.contains(char) => {}
            '/' => skip_regex(script, '/')?,
            '\\' => {
                let delimiter = script.next()?;
                skip_regex(script, delimiter)?;
            }
            's' | 'y' => {
                let delimiter = script.next()?;
                let skip_source = if char == 's' { skip_regex } else { skip_text };
                skip_source(script, delimiter)?;
                skip_text(script, delimiter)?;
                skip_while(script, |flag| HARMLESS_FLAGS.contains(flag));
            }
            // A label, or a jump to one.
            ':' | 'b' | 't' | 'T' => {
                skip_while(script, |char| char == ' ');
                skip_while(script, |char| char.is_alphanumeric() || char == '_');
            }
            // Their text may also end with the script.
            'a' | 'i' | 'c' => _ = skip_text(script, '\n'),
            '#' | 'r' | 'R' => skip_while(script, |char| char != '\n'),
            _ => return None,
        }
    }
    Some(())
}

fn skip_while(script: &mut Peekable<Chars>, is_skipped: impl Fn(char) -> bool) {
    while script.next_if(|char| is_skipped(*char)).is_some() {}
}

fn skip_text(script: &mut Peekable<Chars>, delimiter: char) -> Option<()> {
    loop {
        match script.next()? {
            char if char == delimiter => return Some(()),
            '\\' => _ = script.next(),
            _ => {}
        }
    }
}

fn skip_regex(script: &mut Peekable<Chars>, delimiter: char) -> Option<()> {
    loop {
        match script.next()? {
            char if char == delimiter => return Some(()),
            '\\' => _ = script.next(),
            '[' => skip_brackets(script)?,
            _ => {}
        }
    }
}

/// Inside brackets, the delimiter and the backslash are plain characters.
fn skip_brackets(script: &mut Peekable<Chars>) -> Option<()> {
    script.next_if_eq(&'^');
    script.next_if_eq(&']');

    loop {
        match script.next()? {
            ']' => return Some(()),
            // A class, such as `[:alpha:]`.
            '[' if matches!(script.peek(), Some(':' | '.' | '=')) => {
                script.find(|char| *char == ']')?;
            }
            _ => {}
        }
    }
}
