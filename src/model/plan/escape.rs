//! Keeps a line of text from being read as Markdown structure, with a backslash that Markdown hides.

/// Puts a backslash before each line that starts with punctuation.
pub fn escape(text: &str) -> String {
    map_lines(text, |line| {
        if starts_with_punctuation(line) {
            format!("\\{line}")
        } else {
            line.to_owned()
        }
    })
}

/// Undoes [`escape`].
pub fn unescape(text: &str) -> String {
    map_lines(text, |line| match line.strip_prefix('\\') {
        Some(escaped) if starts_with_punctuation(escaped) => escaped.to_owned(),
        _ => line.to_owned(),
    })
}

/// Changes each line after its indentation.
fn map_lines(text: &str, change: impl Fn(&str) -> String) -> String {
    let mut lines = Vec::new();
    for line in text.split('\n') {
        let content = line.trim_start();
        let indent = &line[..line.len() - content.len()];
        lines.push(format!("{indent}{}", change(content)));
    }
    lines.join("\n")
}

fn starts_with_punctuation(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_punctuation())
}
