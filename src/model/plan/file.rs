//! From input to a draft, and from a draft to the bytes that are stored.

use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::frontmatter::{self, Frontmatter};
use super::reader::read_outline;
use super::{Complexity, Outline, PlanId, Step, Title};
use crate::base::text::{self, Digest, Place, Problem, yaml};

pub const MAX_BODY: usize = 1024 * 1024;
/// The most that is read of a plan file: room for a full body with CRLF line ends, and frontmatter.
pub const MAX_FILE: usize = 2 * MAX_BODY + yaml::MAX_BYTES;

/// A valid plan that may still lack its id and title.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub id: Option<PlanId>,
    pub title: Option<Title>,
    pub complexity: Option<Complexity>,
    /// The frontmatter's other lines, as written.
    frontmatter: String,
    body: String,
    body_line: usize,
    outline: Outline,
    /// Of the bytes that this was read from, if it was read from a file.
    origin: Option<Digest>,
}

impl Draft {
    /// Reads a plan file.
    pub fn parse(source: &str) -> Result<Self, Problem> {
        if source.len() > MAX_FILE {
            return Err(too_large());
        }

        let text = text::clean(source)?;
        let parts = frontmatter::split(&text)?;
        let front = Frontmatter::read(parts.yaml, parts.yaml_line)?;

        // Text above the frontmatter moves to the top of the body.
        let above = if parts.above.is_empty() {
            String::new()
        } else {
            format!("{}\n\n", parts.above)
        };
        let below = parts.below.trim_start();
        let below_line = 1 + text[..text.len() - below.len()].matches('\n').count();
        let body_line = below_line.saturating_sub(above.matches('\n').count());
        let mut draft = Self::with_body(&(above + below), body_line.max(1))?;

        draft.id = parse_entry(front.id)?;
        draft.title = draft.title_or_heading(parse_entry(front.title)?)?;
        // It decides nothing, so a word that we do not know is kept and not refused.
        draft.complexity = front.complexity.and_then(|(word, _)| word.parse().ok());
        draft.frontmatter = front.rest;
        draft.origin = Some(Digest::of(source));
        Ok(draft)
    }

    /// A plan whose body is all of `markdown`, even if that starts like frontmatter.
    pub fn from_markdown(title: Option<Title>, markdown: &str) -> Result<Self, Problem> {
        let mut draft = Self::with_body(&text::clean(markdown)?, 1)?;
        draft.title = draft.title_or_heading(title)?;
        Ok(draft)
    }

    fn with_body(body: &str, body_line: usize) -> Result<Self, Problem> {
        let body = body.trim();
        if body.is_empty() {
            return Err(Problem::new(
                "the plan is empty",
                "write what the change achieves, and its steps",
            ));
        }
        if body.len() > MAX_BODY {
            return Err(too_large());
        }

        Ok(Self {
            id: None,
            title: None,
            complexity: None,
            frontmatter: String::new(),
            body: body.to_owned(),
            body_line,
            outline: read_outline(body, body_line)?,
            origin: None,
        })
    }

    fn title_or_heading(&self, title: Option<Title>) -> Result<Option<Title>, Problem> {
        match (title, &self.outline.heading) {
            (None, Some(heading)) if !heading.trim().is_empty() => Ok(Some(heading.parse()?)),
            (title, _) => Ok(title),
        }
    }

    /// Adds a key to the frontmatter, in place of one of that name.
    pub fn with_key(mut self, key: &str, value: &str) -> Result<Self, Problem> {
        text::check(value)?;

        let label = format!("{key}:");
        self.frontmatter = self
            .frontmatter
            .split_inclusive('\n')
            .filter(|line| !line.starts_with(&label))
            .collect();
        self.frontmatter += &format!("{label} {}\n", yaml::scalar(&text::one_line(value)));
        Ok(self)
    }

    /// A frontmatter key other than `id` and `title`, if it holds text.
    pub fn key(&self, key: &str) -> Option<String> {
        let entries: yaml::Value = yaml::read(&self.frontmatter, 1).ok()?;
        entries.get(key)?.as_str().map(str::to_owned)
    }

    pub fn body(&self) -> &str {
        &self.body
    }

    /// The line of the file that the body starts on.
    pub fn body_line(&self) -> usize {
        self.body_line
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    pub fn is_from_file(&self) -> bool {
        self.origin.is_some()
    }

    /// Whether this was read from exactly the bytes that have `digest`.
    pub fn came_from(&self, digest: Digest) -> bool {
        self.origin == Some(digest)
    }

    /// The plan as it will be stored. `untitled` serves if the draft has no title.
    pub fn seal(&self, id: &PlanId, untitled: &Title) -> Result<Plan, Problem> {
        let id = yaml::scalar(id.as_str());
        let title = yaml::scalar(self.title.as_ref().unwrap_or(untitled).as_str());
        let Self {
            frontmatter, body, ..
        } = self;

        let file = format!("---\nid: {id}\ntitle: {title}\n{frontmatter}---\n\n{body}\n");
        Plan::read(file.as_bytes())
    }
}

fn parse_entry<T: FromStr<Err = Problem>>(
    entry: Option<(String, Place)>,
) -> Result<Option<T>, Problem> {
    let Some((text, place)) = entry else {
        return Ok(None);
    };

    match text.parse() {
        Ok(value) => Ok(Some(value)),
        Err(problem) => Err(Problem::at(problem, place)),
    }
}

fn too_large() -> Problem {
    Problem::new(
        "the plan is over the limit of 1 MiB",
        "split it, or link to the long parts",
    )
}

/// A plan file as it is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    id: PlanId,
    title: Title,
    digest: Digest,
    source: String,
    draft: Draft,
}

impl Plan {
    /// Reads stored bytes, with every check that new input gets.
    pub fn read(bytes: &[u8]) -> Result<Self, Problem> {
        let source = text::utf8(bytes)?;
        let draft = Draft::parse(source)?;

        let id = draft.id.clone().ok_or_else(|| {
            Problem::new("the plan has no `id`", "put its id back in the frontmatter")
        })?;
        let title = draft
            .title
            .clone()
            .unwrap_or_else(|| Title::nearest(id.as_str()));
        let digest = draft.origin.unwrap_or_else(|| Digest::of(source));

        Ok(Self {
            id,
            title,
            digest,
            source: source.to_owned(),
            draft,
        })
    }

    pub fn id(&self) -> &PlanId {
        &self.id
    }

    pub fn title(&self) -> &Title {
        &self.title
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// The file, byte for byte.
    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn body(&self) -> &str {
        &self.draft.body
    }

    pub fn outline(&self) -> &Outline {
        &self.draft.outline
    }

    pub fn steps(&self) -> &[Step] {
        &self.outline().steps
    }

    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    /// A revision with `text` in place of that `span` of the body, and all else as it was.
    pub(super) fn with_text(&self, span: Range<usize>, text: &str) -> Result<Self, Problem> {
        let mut draft = self.draft.clone();
        draft.body.replace_range(span, text);
        draft.seal(&self.id, &self.title)
    }
}
