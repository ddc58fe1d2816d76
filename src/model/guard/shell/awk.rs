//! Whether an awk program only prints: no `system`, no pipe, and no `>` that redirects a `print`.

use std::iter::Peekable;
use std::str::Chars;

pub fn only_prints(program: &str) -> bool {
    scan(&mut program.chars().peekable()).is_some()
}

/// Gives `None` at the first thing that is unfinished, or that may do more than print.
fn scan(program: &mut Peekable<Chars>) -> Option<()> {
    // After a value, a slash divides and a newline ends the statement.
    let mut after_value = false;
    // The depth of parentheses within the `print` statement that is being read, if one is.
    let mut print_depth: Option<usize> = None;

    while let Some(char) = program.next() {
        after_value = match char {
            ' ' | '\t' => continue,
            '\\' => {
                program.next()?;
                continue;
            }
            '#' => {
                while program.next_if(|char| *char != '\n').is_some() {}
                continue;
            }
            '/' if after_value => false,
            '"' | '/' => {
                skip_quoted(program, char)?;
                true
            }
            '|' => {
                // One bar alone is a pipe.
                program.next_if_eq(&'|')?;
                false
            }
            '>' if print_depth == Some(0) => return None,
            // In gawk, it loads code or calls a function by a computed name.
            '@' => return None,
            '+' | '-' if program.next_if_eq(&char).is_some() => {
                // Implementations differ on what a slash means after `++` and `--`.
                while program.next_if_eq(&' ').is_some() {}
                if program.peek() == Some(&'/') {
                    return None;
                }
                true
            }
            '(' => {
                print_depth = print_depth.map(|depth| depth + 1);
                false
            }
            ')' => {
                print_depth = print_depth.map(|depth| depth.saturating_sub(1));
                true
            }
            '\n' if !after_value => false,
            ';' | '}' | '\n' => {
                print_depth = None;
                false
            }
            'a'..='z' | 'A'..='Z' | '_' => match take_name(char, program).as_str() {
                "system" => return None,
                "print" | "printf" => {
                    print_depth = Some(0);
                    false
                }
                _ => true,
            },
            '0'..='9' | ']' | '.' => true,
            _ => false,
        };
    }
    Some(())
}

fn take_name(first: char, program: &mut Peekable<Chars>) -> String {
    let mut name = String::from(first);
    while let Some(char) = program.next_if(|char| char.is_ascii_alphanumeric() || *char == '_') {
        name.push(char);
    }
    name
}

/// Skips a string or a regular expression. Neither spans lines, and in brackets a slash is plain.
fn skip_quoted(program: &mut Peekable<Chars>, delimiter: char) -> Option<()> {
    let mut in_brackets = false;
    loop {
        match program.next()? {
            '\n' => return None,
            '\\' => _ = program.next(),
            '[' if delimiter == '/' => in_brackets = true,
            ']' => in_brackets = false,
            char if char == delimiter && !in_brackets => return Some(()),
            _ => {}
        }
    }
}
