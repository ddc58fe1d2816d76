//! Settings merged into a JSON file, with its order, layout and comments kept.
//!
//! In an object, ours is the property `git-plan`. In an array, ours is any element that the
//! settings also list, and any hook that runs us, however an earlier set-up worded it.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

const OURS: &str = "git-plan";

pub fn add(text: &str, settings: &Value) -> Result<String, String> {
    let root = parse(if text.trim().is_empty() { "{}\n" } else { text })?;
    merge(
        &root
            .object_value_or_create()
            .ok_or("it does not hold a JSON object")?,
        settings,
    )?;
    Ok(root.to_string())
}

pub fn remove(text: &str, settings: &Value) -> Result<String, String> {
    let root = parse(text)?;
    let Some(object) = root
        .object_value()
        .filter(|object| unmerge(object, settings))
    else {
        return Ok(text.to_owned());
    };
    // What a file needs only in order to be valid, such as its version, goes with the last real setting.
    let is_formality = |name: Option<String>| {
        name.is_some_and(|name| settings[&name].is_number() || name == "$schema")
    };
    let is_spent = object
        .properties()
        .iter()
        .all(|property| is_formality(property.decoded_name()));
    let has_comments = root
        .children()
        .iter()
        .chain(&object.children())
        .any(CstNode::is_comment);
    Ok(if is_spent && !has_comments {
        String::new()
    } else {
        root.to_string()
    })
}

fn parse(text: &str) -> Result<CstRootNode, String> {
    CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| error.to_string())
}

fn merge(object: &CstObject, settings: &Value) -> Result<(), String> {
    for (name, value) in settings.as_object().into_iter().flatten() {
        let wrong = |kind: &str| format!("`{name}` is not {kind}");
        match value {
            _ if object.get(name).is_none() => _ = object.append(name, input(value)),
            // An entry that is already there is the user's to tune.
            _ if name == OURS => {}
            Value::Object(_) => merge(
                &object
                    .object_value(name)
                    .ok_or_else(|| wrong("an object"))?,
                value,
            )?,
            Value::Array(wanted) => extend(
                &object.array_value(name).ok_or_else(|| wrong("an array"))?,
                wanted,
            ),
            _ => {}
        }
    }
    Ok(())
}

fn extend(array: &CstArray, wanted: &[Value]) {
    let present: Vec<Value> = array
        .elements()
        .iter()
        .filter_map(CstNode::to_serde_value)
        .collect();
    for value in wanted.iter().filter(|value| !present.contains(value)) {
        if value.is_object() {
            remove_hooks(array);
        }
        array.append(input(value));
    }
}

/// Returns whether anything was removed.
fn unmerge(object: &CstObject, settings: &Value) -> bool {
    let mut changed = false;
    for (name, value) in settings.as_object().into_iter().flatten() {
        let Some((property, node)) = object
            .get(name)
            .and_then(|found| Some((found.clone(), found.value()?)))
        else {
            continue;
        };
        let removed = match (node.as_object(), node.as_array(), value) {
            _ if name == OURS => true,
            (Some(inner), _, _) => unmerge(&inner, value),
            (_, Some(array), Value::Array(ours)) => {
                remove_hooks(&array) | remove_listed(&array, ours)
            }
            _ => false,
        };
        if name == OURS || (removed && is_empty(&node)) {
            property.remove();
        }
        changed |= removed;
    }
    changed
}

fn remove_listed(array: &CstArray, ours: &[Value]) -> bool {
    let is_ours = |element: &CstNode| {
        element
            .to_serde_value()
            .is_some_and(|value| ours.contains(&value))
    };
    array
        .elements()
        .into_iter()
        .filter(is_ours)
        .map(CstNode::remove)
        .count()
        > 0
}

/// Removes our hooks, and each group of hooks that held no others.
fn remove_hooks(array: &CstArray) -> bool {
    let mut changed = false;
    for hook in array.elements().iter().filter_map(CstNode::as_object) {
        let command = hook
            .get("command")
            .and_then(|command| command.value()?.to_serde_value());
        let runs_us = command.is_some_and(|line| {
            line.as_str()
                .is_some_and(|line| line.contains("git-plan hook "))
        });
        let group = hook.array_value("hooks").filter(remove_hooks);
        changed |= runs_us || group.is_some();
        if runs_us || group.is_some_and(|group| group.elements().is_empty()) {
            hook.remove();
        }
    }
    changed
}

fn is_empty(node: &CstNode) -> bool {
    node.children_exclude_trivia_and_tokens().is_empty()
        && !node.children().iter().any(CstNode::is_comment)
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .iter()
                .map(|(name, value)| (name.clone(), input(value)))
                .collect(),
        ),
    }
}
