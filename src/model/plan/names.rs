//! A plan's id and title, which can only be made by validating.

use crate::base::text::{self, Problem, validated_string};

validated_string! {
    /// `[a-z0-9][a-z0-9._-]{0,63}`
    PlanId
}

impl PlanId {
    /// A slug of `title` and a random suffix, so that ids need no coordination.
    pub fn generate(title: &Title, random: u32) -> Self {
        Self(slug(title.as_str(), random))
    }

    /// Where the plan is in a session's tree.
    pub fn path(&self) -> String {
        format!(".plans/{self}.md")
    }
}

impl std::str::FromStr for PlanId {
    type Err = Problem;

    fn from_str(id: &str) -> Result<Self, Problem> {
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        if id.len() <= 64
            && id.starts_with(plain)
            && id.chars().all(|c| plain(c) || "._-".contains(c))
        {
            return Ok(Self(id.to_owned()));
        }
        Err(Problem::new(
            format!("{:?} is not a valid plan id", text::shorten(id, 80)),
            "use up to 64 of a-z, 0-9, `.`, `_` and `-`, starting with a letter or digit, or leave the id out",
        ))
    }
}

validated_string! {
    /// One line of 1 to 256 characters.
    Title
}

impl Title {
    pub const MAX: usize = 256;

    /// The nearest title to text that was not written as one, such as a goal.
    pub fn nearest(text: &str) -> Self {
        let line = text::one_line(&text::printable(text));
        Self(if line.is_empty() {
            "Plan".to_owned()
        } else {
            text::shorten(&line, Self::MAX).into_owned()
        })
    }
}

impl std::str::FromStr for Title {
    type Err = Problem;

    fn from_str(title: &str) -> Result<Self, Problem> {
        let title = text::clean(title).map_err(|problem| problem.within("the title"))?;
        let title = text::one_line(&title);

        match title.chars().count() {
            0 => Err(Problem::new(
                "the title is empty",
                "give the plan a title, or leave the key out",
            )),
            1..=Self::MAX => Ok(Self(title)),
            length => Err(Problem::new(
                format!(
                    "the title has {length} characters; the limit is {}",
                    Self::MAX
                ),
                "give the plan a shorter `title`",
            )),
        }
    }
}

/// The first words of `text` that fit a ref or file name anywhere, then six random hex digits.
pub fn slug(text: &str, random: u32) -> String {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.is_ascii() && !word.is_empty());

    let mut slug = String::new();
    for word in words {
        if slug.len() + word.len() > 32 {
            break;
        }
        slug += &word.to_ascii_lowercase();
        slug.push('-');
    }
    if slug.is_empty() {
        slug += "plan-";
    }

    format!("{slug}{:06x}", random & 0xFF_FFFF)
}
