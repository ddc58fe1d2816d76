//! One todo, as it is stored and as a writer gives it.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use crate::base::text::{self, Problem};

const MAX_ID: usize = 128;
const MAX_CONTENT: usize = 64 * 1024;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct TodoItem {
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

impl TodoItem {
    pub(super) fn set_status(&mut self, status: TodoStatus, now: &str) {
        self.status = status;
        self.omitted = false;
        self.updated_at = now.to_owned();
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    JsonSchema,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TodoStatus {
    Pending,
    InProgress,
    Completed,
}

impl TodoStatus {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl FromStr for TodoStatus {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        named(word, "a status (pending, in_progress or completed)")
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    JsonSchema,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Priority {
    High,
    Medium,
    Low,
}

impl Priority {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl FromStr for Priority {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        named(word, "a priority (high, medium or low)")
    }
}

/// The variant called `word`, in any letter case. `expected` describes the variants in an error.
fn named<T>(word: &str, expected: &str) -> Result<T, String>
where
    T: strum::VariantArray + Copy + Into<&'static str>,
{
    let mut variants = T::VARIANTS.iter().copied();
    let found = variants.find(|&one| one.into().eq_ignore_ascii_case(word.trim()));
    found.ok_or_else(|| format!("{word:?} is not {expected}"))
}

impl<'de> Deserialize<'de> for TodoStatus {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?
            .parse()
            .map_err(de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Priority {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?
            .parse()
            .map_err(de::Error::custom)
    }
}

/// An item in a write. What it leaves out is kept from the stored item, or filled in.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WrittenTodo {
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

impl WrittenTodo {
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

        let mut written = Vec::with_capacity(items.len());
        for (index, mut item) in items.into_iter().enumerate() {
            let name = item_name(index, item.get("id").and_then(Value::as_str));
            // A null, and what our own reads and some hosts add, say nothing that we keep.
            if let Some(keys) = item.as_object_mut() {
                keys.retain(|key, value| {
                    key != "omitted" && key != "activeForm" && !value.is_null()
                });
            }

            let invalid =
                |error: serde_json::Error| Problem::new(error.to_string(), hint).within(name);
            written.push(serde_json::from_value(item).map_err(invalid)?);
        }
        Ok(written)
    }

    /// The item with its text cleaned. `index` is its place in the write, which a refusal names.
    pub(super) fn checked(mut self, index: usize) -> Result<Self, Problem> {
        let name = item_name(index, self.id.as_deref());
        self.clean().map_err(|problem| problem.within(name))?;
        Ok(self)
    }

    pub(super) fn clean(&mut self) -> Result<(), Problem> {
        if let Some(id) = &mut self.id {
            *id = text::one_line(&filled("id", id, MAX_ID)?);
        }
        self.content = filled("content", &self.content, MAX_CONTENT)?;
        for given in self.created_at.iter_mut().chain(&mut self.updated_at) {
            *given = time(given)?;
        }
        Ok(())
    }
}

fn item_name(index: usize, id: Option<&str>) -> String {
    let number = index + 1;
    match id {
        Some(id) => format!("todo {number} (id {:?})", text::shorten(id, 40)),
        None => format!("todo {number}"),
    }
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
