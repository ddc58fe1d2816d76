//! Commits as the pure layers see them.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::message;
use crate::base::text::{self, Problem};

/// A git object's id, SHA-1 or SHA-256.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, schemars::JsonSchema)]
#[schemars(with = "String")]
pub struct ObjectId {
    length: u8,
    bytes: [u8; 32],
}

impl ObjectId {
    /// From the 20 or 32 bytes of an id.
    pub fn from_bytes(id: &[u8]) -> Self {
        let length = id.len().min(32);
        let mut bytes = [0; 32];
        bytes[..length].copy_from_slice(&id[..length]);

        Self {
            length: length as u8,
            bytes,
        }
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.length).min(32)]
    }

    pub fn short(&self) -> String {
        hex::encode(&self.bytes[..4])
    }
}

/// An id is a hash already, so its first bytes are enough.
impl Hash for ObjectId {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(&self.bytes[..8]);
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.as_bytes()))
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.short())
    }
}

impl FromStr for ObjectId {
    type Err = Problem;

    fn from_str(digits: &str) -> Result<Self, Problem> {
        let mut bytes = [0; 32];
        let length = digits.len() / 2;
        if matches!(length, 20 | 32) && hex::decode_to_slice(digits, &mut bytes[..length]).is_ok() {
            return Ok(Self::from_bytes(&bytes[..length]));
        }

        Err(Problem::new(
            "an object id is 40 or 64 hex digits",
            "give the whole id",
        ))
    }
}

impl Serialize for ObjectId {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() {
            to.collect_str(self)
        } else {
            to.serialize_bytes(self.as_bytes())
        }
    }
}

impl<'de> Deserialize<'de> for ObjectId {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if from.is_human_readable() {
            String::deserialize(from)?
                .parse()
                .map_err(de::Error::custom)
        } else {
            <&[u8]>::deserialize(from).map(Self::from_bytes)
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub id: ObjectId,
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
    /// The author's name, safe to show.
    pub author: String,
    /// The author's time, in seconds since 1970. It grants nothing.
    pub time: i64,
    pub message: String,
}

impl Commit {
    /// Reads a commit object's own bytes, so that no graft or replace ref can stand in for them.
    pub fn parse(id: ObjectId, raw: &[u8]) -> Option<Self> {
        let raw = String::from_utf8_lossy(raw);
        let (header, message) = raw.split_once("\n\n").unwrap_or((&raw, ""));

        let mut lines = header.lines().peekable();
        let tree = lines.next()?.strip_prefix("tree ")?.parse().ok()?;
        let mut parents = Vec::new();
        while let Some(line) = lines.next_if(|line| line.starts_with("parent ")) {
            parents.push(line["parent ".len()..].parse().ok()?);
        }

        let author = lines
            .next()
            .and_then(|line| line.strip_prefix("author "))
            .unwrap_or_default();
        let name = author.split('<').next().unwrap_or_default().trim();
        let time = author
            .rsplit(' ')
            .nth(1)
            .and_then(|seconds| seconds.parse().ok())
            .unwrap_or(0);

        Some(Self {
            id,
            tree,
            parents,
            author: text::printable(name).into_owned(),
            time,
            message: message.to_owned(),
        })
    }

    pub fn parent(&self) -> Option<ObjectId> {
        self.parents.first().copied()
    }

    pub fn is_by_agent(&self) -> bool {
        message::is_by_agent(&self.message)
    }

    /// Whose words it has: `asha`, or `asha's agent`.
    pub fn speaker(&self) -> String {
        if self.is_by_agent() {
            format!("{}'s agent", self.author)
        } else {
            self.author.clone()
        }
    }

    /// The message's first line, safe to show.
    pub fn subject(&self) -> String {
        text::printable(self.message.lines().next().unwrap_or_default()).into_owned()
    }
}
