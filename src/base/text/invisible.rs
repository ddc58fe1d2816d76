//! Characters that a plan may hold but no screen draws. An agent reads them, so the approver must too.

use std::fmt::Write;

const ZERO_WIDTH_JOINER: char = '\u{200D}';
const EMOJI_STYLE: char = '\u{FE0F}';

/// `text` with each of them spelled out, unless it is shaping the letter or emoji before it.
pub fn spelled_out(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut before = ' ';
    for c in text.chars() {
        if is_invisible(c) && !shapes(before, c) {
            let _ = write!(shown, "<U+{:04X}>", u32::from(c));
        } else {
            shown.push(c);
        }
        before = c;
    }
    shown
}

fn shapes(before: char, c: char) -> bool {
    let is_shaper = matches!(c, '\u{200C}'..='\u{200F}' | '\u{FE0E}' | EMOJI_STYLE);
    let joins_emoji = before == EMOJI_STYLE && c == ZERO_WIDTH_JOINER;

    joins_emoji || (is_shaper && !before.is_ascii() && !is_invisible(before))
}

/// Unicode's default-ignorable code points, less those that no stored text may hold.
fn is_invisible(c: char) -> bool {
    matches!(
        u32::from(c),
        0xAD | 0x34F | 0x61C | 0x115F | 0x1160 | 0x17B4 | 0x17B5 | 0x180B..=0x180F | 0x200B..=0x200F
            | 0x2060..=0x206F | 0x3164 | 0xFE00..=0xFE0F | 0xFEFF | 0xFFA0 | 0xFFF0..=0xFFF8
            | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A | 0xE0080..=0xE0FFF
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_shapes_a_word_or_an_emoji_is_left_alone() {
        for text in [
            "می\u{200C}خواهم",
            "👩\u{200D}💻",
            "⚠\u{FE0F}",
            "🏳\u{FE0F}\u{200D}🌈",
        ] {
            assert_eq!(spelled_out(text), text);
        }
    }

    #[test]
    fn what_could_carry_a_message_is_spelled_out() {
        assert_eq!(spelled_out("te\u{200D}st"), "te<U+200D>st");
        assert_eq!(
            spelled_out("é\u{200C}\u{200D}\u{E0101}"),
            "é\u{200C}<U+200D><U+E0101>"
        );
    }
}
