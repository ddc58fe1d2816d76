//! What `import` was pointed at: a file, or a folder that has tasks and the documents behind them.

use std::path::{Path, PathBuf};

use super::checkout::Checkout;
use super::error::AuthoringError;
use crate::base::error::Result;
use crate::model::import::{self, Dialect, EarlierImport, ImportedPlan, Origin};
use crate::model::plan::PlanObject;

/// Deep enough for OpenSpec's `specs/NAME/spec.md`, and for `changes/NAME/tasks.md`.
const DEPTH: usize = 3;
const MAX_DOCUMENTS: usize = 100;
const DOCUMENT_KINDS: [&str; 4] = ["md", "yaml", "yml", "json"];

pub struct ImportSource {
    /// The file with the tasks, or `-`.
    pub file: PathBuf,
    documents: Vec<PathBuf>,
}

impl ImportSource {
    pub fn at(path: &Path) -> Result<Self> {
        if !path.is_dir() {
            return Ok(Self {
                file: path.to_owned(),
                documents: Vec::new(),
            });
        }
        let is_tasks = |file: &PathBuf| {
            file.file_name()
                .is_some_and(|name| name.eq_ignore_ascii_case("tasks.md"))
        };
        let (tasks, mut documents): (Vec<_>, Vec<_>) =
            documents_in(path, DEPTH).into_iter().partition(is_tasks);
        let Some(file) = tasks
            .iter()
            .find(|file| file.parent() == Some(path))
            .cloned()
        else {
            let below = tasks
                .iter()
                .filter_map(|file| Some(file.parent()?.display().to_string()))
                .collect();
            return Err(AuthoringError::NoTasks {
                folder: path.to_owned(),
                below,
            }
            .into());
        };
        documents.truncate(MAX_DOCUMENTS);
        Ok(Self { file, documents })
    }

    /// Converts `text`, which is what the file holds.
    pub fn convert(
        &self,
        text: &str,
        checkout: &Checkout,
        earlier: Option<&EarlierImport>,
    ) -> Result<ImportedPlan> {
        let file = self
            .file
            .canonicalize()
            .ok()
            .filter(|file| self.file != Path::new("-") && file.is_file());
        let inside = file
            .as_deref()
            .and_then(|file| file.strip_prefix(checkout.root()).ok());
        let base = if inside.is_some() {
            Some(checkout.root())
        } else {
            file.as_deref().and_then(Path::parent)
        };
        let document =
            |path: &PathBuf| Some(slashed(path.canonicalize().ok()?.strip_prefix(base?).ok()?));
        let origin = Origin {
            path: inside.or(file.as_deref()).map(slashed).unwrap_or_default(),
            in_repository: inside.is_some(),
            root: slashed(checkout.root()),
            documents: self.documents.iter().filter_map(document).collect(),
            locate: Some(&|name| checkout.locate(name)),
        };
        let name = if self.file == Path::new("-") {
            "stdin".to_owned()
        } else {
            self.file.display().to_string()
        };
        let imported = if self
            .file
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        {
            let draft = PlanObject::parse(text).and_then(|object| object.to_draft());
            draft.map(|draft| ImportedPlan {
                draft,
                dialect: Dialect::GitPlan,
                notes: Vec::new(),
            })
        } else {
            import::read(text, &origin, earlier)
        };
        Ok(imported.map_err(|problem| problem.within(name))?)
    }
}

/// Each folder's own come first, by name. Hidden files and what cannot be listed are passed over.
fn documents_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut visible: Vec<_> = entries
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(|entry| entry.path())
        .collect();
    visible.sort();
    let (folders, mut files): (Vec<_>, Vec<_>) =
        visible.into_iter().partition(|path| path.is_dir());
    files.retain(|file| {
        file.extension().is_some_and(|own| {
            DOCUMENT_KINDS
                .iter()
                .any(|kind| own.eq_ignore_ascii_case(kind))
        })
    });
    files.extend(
        folders
            .iter()
            .filter(|_| depth > 1)
            .flat_map(|folder| documents_in(folder, depth - 1)),
    );
    files
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}
