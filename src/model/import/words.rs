//! Looks for words in prose, in any letter case.

/// A list of words and phrases in lower case, separated by commas.
///
/// One that ends in `*` matches any ending. One that is not ASCII matches anywhere, since its script may
/// not put spaces between words.
#[derive(Clone, Copy)]
pub struct Words(pub &'static str);

impl Words {
    /// Whether `word` is exactly one of them.
    pub fn include(self, word: &str) -> bool {
        self.each().any(|known| known.eq_ignore_ascii_case(word))
    }

    pub fn occur_in(self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.each().any(|word| ends(word, &text).next().is_some())
    }

    /// What follows each occurrence in `text`, which is in lower case.
    pub fn followers(self, text: &str) -> impl Iterator<Item = &str> {
        self.each()
            .flat_map(move |word| ends(word, text))
            .map(|end| &text[end..])
    }

    /// `text`, which is in lower case, with blanks in their place.
    pub fn removed_from(self, text: &str) -> String {
        let mut text = text.to_owned();
        let places = self.each().flat_map(|word| {
            ends(word, &text).map(move |end| end - word.trim_end_matches('*').len()..end)
        });
        for place in places.collect::<Vec<_>>() {
            text.replace_range(place.clone(), &" ".repeat(place.len()));
        }
        text
    }

    pub fn each(self) -> impl Iterator<Item = &'static str> {
        self.0.split(',').map(str::trim_ascii)
    }
}

fn ends<'a>(word: &'static str, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    let stem = word.trim_end_matches('*');
    let inside = |c: char| c.is_ascii_alphanumeric();
    // `contains` is much cheaper to set up than a search for positions, and nearly always says no.
    let found = text
        .contains(stem)
        .then(|| text.match_indices(stem))
        .into_iter()
        .flatten();
    found.filter_map(move |(start, _)| {
        let end = start + stem.len();
        let whole =
            !text[..start].ends_with(inside) && (stem != word || !text[end..].starts_with(inside));
        (whole || !stem.is_ascii()).then_some(end)
    })
}
