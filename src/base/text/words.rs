//! Counts, lists and times in a sentence.

use std::fmt::Display;

/// `1 step`, `2 steps`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {}", plural(noun, count))
}

/// `a`, `a and b`, `a, b and c`; a long list ends in `and 7 more`.
pub fn listed(items: &[impl Display]) -> String {
    listed_of(items, items.len())
}

/// As [`listed`], for a list of `total` items of which only the `first` are at hand.
pub fn listed_of(first: &[impl Display], total: usize) -> String {
    const SHOWN: usize = 12;
    let mut words: Vec<_> = first.iter().take(SHOWN).map(ToString::to_string).collect();
    if total > words.len() {
        words.push(format!("{} more", total - words.len()));
    }

    match words.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}

/// `step 2`, `steps 2 and 3`.
pub fn numbered(noun: &str, numbers: &[impl Display]) -> String {
    format!("{} {}", plural(noun, numbers.len()), listed(numbers))
}

fn plural(noun: &str, count: usize) -> String {
    if count == 1 {
        noun.to_owned()
    } else {
        format!("{noun}s")
    }
}

/// Seconds since 1970 in ISO 8601, as UTC.
pub fn timestamp(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds)
        .unwrap_or_default()
        .to_string()
}

/// `40 ms`, `2.5 s`, `3 min 10 s`.
pub fn duration(milliseconds: u64) -> String {
    match milliseconds {
        ..1000 => format!("{milliseconds} ms"),
        1000..60_000 => format!("{:.1} s", milliseconds as f64 / 1000.0),
        _ => format!(
            "{} min {} s",
            milliseconds / 60_000,
            milliseconds / 1000 % 60
        ),
    }
}
