//! A word after quote removal, with as much of its value as can be known beforehand.

/// What the unknown parts of a word can hold, from harmless to anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unknown {
    #[default]
    Nothing,
    /// Names of files or commits, or numbers.
    Names,
    /// Any text, kept in one word by quotes.
    Text,
    /// Any number of any words.
    Words,
}

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// The value, with each unknown part as it was written.
    pub text: String,
    /// How much of `text` comes before the first unknown part.
    known: usize,
    unknown: Unknown,
    /// Whether a dash may come first once the unknown parts turn out empty.
    dash_after_unknown: bool,
    /// Whether a later word starts with a dash once the value is split.
    dash_after_space: bool,
    /// Whether it can expand to several words.
    pub many: bool,
}

impl Word {
    pub fn literal(text: &str) -> Self {
        let mut word = Self::default();
        word.push(text);
        word
    }

    /// Stands for the arguments that a command takes from its input or its search.
    pub fn supplied(names: bool) -> Self {
        let mut word = Self {
            many: true,
            ..Self::default()
        };
        word.push_unknown(
            "its input",
            if names {
                Unknown::Names
            } else {
                Unknown::Words
            },
        );
        word
    }

    pub(super) fn push(&mut self, text: &str) {
        if self.unknown == Unknown::Nothing {
            self.known += text.len();
        } else if self.known == 0 && text.starts_with('-') {
            self.dash_after_unknown = true;
        }
        let joint = self.text.len().saturating_sub(1);
        self.text.push_str(text);
        let mut pairs = self.text.as_bytes()[joint..].windows(2);
        self.dash_after_space |= pairs.any(|pair| pair[0].is_ascii_whitespace() && pair[1] == b'-');
    }

    pub(super) fn push_unknown(&mut self, source: &str, unknown: Unknown) {
        self.unknown = self.unknown.max(unknown);
        self.text.push_str(source);
    }

    /// The value, if all of it is known.
    pub fn exact(&self) -> Option<&str> {
        (self.unknown == Unknown::Nothing).then_some(&self.text)
    }

    /// The start of the value, as far as it is known.
    pub fn start(&self) -> &str {
        &self.text[..self.known]
    }

    /// What follows the first `length` bytes of `start`.
    pub fn after(&self, length: usize) -> Self {
        Self {
            text: self.text[length..].to_owned(),
            known: self.known - length,
            ..*self
        }
    }

    /// Whether it can expand to an option that `start` does not show.
    pub fn may_hide_option(&self) -> bool {
        let start = self.start();
        let open_option =
            start.starts_with('-') && !(start.starts_with("--") && start.contains('='));
        match self.unknown {
            Unknown::Nothing => false,
            Unknown::Names => open_option || self.dash_after_unknown,
            Unknown::Text => open_option || start.is_empty(),
            Unknown::Words => true,
        }
    }

    /// Whether a variable with this value is free of options, even when it is split into words.
    pub fn is_names(&self) -> bool {
        self.unknown <= Unknown::Names
            && !self.dash_after_unknown
            && !self.dash_after_space
            && !self.text.starts_with('-')
    }

    /// The path that it names or, for a pattern, the directory that holds all its matches.
    pub fn path(&self) -> Option<&str> {
        self.exact()
            .or_else(|| self.start().rfind('/').map(|slash| &self.text[..=slash]))
    }
}
