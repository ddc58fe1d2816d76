//! The table of our MCP server in a TOML file.

use toml_edit::{DocumentMut, Item, Table};

const SERVERS: &str = "mcp_servers";
const OURS: &str = "git-plan";

/// A table that is already there is the user's to tune, and is left alone.
pub fn add(text: &str, server: &str) -> Result<String, String> {
    let mut document = parse(text)?;
    match document.get_mut(SERVERS) {
        Some(servers) if servers.get(OURS).is_some() => Ok(text.to_owned()),
        // Appending text keeps a comment at the end of the file above our table.
        None | Some(Item::Table(_)) => Ok(if text.is_empty() {
            server.into()
        } else {
            format!("{text}\n{server}")
        }),
        Some(servers) => {
            let Some(servers) = servers.as_inline_table_mut() else {
                return Err(format!("`{SERVERS}` is not a table"));
            };
            let ours = parse(server)?[SERVERS][OURS].clone();
            servers.insert(OURS, ours.into_value().map_err(|_| "it has no server")?);
            Ok(document.to_string())
        }
    }
}

pub fn remove(text: &str) -> Result<String, String> {
    let mut document = parse(text)?;
    let servers = document.get_mut(SERVERS).and_then(Item::as_table_like_mut);
    let Some(ours) = servers.and_then(|servers| servers.remove(OURS)) else {
        return Ok(text.to_owned());
    };

    // The parser hands comments above a table to that table, and these are not ours.
    let above = ours
        .as_table()
        .map(Table::decor)
        .and_then(|decor| decor.prefix()?.as_str())
        .unwrap_or_default();
    let above = above.strip_suffix('\n').unwrap_or(above);
    let trailing = document.trailing().as_str().unwrap_or_default();
    document.set_trailing(format!("{above}{trailing}"));
    Ok(document.to_string())
}

fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse()
        .map_err(|error: toml_edit::TomlError| error.to_string().trim_end().to_owned())
}
