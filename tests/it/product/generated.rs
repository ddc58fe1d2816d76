//! The tables that the reference takes from the program. `UPDATE_DOCS=1` rewrites them.

use serde_json::{Value, json};

use super::{page, project, reference};
use crate::mcp::Client;
use crate::shell::Shell;

const START: &str = "<!-- Written by `UPDATE_DOCS=1 cargo test docs`. -->\n";
const END: &str = "<!-- End of what is written. -->";

/// Holds the marked part of the reference page `name` to a table of `rows`.
fn assert_table(name: &str, headings: &[&str], rows: &[Vec<String>]) {
    let mut table = format!("\n| {} |\n", headings.join(" | "));
    table += &format!("|{}\n", " --- |".repeat(headings.len()));
    for row in rows {
        table += &format!("| {} |\n", row.join(" | "));
    }

    let text = reference(name);
    let (before, rest) = text.split_once(START).unwrap();
    let (_, after) = rest.split_once(END).unwrap();
    let current = format!("{before}{START}{table}\n{END}{after}");

    if std::env::var_os("UPDATE_DOCS").is_some() {
        let file = project().join(format!("docs/reference/{name}.md"));
        std::fs::write(file, &current).unwrap();
    }
    assert!(
        reference(name) == current,
        "{name}.md is out of date: run `UPDATE_DOCS=1 cargo test docs`"
    );
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
fn the_docs_list_the_tools_that_the_server_does() {
    let shell = Shell::repo();
    let listed = Client::connect(&shell).ask("tools/list", json!({}));

    let mut rows = Vec::new();
    for tool in listed["result"]["tools"].as_array().unwrap() {
        let schema = &tool["inputSchema"];
        let required = schema["required"].as_array().cloned().unwrap_or_default();

        let mut arguments = Vec::new();
        for name in schema["properties"].as_object().unwrap().keys() {
            if required.contains(&json!(name)) {
                arguments.push(format!("**`{name}`**"));
            } else if name != "worktree" {
                arguments.push(format!("`{name}`"));
            }
        }

        rows.push(vec![
            format!("`{}`", text(&tool["name"])),
            arguments.join(", "),
            text(&tool["description"]).to_owned(),
        ]);
    }
    assert_table(
        "tools",
        &["tool", "arguments", "what the model is told"],
        &rows,
    );
}

#[test]
fn the_docs_list_the_files_that_setup_writes() {
    let written = |arguments: &[&str]| {
        let shell = Shell::repo();
        let home = shell.sh("echo $HOME");
        let report = shell.json(arguments);

        let files = report["files"].as_array().unwrap().iter();
        let paths = files.map(|file| text(&file["path"]).replace(home.trim(), "~"));
        let is_slash_command = |path: &str| path.contains("/command") || path.contains("/skills/");
        let shown = paths.filter(|path| !is_slash_command(path));
        Vec::from_iter(shown.map(|path| format!("`{path}`"))).join(", ")
    };

    let mut rows = Vec::new();
    for host in git_plan::internals::HOSTS {
        let name = host.name();
        rows.push(vec![
            format!("`{name}`"),
            written(&["setup", name]),
            written(&["setup", name, "--user"]),
        ]);
    }
    assert_table(
        "hosts",
        &["host", "for one repository", "with `--user`"],
        &rows,
    );
}

#[test]
fn the_docs_list_the_settings_that_the_man_page_does() {
    let manual = page("templates/manual.txt");
    let lines = manual
        .lines()
        .skip_while(|line| !line.starts_with("Settings"));

    let mut rows: Vec<Vec<String>> = Vec::new();
    for line in lines.skip(1).take_while(|line| !line.is_empty()) {
        if let Some(entry) = line.strip_prefix("  plan.") {
            let (name, meaning) = entry.split_once(' ').unwrap_or((entry, ""));
            rows.push(vec![format!("`plan.{name}`"), meaning.trim().to_owned()]);
        } else {
            let meaning = &mut rows.last_mut().unwrap()[1];
            *meaning = format!("{meaning} {}", line.trim()).trim().to_owned();
        }
    }
    assert_table("settings", &["setting", "meaning"], &rows);
}
