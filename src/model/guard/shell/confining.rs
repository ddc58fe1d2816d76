//! Rewrites a line so that it runs in the sandbox, whole or only its unknown commands.
//!
//! A host holds its permission rules against the new line only. So the old one is repeated after an
//! `exit`, where it never runs: whatever the rules denied or asked about, they still do.

use std::collections::BTreeSet;

const IN_SANDBOX: &str = "git-plan exec --offline -- ";
const IN_SHELL: &str = "bash -c ";

/// All of `line` in one sandbox.
pub fn confine_line(line: &str) -> Option<String> {
    Some(format!("{IN_SANDBOX}{}; exit\n{line}", in_shell(line)?))
}

/// Whether [`confine_line`] made `line`.
pub fn is_confined_line(line: &str) -> bool {
    let given = line.strip_prefix(IN_SANDBOX).and_then(given_to_shell);
    given.and_then(|given| confine_line(&given)).as_deref() == Some(line)
}

/// `line` with the sandbox before the commands at `starts`, which count characters.
///
/// That is for a line such as `curl … | python3 …`, in which a known read needs the network.
pub fn confine_commands(line: &str, starts: &BTreeSet<usize>) -> Option<String> {
    if starts.is_empty() || line.contains(IN_SANDBOX) {
        return None;
    }

    let mut confined = String::new();
    for (at, char) in line.chars().enumerate() {
        if starts.contains(&at) {
            confined += IN_SANDBOX;
        }
        confined.push(char);
    }
    Some(format!("{}; exit\n{line}", in_shell(&confined)?))
}

/// What comes before the `exit` in a line that [`confine_commands`] made. Any other line is whole.
pub fn running_part(line: &str) -> &str {
    before_exit(line).unwrap_or(line)
}

fn before_exit(line: &str) -> Option<&str> {
    let confined = given_to_shell(line)?;
    let running = in_shell(&confined)?;

    let repeated = line.strip_prefix(&running)?.strip_prefix("; exit\n")?;
    (repeated == confined.replace(IN_SANDBOX, "")).then(|| &line[..running.len()])
}

fn in_shell(line: &str) -> Option<String> {
    let quoted = shlex::try_quote(line).ok()?;
    Some(format!("{IN_SHELL}{quoted}"))
}

/// What `line` gives to the shell, if it starts as [`in_shell`] makes it and a semicolon follows.
fn given_to_shell(line: &str) -> Option<String> {
    let word = shlex::Shlex::new(line.strip_prefix(IN_SHELL)?).next()?;
    Some(word.strip_suffix(';')?.to_owned())
}
