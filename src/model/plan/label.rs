//! The `name:` that makes a list item under a step one of its fields.

use super::blocks;

/// No field's name is near this long, even with emphasis around it.
const MAX_LABEL: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Files,
    DependsOn,
    Verify,
    Check,
    Ci,
    Done,
}

const NAMES: [(&str, Field); 11] = [
    ("files", Field::Files),
    ("file", Field::Files),
    ("depends on", Field::DependsOn),
    ("depends", Field::DependsOn),
    ("dependencies", Field::DependsOn),
    ("verify", Field::Verify),
    ("verification", Field::Verify),
    ("check", Field::Check),
    ("checks", Field::Check),
    ("ci", Field::Ci),
    ("done", Field::Done),
];

/// The `name:` that starts a list item or paragraph, in any letter case and with any emphasis.
pub struct FieldLabel<'a> {
    name: String,
    pub value: &'a str,
}

impl<'a> FieldLabel<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let text = blocks::after_marker(text);
        let colon = text
            .char_indices()
            .take(MAX_LABEL)
            .find(|&(_, c)| c == ':')?
            .0;
        let name = &text[..colon];
        let mut value = &text[colon + 1..];

        // In `**name:** value` the emphasis closes after the colon.
        let emphasis = &name[..name.len() - name.trim_start_matches(['*', '_']).len()];
        if !name.ends_with(emphasis) {
            value = value.strip_prefix(emphasis).unwrap_or(value);
        }

        let name = name
            .trim_matches(['*', '_', ' '])
            .to_lowercase()
            .replace(['_', '-', '\u{A0}'], " ");
        let is_words = name.chars().all(|c| c.is_ascii_alphabetic() || c == ' ');
        is_words.then_some(Self { name, value })
    }

    pub fn field(&self) -> Option<Field> {
        NAMES
            .iter()
            .find(|(name, _)| *name == self.name)
            .map(|&(_, field)| field)
    }

    /// The field's name that this is one typing error away from.
    pub fn near_miss(&self) -> Option<&'static str> {
        if self.field().is_some() {
            return None;
        }

        // One error cannot change both ends of five letters or more, and this is cheaper than the distance.
        let shares_an_end = |name: &str| {
            self.name.starts_with(&name[..2]) || self.name.ends_with(&name[name.len() - 2..])
        };

        NAMES.iter().map(|&(name, _)| name).find(|name| {
            name.len() > 4
                && name.len().abs_diff(self.name.len()) < 2
                && shares_an_end(name)
                && strsim::osa_distance(name, &self.name) == 1
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }
}
