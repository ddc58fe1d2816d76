//! Looks for words in prose, in any letter case.

/// A list of words and phrases in lower case, separated by commas.
///
/// One that ends in `*` matches any ending. One that is not ASCII matches anywhere, since its script may
/// not put spaces between words.
#[derive(Clone, Copy)]
pub struct Words(pub &'static str);

impl Words {
    /// Whether `word` is one of them.
    pub fn include(self, word: &str) -> bool {
        // A search of the whole list is much cheaper than splitting it, and nearly always says no.
        let may_be = self.0.contains(word)
            || (word.bytes().any(|byte| byte.is_ascii_uppercase())
                && self.0.contains(&word.to_ascii_lowercase()));
        may_be && !word.is_empty() && self.each().any(|known| known.eq_ignore_ascii_case(word))
    }

    /// As [`Self::include`], but in the same letter case.
    pub fn include_exactly(self, word: &str) -> bool {
        !word.is_empty() && self.0.contains(word) && self.each().any(|known| known == word)
    }

    pub fn occur_in(self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.each().any(|word| !ends(word, &text).is_empty())
    }

    /// What follows each occurrence in `text`, which is in lower case.
    pub fn followers(self, text: &str) -> impl Iterator<Item = &str> {
        self.each()
            .flat_map(move |word| ends(word, text))
            .map(|end| &text[end..])
    }

    /// `text`, which is in lower case, with blanks in their place.
    pub fn removed_from(self, text: &str) -> String {
        let mut blanked = text.to_owned();
        for word in self.each() {
            let length = word.trim_end_matches('*').len();
            for end in ends(word, text) {
                blanked.replace_range(end - length..end, &" ".repeat(length));
            }
        }
        blanked
    }

    pub fn each(self) -> impl Iterator<Item = &'static str> {
        self.0.split(',').map(str::trim_ascii)
    }
}

/// Where each occurrence of `word` in `text` ends.
fn ends(word: &str, text: &str) -> Vec<usize> {
    let stem = word.trim_end_matches('*');
    // `contains` is much cheaper to set up than a search for positions, and nearly always says no.
    if !text.contains(stem) {
        return Vec::new();
    }

    let is_letter = |c: char| c.is_ascii_alphanumeric();
    let takes_any_ending = stem != word;
    let mut ends = Vec::new();
    for (start, _) in text.match_indices(stem) {
        let end = start + stem.len();
        let starts_word = !text[..start].ends_with(is_letter);
        let ends_word = takes_any_ending || !text[end..].starts_with(is_letter);
        if (starts_word && ends_word) || !stem.is_ascii() {
            ends.push(end);
        }
    }
    ends
}
