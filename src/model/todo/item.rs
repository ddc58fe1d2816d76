//! One todo, as it is stored and as a writer gives it.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use crate::base::text::{self, Problem};

const MAX_ID: usize = 128;
const MAX_CONTENT: usize = 64 * 1024;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Item {
    pub id: String,
    pub content: String,
    pub status: TodoStatus,
    pub priority: Priority,
    /// ISO 8601.
    pub created_at: String,
    pub updated_at: String,
    /// Whether it is completed only because a write left it out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schemars(default)]
    pub omitted: bool,
}

/// Declares an enum of words that are read in any letter case.
macro_rules! words {
    ($name:ident, $expected:literal, $($variant:ident = $word:literal),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($variant),* }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $word),* }
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                let mut all = [$(Self::$variant),*].into_iter();
                all.find(|one| one.name().eq_ignore_ascii_case(word.trim())).ok_or_else(|| format!("{word:?} is not {}", $expected))
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                String::deserialize(from)?.parse().map_err(de::Error::custom)
            }
        }
    };
}

words!(
    TodoStatus,
    "a status (pending, in_progress or completed)",
    Pending = "pending",
    InProgress = "in_progress",
    Completed = "completed"
);
words!(
    Priority,
    "a priority (high, medium or low)",
    High = "high",
    Medium = "medium",
    Low = "low"
);

/// An item in a write. What it leaves out is kept from the stored item, or filled in.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Written {
    /// Unique in the list. Without one, the item is the stored one with the same content, or a new one.
    #[serde(default, deserialize_with = "text_or_number")]
    pub id: Option<String>,
    /// What to do.
    pub content: String,
    pub status: TodoStatus,
    #[serde(default)]
    pub priority: Option<Priority>,
    /// ISO 8601.
    #[serde(default)]
    pub created_at: Option<String>,
    #[serde(default)]
    pub updated_at: Option<String>,
}

fn text_or_number<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(from)? {
        Value::Null => Ok(None),
        Value::String(id) => Ok(Some(id)),
        Value::Number(id) => Ok(Some(id.to_string())),
        _ => Err(de::Error::custom("an id is text or a number")),
    }
}

impl Written {
    pub fn new(content: impl Into<String>, status: TodoStatus) -> Self {
        Self {
            id: None,
            content: content.into(),
            status,
            priority: None,
            created_at: None,
            updated_at: None,
        }
    }

    /// Reads `{"todos": [...]}`, or the bare list. A refusal names the item.
    pub fn list(mut json: Value) -> Result<Vec<Self>, Problem> {
        let hint = r#"give {"todos": [{"id": "1", "content": "…", "status": "pending", "priority": "medium"}]}"#;
        let Value::Array(items) = json.get_mut("todos").map(Value::take).unwrap_or(json) else {
            return Err(Problem::new("there is no list of `todos`", hint));
        };
        let read = |(index, mut item): (usize, Value)| {
            let name = name(index, item.get("id").and_then(Value::as_str));
            // A null, and what our own reads and some hosts add, say nothing that we keep.
            item.as_object_mut().into_iter().for_each(|keys| {
                keys.retain(|key, value| {
                    key != "omitted" && key != "activeForm" && !value.is_null()
                })
            });
            serde_json::from_value(item)
                .map_err(|error| Problem::new(error.to_string(), hint).within(name))
        };
        items.into_iter().enumerate().map(read).collect()
    }

    pub(super) fn checked(self, index: usize) -> Result<Self, Problem> {
        let name = name(index, self.id.as_deref());
        let check = || {
            Ok(Self {
                id: self
                    .id
                    .map(|id| filled("id", &id, MAX_ID).map(|id| text::one_line(&id)))
                    .transpose()?,
                content: filled("content", &self.content, MAX_CONTENT)?,
                created_at: self.created_at.as_deref().map(time).transpose()?,
                updated_at: self.updated_at.as_deref().map(time).transpose()?,
                ..self
            })
        };
        check().map_err(|problem: Problem| problem.within(name))
    }
}

fn name(index: usize, id: Option<&str>) -> String {
    format!(
        "todo {}{}",
        index + 1,
        id.map(|id| format!(" (id {:?})", text::shorten(id, 40)))
            .unwrap_or_default()
    )
}

fn filled(field: &str, given: &str, limit: usize) -> Result<String, Problem> {
    match text::clean(given)?.trim() {
        "" => Err(Problem::new(format!("its {field} is empty"), "fill it in")),
        long if long.len() > limit => Err(Problem::new(
            format!("its {field} is over {limit} bytes"),
            "shorten it",
        )),
        given => Ok(given.to_owned()),
    }
}

fn time(given: &str) -> Result<String, Problem> {
    let time = given.trim().replacen(' ', "T", 1);
    if time.parse::<jiff::Timestamp>().is_ok() || time.parse::<jiff::civil::DateTime>().is_ok() {
        return Ok(time);
    }
    Err(Problem::new(
        format!("{given:?} is not an ISO 8601 time"),
        "write it as 2027-01-31T09:30:00Z, or leave it out",
    ))
}
