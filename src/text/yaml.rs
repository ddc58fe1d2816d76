//! The one place that knows the YAML library. YAML arrives from pull requests, so its size, its
//! nesting and what its aliases expand to are bounded before anything is built from it.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};
pub use serde_yaml::{Mapping, Value};

use super::{Place, Problem};

/// The most bytes that a document may have, as written and with its aliases expanded.
pub const MAX_BYTES: usize = 256 * 1024;
/// The parser's time grows with the square of bracket depth, and it checks depth only afterwards.
const MAX_BRACKETS: usize = 4096;

/// Reads `text`, which starts on line `first_line` of its file. Repeated keys are refused.
pub fn read<T: DeserializeOwned>(text: &str, first_line: usize) -> Result<T, Problem> {
    if text.len() > MAX_BYTES || text.matches(['[', '{']).count() > MAX_BRACKETS {
        let message = format!("the YAML is over {} KiB or {MAX_BRACKETS} brackets", MAX_BYTES / 1024);
        return Err(Problem::new(message, "shorten it"));
    }
    Budget(&Cell::new(MAX_BYTES))
        .deserialize(serde_yaml::Deserializer::from_str(text))
        .and_then(|()| serde_yaml::from_str::<Value>(text))
        .and_then(|_| serde_yaml::from_str(text))
        .map_err(|error| problem(&error, first_line))
}

/// One line of text as a YAML scalar, quoted only if it has to be.
pub fn scalar(text: &str) -> String {
    match serde_yaml::to_string(text) {
        Ok(yaml) if !yaml.trim_end().contains('\n') && !yaml.starts_with('"') => yaml.trim_end().to_owned(),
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
    let problem =
        Problem::new(cause, "correct the YAML; a value that holds `: ` or starts with a symbol needs quotes");
    let (line, column) = error.location().map_or((1, 1), |at| (at.line(), at.column()));
    problem.at(Place { line: line + first_line - 1, column })
}

/// Walks a document, paying for each node, and fails when the allowance runs out.
#[derive(Clone, Copy)]
struct Budget<'a>(&'a Cell<usize>);

impl Budget<'_> {
    fn pay<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let left = self
            .0
            .get()
            .checked_sub(bytes + 1)
            .ok_or_else(|| E::custom("aliases expand past the size limit"))?;
        self.0.set(left);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Budget<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        self.pay(0)?;
        from.deserialize_any(self)
    }
}

macro_rules! free {
    ($($method:ident($($kind:ty)?)),*) => {
        $(fn $method<E: de::Error>(self $(, _: $kind)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for Budget<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("plain YAML, without tags")
    }

    free!(visit_unit(), visit_none(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.pay(text.len())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_alias_expansion_is_refused() {
        let bomb = format!("a: &a [{}]\nb: [{}]\n", "x,".repeat(2000), "*a,".repeat(2000));
        assert!(read::<Value>(&bomb, 1).unwrap_err().message.contains("aliases expand"));
    }

    #[test]
    fn repeated_keys_and_deep_nesting_are_refused() {
        assert!(read::<Value>("a: 1\na: 2\n", 1).unwrap_err().message.contains("duplicate"));
        assert!(read::<Value>(&"[".repeat(100_000), 1).unwrap_err().message.contains("brackets"));
    }
}
