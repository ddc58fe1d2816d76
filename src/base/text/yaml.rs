//! The one place that knows the YAML library. YAML arrives from pull requests, so its size, its
//! nesting and what its aliases expand to are bounded before anything is built from it.

use std::cell::Cell;

use serde::de::{DeserializeOwned, DeserializeSeed};
pub use serde_yaml::{Mapping, Value};

use super::budget::Budget;
use super::{Place, Problem};

/// The most bytes that a document may have, as written and with its aliases expanded.
pub const MAX_BYTES: usize = 256 * 1024;
/// The parser's time grows with the square of bracket depth, and it checks depth only afterwards.
const MAX_BRACKETS: usize = 4096;

/// Reads `text`, which starts on line `first_line` of its file. Repeated keys are refused.
pub fn read<T: DeserializeOwned>(text: &str, first_line: usize) -> Result<T, Problem> {
    // The library's own mapping refuses a repeated key, and other maps take the last one.
    read_strict::<Value>(text, first_line)?;
    serde_yaml::from_str(text).map_err(|error| problem(&error, first_line))
}

/// [`read`] in half the time, for a `T` that refuses repeated keys by itself, as a struct does.
pub fn read_strict<T: DeserializeOwned>(text: &str, first_line: usize) -> Result<T, Problem> {
    if text.len() > MAX_BYTES || text.matches(['[', '{']).count() > MAX_BRACKETS {
        let message = format!(
            "the YAML is over {} KiB or {MAX_BRACKETS} brackets",
            MAX_BYTES / 1024
        );
        return Err(Problem::new(message, "shorten it"));
    }

    read_within_budget(text).map_err(|error| problem(&error, first_line))
}

fn read_within_budget<T: DeserializeOwned>(text: &str) -> serde_yaml::Result<T> {
    let budget = Budget {
        left: &Cell::new(MAX_BYTES),
        per_byte: 1,
        exceeded: "aliases expand past the size limit",
    };
    // It refuses only tags and what aliases expand to, and an alias needs an anchor.
    if text.contains(['&', '!']) {
        budget.deserialize(serde_yaml::Deserializer::from_str(text))?;
    }

    serde_yaml::from_str(text)
}

/// One line of text as a YAML scalar, quoted only if it has to be.
pub fn scalar(text: &str) -> String {
    match serde_yaml::to_string(text) {
        Ok(yaml) if !yaml.trim_end().contains('\n') && !yaml.starts_with('"') => {
            yaml.trim_end().to_owned()
        }
        // A JSON string is a YAML string, and unlike the library's it leaves emoji readable.
        _ => serde_json::Value::from(text)
            .to_string()
            .replace('\u{FFFE}', "\\uFFFE")
            .replace('\u{FFFF}', "\\uFFFF"),
    }
}

fn problem(error: &serde_yaml::Error, first_line: usize) -> Problem {
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    let problem = Problem::new(
        cause,
        "correct the YAML; a value that holds `: ` or starts with a symbol needs quotes",
    );
    let (line, column) = error
        .location()
        .map_or((1, 1), |at| (at.line(), at.column()));
    problem.at(Place {
        line: line + first_line - 1,
        column,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_alias_expansion_is_refused() {
        let bomb = format!(
            "a: &a [{}]\nb: [{}]\n",
            "x,".repeat(2000),
            "*a,".repeat(2000)
        );
        assert!(
            read::<Value>(&bomb, 1)
                .unwrap_err()
                .message
                .contains("aliases expand")
        );
    }

    #[test]
    fn repeated_keys_and_deep_nesting_are_refused() {
        assert!(
            read::<Value>("a: 1\na: 2\n", 1)
                .unwrap_err()
                .message
                .contains("duplicate")
        );
        assert!(
            read::<Value>(&"[".repeat(100_000), 1)
                .unwrap_err()
                .message
                .contains("brackets")
        );
    }
}
