//! Whether an awk program only prints: no `system`, no pipe, and no `>` that redirects a `print`.

use std::iter::Peekable;
use std::str::Chars;

pub fn only_prints(program: &str) -> bool {
    scan(&mut program.chars().peekable()).is_some()
}

fn scan(program: &mut Peekable<Chars>) -> Option<()> {
    // After a value, a slash divides and a newline ends the statement.
    let mut after_value = false;
    // The depth of parentheses within the `print` statement being read.
    let mut print: Option<usize> = None;
    while let Some(char) = program.next() {
        after_value = match char {
            ' ' | '\t' => after_value,
            '\\' => program.next().map(|_| after_value)?,
            '#' => {
                while program.next_if(|char| *char != '\n').is_some() {}
                after_value
            }
            '"' => quoted(program, '"').map(|()| true)?,
            '/' if !after_value => quoted(program, '/').map(|()| true)?,
            '|' => program.next_if_eq(&'|').map(|_| false)?,
            '>' if print == Some(0) => return None,
            '@' => return None,
            '+' | '-' if program.next_if_eq(&char).is_some() => {
                // Implementations differ on what a slash means here.
                while program.next_if_eq(&' ').is_some() {}
                (program.peek() != Some(&'/')).then_some(true)?
            }
            '(' | ')' => {
                print = print.map(|depth| {
                    if char == '(' {
                        depth + 1
                    } else {
                        depth.saturating_sub(1)
                    }
                });
                char == ')'
            }
            ';' | '}' | '\n' => {
                print = print.filter(|_| char == '\n' && !after_value);
                false
            }
            _ if char.is_ascii_alphabetic() || char == '_' => match name(char, program).as_str() {
                "system" => return None,
                "print" | "printf" => {
                    print = Some(0);
                    false
                }
                _ => true,
            },
            _ => char.is_ascii_digit() || char == ']' || char == '.',
        };
    }
    Some(())
}

fn name(first: char, program: &mut Peekable<Chars>) -> String {
    let rest =
        std::iter::from_fn(|| program.next_if(|char| char.is_ascii_alphanumeric() || *char == '_'));
    std::iter::once(first).chain(rest).collect()
}

/// Skips a string or a regular expression. Neither spans lines, and in a bracket a slash is plain.
fn quoted(program: &mut Peekable<Chars>, delimiter: char) -> Option<()> {
    let mut in_bracket = false;
    loop {
        match program.next()? {
            '\n' => return None,
            '\\' => _ = program.next(),
            '[' if delimiter == '/' => in_bracket = true,
            ']' => in_bracket = false,
            char if char == delimiter && !in_bracket => return Some(()),
            _ => {}
        }
    }
}
