//! The outlines that `new` starts from: ours, and a repository's own.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::error::AuthoringError;
use crate::base::error::Result;
use crate::base::text::yaml;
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
        let parts: Vec<_> = text
            .split("\ntitle: {{goal}}")
            .map(|part| part.replace("{{goal}}", goal.as_str()))
            .collect();
        parts.join(&title)
    }
}

/// The repository's template of this name, else ours.
pub fn find_template(workspace: &Workspace, name: &str) -> Result<Template> {
    let own = own_templates(workspace);
    let file = own
        .iter()
        .find(|(own, _)| own.eq_ignore_ascii_case(name))
        .map(|(_, path)| Template::File(path.clone()));
    let built_in = || {
        BUILT_IN
            .iter()
            .find(|(ours, _)| ours.eq_ignore_ascii_case(name))
            .map(|(_, text)| Template::BuiltIn(text))
    };
    file.or_else(built_in).ok_or_else(|| {
        let known: BTreeSet<_> = own
            .into_iter()
            .map(|(name, _)| name)
            .chain(BUILT_IN.map(|(name, _)| name.to_owned()))
            .collect();
        AuthoringError::UnknownTemplate {
            name: name.to_owned(),
            known: known.into_iter().collect(),
        }
        .into()
    })
}

/// A link that leaves the repository is no template: it could put a private file into a plan.
fn own_templates(workspace: &Workspace) -> Vec<(String, PathBuf)> {
    let Some(root) = workspace
        .repo
        .root()
        .ok()
        .and_then(|root| root.canonicalize().ok())
    else {
        return Vec::new();
    };
    let files = root
        .join(FOLDER)
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let inside = files.filter(|file| {
        file.canonicalize()
            .is_ok_and(|real| real.starts_with(&root))
    });
    inside
        .filter_map(|file| {
            Some((
                file.file_name()?.to_str()?.strip_suffix(".md")?.to_owned(),
                file,
            ))
        })
        .collect()
}
