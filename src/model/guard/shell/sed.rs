//! Whether a sed script only prints. Its `w` and `e`, as commands or as flags of `s`, do more.

use std::iter::Peekable;
use std::str::Chars;

type Script<'a> = Peekable<Chars<'a>>;

pub fn only_prints(script: &str) -> bool {
    commands(&mut script.chars().peekable()).is_some()
}

fn commands(script: &mut Script) -> Option<()> {
    while let Some(char) = script.next() {
        match char {
            // Addresses, their modifiers, and separators.
            '0'..='9'
            | '$'
            | ','
            | '~'
            | '+'
            | '!'
            | 'I'
            | 'M'
            | ';'
            | '{'
            | '}'
            | ' '
            | '\t'
            | '\n' => {}
            '/' => regex(script, '/')?,
            '\\' => {
                let delimiter = script.next()?;
                regex(script, delimiter)?;
            }
            's' | 'y' => {
                let delimiter = script.next()?;
                if char == 's' {
                    regex(script, delimiter)?
                } else {
                    text(script, delimiter)?
                }
                text(script, delimiter)?;
                while script
                    .next_if(|flag| "gpiImM0123456789".contains(*flag))
                    .is_some()
                {}
            }
            'p' | 'P' | 'd' | 'D' | 'n' | 'N' | 'g' | 'G' | 'h' | 'H' | 'x' | 'l' | 'q' | 'Q'
            | 'z' | 'F' | '=' => {}
            ':' | 'b' | 't' | 'T' => {
                while script.next_if_eq(&' ').is_some() {}
                while script
                    .next_if(|char| char.is_alphanumeric() || *char == '_')
                    .is_some()
                {}
            }
            'a' | 'i' | 'c' => _ = text(script, '\n'),
            '#' | 'r' | 'R' => _ = script.find(|char| *char == '\n'),
            _ => return None,
        }
    }
    Some(())
}

fn text(script: &mut Script, delimiter: char) -> Option<()> {
    loop {
        match script.next()? {
            char if char == delimiter => return Some(()),
            '\\' => _ = script.next(),
            _ => {}
        }
    }
}

fn regex(script: &mut Script, delimiter: char) -> Option<()> {
    loop {
        match script.next()? {
            char if char == delimiter => return Some(()),
            '\\' => _ = script.next(),
            '[' => bracket(script)?,
            _ => {}
        }
    }
}

/// Inside brackets, the delimiter and the backslash are plain characters.
fn bracket(script: &mut Script) -> Option<()> {
    script.next_if_eq(&'^');
    script.next_if_eq(&']');
    loop {
        match script.next()? {
            ']' => return Some(()),
            '[' if script.next_if(|char| ":.=".contains(*char)).is_some() => {
                _ = script.find(|char| *char == ']')?
            }
            _ => {}
        }
    }
}
