//! The outlines that `new` starts from: ours, and a repository's own.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::error::AuthoringError;
use crate::base::error::Result;
use crate::base::text::yaml;
use crate::git::Repo;
use crate::model::plan::Title;
use crate::ops::Workspace;

const FOLDER: &str = ".plans/templates";
const BUILT_IN: [(&str, &str); 4] = [
    (
        "feature",
        include_str!("../../../templates/plans/feature.md"),
    ),
    ("bugfix", include_str!("../../../templates/plans/bugfix.md")),
    (
        "refactor",
        include_str!("../../../templates/plans/refactor.md"),
    ),
    (
        "migration",
        include_str!("../../../templates/plans/migration.md"),
    ),
];

pub enum Template {
    BuiltIn(&'static str),
    File(PathBuf),
}

impl Template {
    pub const DEFAULT: &str = BUILT_IN[0].0;

    /// A template's `text` with the goal in place of `{{goal}}`.
    pub fn fill(text: &str, goal: &str) -> String {
        let goal = Title::nearest(goal);
        let title = format!("\ntitle: {}", yaml::scalar(goal.as_str()));

        // In the front matter the goal has to be quoted as YAML.
        let parts: Vec<_> = text
            .split("\ntitle: {{goal}}")
            .map(|part| part.replace("{{goal}}", goal.as_str()))
            .collect();
        parts.join(&title)
    }
}

/// The repository's template of this name, else ours.
pub fn find_template(workspace: &Workspace, name: &str) -> Result<Template> {
    let own = own_templates(&workspace.repo);
    let mut known = BTreeSet::new();

    for (own_name, path) in own {
        if own_name.eq_ignore_ascii_case(name) {
            return Ok(Template::File(path));
        }
        known.insert(own_name);
    }
    for (built_in_name, text) in BUILT_IN {
        if built_in_name.eq_ignore_ascii_case(name) {
            return Ok(Template::BuiltIn(text));
        }
        known.insert(built_in_name.to_owned());
    }

    let error = AuthoringError::UnknownTemplate {
        name: name.to_owned(),
        known: known.into_iter().collect(),
    };
    Err(error.into())
}

/// Each with its name. A link that leaves the repository is no template: it could put a private file
/// into a plan.
fn own_templates(repo: &Repo) -> Vec<(String, PathBuf)> {
    let Some(root) = repo.root().ok().and_then(|root| root.canonicalize().ok()) else {
        return Vec::new();
    };
    let Ok(entries) = root.join(FOLDER).read_dir() else {
        return Vec::new();
    };

    let mut templates = Vec::new();
    for entry in entries.flatten() {
        let file = entry.path();
        if file
            .canonicalize()
            .is_ok_and(|real| real.starts_with(&root))
            && let Some(file_name) = entry.file_name().to_str()
            && let Some(name) = file_name.strip_suffix(".md")
        {
            templates.push((name.to_owned(), file));
        }
    }
    templates
}
