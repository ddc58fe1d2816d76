//! Takes a transcript line by line, and checks that its entries form a tree.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::{EntryBody, Rebuild, VERSION};
use crate::base::text::{self, Problem};
use crate::model::session::SessionName;

pub const MAX_LINE: usize = 16 * 1024 * 1024;
const MAX_LINES: usize = 1_000_000;
const MAX_BYTES: usize = 256 * 1024 * 1024;

pub struct TranscriptLine {
    pub number: usize,
    pub body: EntryBody,
    pub git: Option<Box<Rebuild>>,
    pub sessions: Vec<SessionName>,
    /// The entries that follow it, by their index.
    pub children: Vec<usize>,
}

#[derive(Default)]
pub struct Transcript {
    pub entries: Vec<TranscriptLine>,
    /// The entries that have no parent.
    pub roots: Vec<usize>,
    has_header: bool,
    ids: HashMap<String, usize>,
    lines: usize,
    bytes: usize,
}

#[derive(Deserialize)]
struct Fields {
    id: String,
    #[serde(default, rename = "parentId")]
    parent: Option<String>,
    #[serde(default)]
    git: Option<Box<Rebuild>>,
    #[serde(default)]
    sessions: Vec<SessionName>,
}

/// `problem`, which may have a place inside the line's own text, as one of that line.
pub fn at_line(line: usize, problem: &Problem) -> Problem {
    Problem::new(problem.to_string(), &problem.hint).at_line(line)
}

impl Transcript {
    pub fn push(&mut self, line: &[u8]) -> Result<(), Problem> {
        self.lines += 1;
        self.bytes += line.len();

        self.read(line)
            .map_err(|problem| at_line(self.lines, &problem))
    }

    /// Refuses a transcript that had no entries.
    pub fn finish(mut self) -> Result<Self, Problem> {
        self.ids = HashMap::new();
        if self.entries.is_empty() {
            Err(refusal("it has no entries".into()))
        } else {
            Ok(self)
        }
    }

    fn read(&mut self, line: &[u8]) -> Result<(), Problem> {
        if line.len() > MAX_LINE || self.lines > MAX_LINES || self.bytes > MAX_BYTES {
            return Err(Problem::new(
                "a transcript has at most 1,000,000 lines of 16 MiB each, and 256 MiB in all",
                "split it",
            ));
        }

        let Some(json) = parse_object(line)? else {
            return Ok(());
        };
        if self.has_header {
            return self.add_entry(json);
        }
        self.has_header = true;
        check_header(&json)
    }

    fn add_entry(&mut self, mut json: Value) -> Result<(), Problem> {
        let body = EntryBody::deserialize(&json).map_err(|error| {
            refusal(format!(
                "it is not a valid {}: {}",
                json["type"],
                cause(&error)
            ))
        })?;

        // Another program's entries may use our keys for something else.
        if body == EntryBody::Unknown {
            json = serde_json::json!({"id": json["id"], "parentId": json["parentId"]});
        }
        let fields: Fields =
            serde_json::from_value(json).map_err(|error| refusal(cause(&error)))?;

        let index = self.entries.len();
        self.siblings_under(fields.parent.as_deref())?.push(index);
        if let Some(first) = self.ids.get(&fields.id) {
            let id = text::shorten(&fields.id, 80);
            let number = first + 1;
            return Err(refusal(format!(
                "the id {id:?} repeats an earlier entry's (entry {number})"
            )));
        }

        self.ids.insert(fields.id, index);
        self.entries.push(TranscriptLine {
            number: self.lines,
            body,
            git: fields.git,
            sessions: fields.sessions,
            children: Vec::new(),
        });
        Ok(())
    }

    /// The children of the entry with the id `parent`, or the roots.
    fn siblings_under(&mut self, parent: Option<&str>) -> Result<&mut Vec<usize>, Problem> {
        let Some(parent) = parent else {
            return Ok(&mut self.roots);
        };

        let Some(&index) = self.ids.get(parent) else {
            let parent = text::shorten(parent, 80);
            return Err(refusal(format!(
                "its parent {parent:?} is on no earlier line"
            )));
        };
        Ok(&mut self.entries[index].children)
    }
}

/// `None` for a blank line.
fn parse_object(line: &[u8]) -> Result<Option<Value>, Problem> {
    let line = text::utf8(line).map_err(|problem| Problem {
        place: None,
        ..problem
    })?;
    let line = line.trim_start_matches('\u{FEFF}').trim();
    if line.is_empty() {
        return Ok(None);
    }

    let json: Value = text::json::read(line.as_bytes()).map_err(|error| {
        let cause = cause(&error);
        refusal(format!(
            "it is not JSON, with one whole object a line: {cause}"
        ))
    })?;
    if !json.is_object() {
        return Err(refusal("it is not a JSON object".into()));
    }
    Ok(Some(json))
}

fn check_header(json: &Value) -> Result<(), Problem> {
    match (json["type"].as_str(), json["version"].as_u64()) {
        (Some("session"), Some(VERSION)) => Ok(()),
        (Some("session"), _) => Err(refusal(format!(
            "its version is {}, and this reads version {VERSION}",
            json["version"]
        ))),
        _ => Err(refusal(
            r#"a transcript starts with a header: {"type":"session","version":3}"#.into(),
        )),
    }
}

/// The library's message, without its own count of lines, which is always 1.
fn cause(error: &serde_json::Error) -> String {
    error.to_string().replace("at line 1 column", "at column")
}

fn refusal(message: String) -> Problem {
    Problem::new(
        message,
        "correct the file and import it again; nothing was imported",
    )
}
