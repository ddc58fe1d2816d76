//! Names that become part of a ref.

use std::str::FromStr;

use crate::base::text::{self, Problem, validated_string};
use crate::model::plan;

validated_string! {
    /// The `<name>` of the branch `plan/<name>`.
    SessionName
}

impl SessionName {
    pub const BRANCHES: &str = "refs/heads/plan/";
    pub const ARCHIVE: &str = "refs/plans/archive/";

    /// A slug of `goal` and a random suffix, so that names need no coordination.
    pub fn generate(goal: &str, random: u32) -> Self {
        Self(plan::slug(goal, random))
    }

    /// The random part of the name, if it ends as a generated one does.
    pub fn random_suffix(&self) -> Option<u32> {
        let (_, suffix) = self.0.rsplit_once('-')?;
        u32::from_str_radix(suffix, 16).ok()
    }

    /// Takes a name as people type it, which may be the branch's.
    pub fn typed(text: &str) -> Result<Self, Problem> {
        text.strip_prefix("plan/").unwrap_or(text).parse()
    }

    pub fn branch(&self) -> String {
        format!("{}{self}", Self::BRANCHES)
    }

    pub fn archive(&self) -> String {
        format!("{}{self}", Self::ARCHIVE)
    }
}

impl FromStr for SessionName {
    type Err = Problem;

    fn from_str(name: &str) -> Result<Self, Problem> {
        checked("session", name, name.split('/').all(fits_a_ref)).map(Self)
    }
}

validated_string! {
    /// Who keeps a todo list or claims a step.
    AgentName
}

impl AgentName {
    pub const TODO_REFS: &str = "refs/plans/todo/";

    pub fn todo_ref(&self) -> String {
        format!("{}{self}", Self::TODO_REFS)
    }

    /// `name` if it is valid, else a name made from it that is always the same.
    pub fn nearest(name: &str) -> Self {
        name.parse()
            .unwrap_or_else(|_| Self(plan::slug(name, crc32fast::hash(name.as_bytes()))))
    }
}

impl FromStr for AgentName {
    type Err = Problem;

    fn from_str(name: &str) -> Result<Self, Problem> {
        checked("agent", name, !name.contains('/') && fits_a_ref(name)).map(Self)
    }
}

fn checked(kind: &str, name: &str, valid: bool) -> Result<String, Problem> {
    if valid && name.len() <= 200 {
        return Ok(name.to_owned());
    }
    Err(Problem::new(
        format!("{:?} is not a valid {kind} name", text::shorten(name, 80)),
        "use up to 200 bytes of letters, digits, `-`, `_` and `.`, starting with a letter or digit",
    ))
}

/// Stricter than git: a name is also pasted into commands, so it holds nothing that a shell reads.
fn fits_a_ref(part: &str) -> bool {
    let allowed = |c: char| match c {
        '-' | '_' | '.' | '+' | '@' | '=' | ',' => true,
        _ if c.is_ascii() => c.is_ascii_alphanumeric(),
        _ => !c.is_whitespace() && !text::is_refused(c),
    };
    !part.is_empty()
        && part.chars().all(allowed)
        && !part.starts_with(['.', '-'])
        && !part.ends_with('.')
        && !part.ends_with(".lock")
        && !part.contains("..")
}
