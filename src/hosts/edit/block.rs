//! A block of lines between two markers.

/// `text` with `body` between the markers or, given none, without the block.
pub fn replace(text: &str, start: &str, body: Option<&str>, end: &str) -> Result<String, String> {
    let block = body.map(|body| format!("{start}\n{body}{end}\n"));
    let Some(first) = find_line(text, start, 0) else {
        // One line break always goes before the block, so that taking one out restores the text.
        return Ok(match block {
            Some(block) if text.is_empty() => block,
            Some(block) => format!("{text}\n{block}"),
            None => text.to_owned(),
        });
    };
    let Some(last) = find_line(text, end, first.end) else {
        return Err(format!("`{start}` has no `{end}` after it"));
    };

    let before = &text[..first.start];
    let after = &text[last.end..];
    Ok(match block {
        Some(block) => format!("{before}{block}{after}"),
        None if after.is_empty() || before.ends_with("\n\n") => {
            format!("{}{after}", before.strip_suffix('\n').unwrap_or(before))
        }
        None => format!("{before}{after}"),
    })
}

/// The first line from `offset` on that holds only `marker`.
fn find_line(text: &str, marker: &str, mut offset: usize) -> Option<std::ops::Range<usize>> {
    for line in text[offset..].split_inclusive('\n') {
        let end = offset + line.len();
        if line.trim() == marker {
            return Some(offset..end);
        }
        offset = end;
    }
    None
}
