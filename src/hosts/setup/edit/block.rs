//! A block of lines between two markers.

/// `text` with `body` between the markers or, given none, without the block.
pub fn replace(text: &str, start: &str, body: Option<&str>, end: &str) -> Result<String, String> {
    let block = body.map(|body| format!("{start}\n{body}{end}\n"));
    let Some(from) = line(text, start, 0) else {
        // One line break always goes before the block, so that taking one out restores the text.
        return Ok(match block {
            Some(block) if text.is_empty() => block,
            Some(block) => format!("{text}\n{block}"),
            None => text.to_owned(),
        });
    };
    let to =
        line(text, end, from.end).ok_or_else(|| format!("`{start}` has no `{end}` after it"))?;
    let (before, after) = (&text[..from.start], &text[to.end..]);
    Ok(match block {
        Some(block) => format!("{before}{block}{after}"),
        None if after.is_empty() || before.ends_with("\n\n") => {
            format!("{}{after}", before.strip_suffix('\n').unwrap_or(before))
        }
        None => format!("{before}{after}"),
    })
}

/// The first line from `offset` on that holds only `marker`.
fn line(text: &str, marker: &str, mut offset: usize) -> Option<std::ops::Range<usize>> {
    text[offset..].split_inclusive('\n').find_map(|line| {
        offset += line.len();
        (line.trim() == marker).then(|| offset - line.len()..offset)
    })
}
