//! A stand-in for GitHub behind a stand-in `gh`. It has one pull request, for the session `work`.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Team, executable};

const GH: &str = include_str!("../../fixtures/forge/gh");
const SHAPES: &str = include_str!("../../fixtures/forge/shapes.json");
const PER_PAGE: usize = 100;

pub struct Forge(PathBuf);

impl Forge {
    /// Gives the team's remote an address on github.com that still leads to the bare repository.
    pub fn of(team: &Team) -> Self {
        let folder = team.asha.scratch("forge");
        fs::create_dir(&folder).unwrap();
        executable(
            &team.asha.scratch("bin/gh"),
            &format!("FORGE='{}'\n{GH}", folder.display()),
        );
        for shell in team.all() {
            shell.sh("git remote set-url origin https://github.com/acme/shop.git
                      git config \"url.$TMPDIR/remote.git.insteadOf\" https://github.com/acme/shop.git");
        }
        fs::write(
            folder.join("pull.json"),
            shape("pull", json!({})).to_string(),
        )
        .unwrap();
        Self(folder)
    }

    /// Makes the pull request exist, with `fields` in place of the usual ones.
    pub fn pull_request(&self, fields: Value) {
        self.list("pulls", &[shape("pull", fields)]);
    }

    /// When the description was last edited.
    pub fn edited_at(&self, time: Option<&str>) {
        fs::write(self.0.join("edited"), json!(time).to_string()).unwrap();
    }

    pub fn reviews(&self, all: &[Value]) {
        self.list("pulls-7-reviews", all);
    }

    pub fn on_lines(&self, all: &[Value]) {
        self.list("pulls-7-comments", all);
    }

    pub fn conversation(&self, all: &[Value]) {
        self.list("issues-7-comments", all);
    }

    /// Each `{method, fields}` that changed something.
    pub fn sent(&self) -> Vec<Value> {
        let sent = fs::read_to_string(self.0.join("sent")).unwrap_or_default();
        sent.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    fn list(&self, name: &str, all: &[Value]) {
        for (page, items) in all.chunks(PER_PAGE).enumerate() {
            fs::write(
                self.0.join(format!("{name}.{}.json", page + 1)),
                json!(items).to_string(),
            )
            .unwrap();
        }
    }
}

pub fn review(id: u64, login: &str, state: &str, commit: &str) -> Value {
    shape(
        "review",
        json!({"id": id, "user": {"login": login}, "state": state, "commit_id": commit}),
    )
}

pub fn on_line(id: u64, commit: &str, line: u32, body: &str) -> Value {
    let place = json!({"commit_id": commit, "original_commit_id": commit, "line": line, "original_line": line});
    with(
        shape("review_comment", place),
        json!({"id": id, "user": {"login": "bo-gh"}, "body": body}),
    )
}

pub fn comment(id: u64, login: &str, body: &str) -> Value {
    shape(
        "comment",
        json!({"id": id, "user": {"login": login}, "body": body}),
    )
}

pub fn with(mut value: Value, fields: Value) -> Value {
    value
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    value
}

fn shape(name: &str, fields: Value) -> Value {
    with(
        serde_json::from_str::<Value>(SHAPES).unwrap()[name].take(),
        fields,
    )
}
