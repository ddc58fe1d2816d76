//! JSON from outside. A value takes many times its text in memory, so their number is bounded too.

use std::cell::Cell;

use serde::de::{DeserializeOwned, DeserializeSeed};

use super::budget::Budget;

const MAX_VALUES: usize = 2_000_000;

/// Reads `bytes`, which may start with a byte-order mark.
pub fn read<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    if bytes.len() > MAX_VALUES {
        let budget = Budget {
            left: &Cell::new(MAX_VALUES),
            per_byte: 0,
            exceeded: "it has over 2,000,000 values",
        };
        budget.deserialize(&mut serde_json::Deserializer::from_slice(bytes))?;
    }
    serde_json::from_slice(bytes)
}
