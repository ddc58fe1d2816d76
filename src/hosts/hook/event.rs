//! A host's event, read into one shape.
//!
//! The shape is told from the payload, not from the host named on the command line: Cursor and
//! Copilot also run the hooks that are set up for Claude Code.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Host;
use crate::base::text::json;

#[derive(Debug)]
pub struct Event {
    /// The host that sent it.
    pub host: Host,
    /// The agent's working directory.
    pub dir: PathBuf,
    /// The host's id for the conversation.
    pub conversation: String,
    pub is_subagent: bool,
    pub moment: Moment,
    /// Whether the host would put a question about this call to a person.
    pub can_ask: bool,
}

#[derive(Debug)]
pub enum Moment {
    /// A conversation starts, resumes or has been compacted.
    Start,
    Prompt,
    Before(Tool),
    After(Tool),
    /// The agent ends its turn with this reply.
    Reply(String),
    Other,
}

#[derive(Debug)]
pub struct Tool {
    pub name: String,
    pub input: Value,
    /// Null until the tool has run.
    pub output: Value,
}

impl Event {
    /// Reads `bytes`, or says what is wrong with them. The hook itself runs in `here`.
    pub fn parse(named: Host, bytes: &[u8], here: &Path) -> Result<Self, String> {
        let mut payload: Value = json::read(bytes).map_err(|error| error.to_string())?;
        if !payload.is_object() {
            return Err("it is not a JSON object".into());
        }
        let host = if payload.get("cursor_version").is_some() {
            Host::Cursor
        } else {
            named
        };
        let dir = first_text(&payload, &["/cwd", "/workspace_roots/0"])
            .map_or_else(|| here.into(), |dir| here.join(dir));
        let conversation = first_text(
            &payload,
            &[
                "/session_id",
                "/conversation_id",
                "/sessionId",
                "/input/sessionID",
            ],
        );
        let conversation = conversation.unwrap_or_default().to_owned();
        // In the other modes, nobody is asked or a model answers.
        let asks = matches!(
            payload["permission_mode"].as_str(),
            Some("default" | "acceptEdits" | "plan")
        );
        let moment = if payload["input"].is_object() {
            plugin_moment(&mut payload)
        } else {
            hook_moment(&mut payload)
        }?;
        Ok(Self {
            host,
            dir,
            conversation,
            is_subagent: payload["agent_id"].is_string(),
            moment,
            can_ask: host == Host::Claude && asks,
        })
    }
}

fn hook_moment(payload: &mut Value) -> Result<Moment, String> {
    let has = |key: &str| payload.get(key).is_some();
    let name = match payload["hook_event_name"].as_str() {
        Some(name) => name.to_ascii_lowercase(),
        // Copilot does not name its events.
        None if has("toolResult") => "posttooluse".into(),
        None if has("toolName") || has("tool_name") => "pretooluse".into(),
        None if has("source") => "sessionstart".into(),
        None if has("prompt") || has("stopReason") || has("reason") || has("trigger") => {
            return Ok(Moment::Other);
        }
        None => return Err("it names no event".into()),
    };
    let tool = |payload| {
        let output = ["/tool_response", "/tool_output", "/toolResult"];
        Tool::take(
            payload,
            &["/tool_name", "/toolName"],
            &["/tool_input", "/toolArgs"],
            &output,
        )
    };
    Ok(match name.as_str() {
        "pretooluse" | "beforetool" => Moment::Before(tool(payload)?),
        "posttooluse" | "aftertool" => Moment::After(tool(payload)?),
        "sessionstart" => Moment::Start,
        "userpromptsubmit" | "beforeagent" => Moment::Prompt,
        "stop" => Moment::Reply(
            payload["last_assistant_message"]
                .as_str()
                .unwrap_or_default()
                .into(),
        ),
        _ => Moment::Other,
    })
}

/// OpenCode's plugin forwards the two arguments of each of its handlers.
fn plugin_moment(payload: &mut Value) -> Result<Moment, String> {
    let has = |pointer: &str| payload.pointer(pointer).is_some();
    let tool = |payload| {
        Tool::take(
            payload,
            &["/input/tool"],
            &["/input/args", "/output/args"],
            &[],
        )
    };
    Ok(match payload["input"]["type"].as_str() {
        Some("session.created") => Moment::Start,
        Some(_) => Moment::Other,
        None if has("/output/message") => Moment::Prompt,
        None if has("/input/args") => Moment::After(tool(payload)?),
        None => Moment::Before(tool(payload)?),
    })
}

impl Tool {
    fn take(
        payload: &mut Value,
        name: &[&str],
        input: &[&str],
        output: &[&str],
    ) -> Result<Self, String> {
        let name = first_text(payload, name)
            .ok_or("it names no tool")?
            .to_owned();
        let mut take = |pointers: &[&str]| {
            pointers
                .iter()
                .find_map(|at| payload.pointer_mut(at).map(Value::take))
        };
        let input = match take(input).unwrap_or_default() {
            // Copilot may send the arguments as JSON within a string.
            Value::String(text) => json::read(text.as_bytes()).unwrap_or(Value::String(text)),
            input => input,
        };
        Ok(Self {
            name,
            input,
            output: take(output).unwrap_or_default(),
        })
    }

    /// Its name without the letter case and underscores that hosts differ in.
    pub fn key(&self) -> String {
        self.name.to_ascii_lowercase().replace('_', "")
    }
}

/// The first of the values at `pointers` that is text and not empty.
pub fn first_text<'a>(value: &'a Value, pointers: &[&str]) -> Option<&'a str> {
    pointers
        .iter()
        .find_map(|at| value.pointer(at)?.as_str().filter(|text| !text.is_empty()))
}
